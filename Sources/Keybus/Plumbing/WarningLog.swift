import Glibc
import KeybusCore
import Synchronization

/// Keeps each warning once. Any thread may read it.
final class WarningLog: Sendable {
    private let warnings: Mutex<[String]> = Mutex([])

    var all: [String] { warnings.withLock { $0 } }

    func add(_ warning: String) {
        warnings.withLock { if !$0.contains(warning), $0.count < 256 { $0.append(warning) } }
    }

    /// Also writes the warning to standard error, each time. That may block, so the keyboard's thread never calls this.
    func announce(_ warning: String) {
        add(warning)
        let line = "keybus: \(warning.visible)\n"
        _ = write(STDERR_FILENO, line, line.utf8.count)
    }
}

import Synchronization

/// Keeps each warning once. Any thread may read it.
final class WarningLog: Sendable {
    private let warnings: Mutex<[String]> = Mutex([])

    var all: [String] { warnings.withLock { $0 } }

    func add(_ warning: String) {
        warnings.withLock { if !$0.contains(warning), $0.count < 256 { $0.append(warning) } }
    }
}

import Glibc
import KeybusCore
import Synchronization

enum Log {
    private static let latest: Mutex<String> = Mutex("")

    /// Says something on standard error, unless that was the last thing said: a refused page may try for ever.
    static func warn(_ message: String) {
        let previous = latest.withLock { exchange(&$0, with: message) }
        guard message != previous else { return }
        put("keybus-web: \(message.visible)\n", to: STDERR_FILENO)
    }

    static func print(_ text: String) { put(text + "\n", to: STDOUT_FILENO) }

    private static func put(_ text: String, to descriptor: Int32) { _ = write(descriptor, text, text.utf8.count) }
}

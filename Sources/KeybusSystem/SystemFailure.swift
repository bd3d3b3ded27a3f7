import Glibc
import KeybusCore

package struct SystemFailure: Error, Equatable {
    package let code: Int32

    package init(code: Int32) { self.code = code }

    package var text: String { String(cString: strerror(code)) }

    /// True where trying again later may help, because something ran out.
    package var isShortage: Bool { [EMFILE, ENFILE, ENOMEM, ENOBUFS].contains(code) }

    package func error(_ attempt: String, code: KeybusError.Code = .system, next step: String = "") -> KeybusError {
        let step = isShortage ? "Raise the limit on open files or memory, or close some programs." : step
        return KeybusError(code, "Cannot \(attempt): \(text)." + (step.isEmpty ? "" : " " + step))
    }
}

/// For calls that fail with -1. It retries `EINTR`.
@discardableResult
package func checked<Value: SignedInteger>(_ attempt: () -> Value) throws(SystemFailure) -> Value {
    var value = attempt()
    while value == -1, errno == EINTR { value = attempt() }
    guard value != -1 else { throw SystemFailure(code: errno) }
    return value
}

/// For libevdev and libsystemd, which return the negated errno.
@discardableResult package func checkedNegated(_ result: Int32) throws(SystemFailure) -> Int32 {
    guard result >= 0 else { throw SystemFailure(code: -result) }
    return result
}

/// Runs system calls, and explains their failure.
package func attempting<Value: ~Copyable>(
    _ attempt: @autoclosure () -> String, code: KeybusError.Code = .system, next step: String = "",
    _ body: () throws(SystemFailure) -> Value
) throws(KeybusError) -> Value {
    do { return try body() } catch { throw error.error(attempt(), code: code, next: step) }
}

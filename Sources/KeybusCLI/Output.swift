import Glibc
import KeybusCore
import KeybusSystem

/// Buffered writing to a descriptor that may block, fill up or close.
final class Output {
    let buffer: ByteBuffer = ByteBuffer(capacity: 1 << 16)
    let descriptor: Int32
    private let name: String
    /// The first failure. After it, nothing more is written.
    private(set) var failure: SystemFailure?

    init(_ descriptor: Int32 = STDOUT_FILENO, name: String = "standard output") {
        (self.descriptor, self.name) = (descriptor, name)
    }

    static var standardError: Output { Output(STDERR_FILENO, name: "standard error") }

    /// For a command whose whole result is one text.
    static func print(_ text: String) throws(KeybusError) -> ExitStatus {
        let output = Output()
        output.write(text)
        if let error = output.error { throw error }
        return .done
    }

    var isTerminal: Bool { isatty(descriptor) == 1 }
    var usesColor: Bool { isTerminal && environment("NO_COLOR") == nil && environment("TERM") != "dumb" }

    /// A closed pipe is no error: the reader has had enough.
    var error: KeybusError? {
        failure.flatMap {
            $0.code == EPIPE ? nil : $0.error("write to \(name)", next: "Make room, or write elsewhere.")
        }
    }

    func write(_ text: String) {
        buffer.append(text)
        flush()
    }

    func flush() {
        while !buffer.isEmpty, failure == nil {
            // Once asked to stop, we wait only briefly for a reader that may never read again.
            if Signals.isStopping, !isReady(descriptor, for: POLLOUT, within: 500 * .millisecond) {
                failure = SystemFailure(code: EPIPE)
                break
            }
            let count = Glibc.write(
                descriptor, buffer.bytes.baseAddress, Signals.isStopping ? min(buffer.count, 4096) : buffer.count)
            if count >= 0 {
                buffer.removeFirst(count)
            } else if errno == EAGAIN {
                _ = isReady(descriptor, for: POLLOUT, within: 100 * .millisecond)
            } else if errno != EINTR {
                failure = SystemFailure(code: errno)
            }
        }
        buffer.removeAll()
    }
}

private import CKeybusLinux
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
    /// Takes what a failed flush has written back out of a file, so that the next writer's line isn't glued to half of one.
    var writesWholeOrNothing: Bool = false

    init(_ descriptor: Int32 = STDOUT_FILENO, name: String = "standard output") {
        self.descriptor = descriptor
        self.name = name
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
    /// The terminal's width. Nil for anything else, which gets each row on one line.
    var columns: Int? {
        var size = winsize()
        return ioctl(descriptor, ioctl_get_window_size, &size) == 0 && size.ws_col > 0 ? Int(size.ws_col) : nil
    }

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
        let size = buffer.count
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
        if failure != nil, writesWholeOrNothing { takeBack(size - buffer.count) }
        buffer.removeAll()
    }

    /// This fails, harmlessly, on anything but a file.
    private func takeBack(_ count: Int) {
        var status = stat()
        let end = lseek(descriptor, 0, SEEK_CUR)
        // Whatever another program has appended since must stay.
        guard count > 0, fstat(descriptor, &status) == 0, status.st_size == end else { return }
        if ftruncate(descriptor, end - off_t(count)) == 0 { lseek(descriptor, 0, SEEK_END) }
    }
}

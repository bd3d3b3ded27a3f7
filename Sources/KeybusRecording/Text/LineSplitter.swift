import Glibc
import KeybusCore

/// Splits bytes into lines.
struct LineSplitter {
    /// What has not been split off. In the end, that is a line without its terminator.
    private(set) var rest: Scanner = Scanner(UnsafeRawBufferPointer(start: nil, count: 0))
    /// The number of the last line that was split off.
    private(set) var number: Int = 0
    private var terminator: Int32?
    private let longest: Int = Limit.line.value

    mutating func start(on bytes: UnsafeRawBufferPointer) {
        rest = Scanner(bytes)
        // Classic Mac OS ends lines with a bare CR. Several are needed to tell it from half of a CRLF.
        terminator = terminator ?? (bytes.contains(0x0A) ? 0x0A : bytes.count { $0 == 0x0D } > 2 ? 0x0D : nil)
    }

    /// Nil when no terminator lies within the longest line that is allowed.
    mutating func next() -> Scanner? {
        guard let found = memchr(rest.position, terminator ?? 0x0A, min(rest.count, longest + 1)) else {
            return nil
        }
        var line = rest.take(UnsafeRawPointer(found) - UnsafeRawPointer(rest.position))
        line.trimEnd()
        rest.position += 1
        number += 1
        return line
    }
}

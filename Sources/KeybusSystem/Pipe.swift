import Glibc
import KeybusCore

/// What the writer of a pipe can learn of its reader.
package enum Pipe {
    package static func unreadBytes(in descriptor: Int32) -> Int {
        var count: Int32 = 0
        return ioctl(descriptor, UInt(FIONREAD), &count) == 0 ? Int(count) : 0
    }

    /// Empties the pipe, and gives what was in it. Nil if the pipe is another user's.
    package static func takeUnread(from descriptor: Int32) -> [UInt8]? {
        guard let end = try? Descriptor(opening: "/proc/self/fd/\(descriptor)", O_RDONLY | O_NONBLOCK) else {
            return nil
        }
        let buffer = ByteBuffer(capacity: 1 << 16)
        _ = try? end.read(into: buffer, atMost: unreadBytes(in: descriptor))
        return withExtendedLifetime(buffer) { Array(buffer.bytes) }
    }
}

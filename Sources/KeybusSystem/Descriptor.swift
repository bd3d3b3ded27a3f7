import Glibc
import KeybusCore

/// A file descriptor with one owner, which closes once on every path.
package struct Descriptor: ~Copyable, Sendable {
    package let number: Int32

    package init(adopting number: Int32) { self.number = number }

    /// Takes the descriptor that the call returns.
    package init(_ call: () -> Int32) throws(SystemFailure) { number = try checked(call) }

    package init(opening path: String, _ flags: Int32, mode: mode_t = 0) throws(SystemFailure) {
        number = try checked { open(path, flags | O_CLOEXEC | O_NOCTTY, mode) }
    }

    // Linux frees the number even when close reports EINTR. A retry could close another file.
    deinit { close(number) }

    /// Leaves it to the caller to close it.
    package consuming func giveUp() -> Int32 {
        let number = number
        discard self
        return number
    }

    /// Appends one read's worth, and gives its size: 0 at the end.
    package func read(into buffer: ByteBuffer, atMost size: Int) throws(SystemFailure) -> Int {
        let room = buffer.room(for: size)
        let count = try checked { Glibc.read(number, room, size) }
        buffer.commit(count)
        return count
    }
}

/// Waits until the descriptor is ready for one of the `poll` events, and says whether it is.
package func isReady(_ descriptor: Int32, for events: Int32, within timeout: Microseconds) -> Bool {
    var request = pollfd(fd: descriptor, events: Int16(events), revents: 0)
    return ((try? checked { poll(&request, 1, Int32(clamping: timeout / .millisecond)) }) ?? 0) > 0
}

package func monotonicNow() -> Microseconds {
    var time = timespec()
    clock_gettime(CLOCK_MONOTONIC, &time)
    return Microseconds(time.tv_sec) * .second + Microseconds(time.tv_nsec) / 1000
}

/// In microseconds since 1970.
package func wallClockNow() -> Microseconds {
    var time = timespec()
    clock_gettime(CLOCK_REALTIME, &time)
    return Microseconds(time.tv_sec) * .second + Microseconds(time.tv_nsec) / 1000
}

package func environment(_ name: String) -> String? {
    getenv(name).map { String(cString: $0) }.flatMap { $0.isEmpty ? nil : $0 }
}

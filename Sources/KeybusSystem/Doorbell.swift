private import CKeybusLinux
import Glibc

/// Wakes an event loop from another thread or from a signal handler.
package final class Doorbell: Sendable {
    private let descriptor: Descriptor

    package init() throws(SystemFailure) {
        descriptor = try Descriptor { eventfd(0, Int32(EFD_CLOEXEC | EFD_NONBLOCK)) }
    }

    package var number: Int32 { descriptor.number }

    package func ring() { Self.ring(number) }

    /// Safe in a signal handler.
    package static func ring(_ number: Int32) { eventfd_write(number, 1) }

    package func watch(on loop: EventLoop, _ handler: @escaping () -> Void) throws(SystemFailure) -> EventLoop.Watch {
        try loop.watch(number, for: .readable) { [self] _ in
            var count: eventfd_t = 0
            eventfd_read(number, &count)
            handler()
        }
    }
}

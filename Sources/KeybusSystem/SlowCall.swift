import Glibc

/// A call on a descriptor that runs on a thread of its own.
///
/// The last close of an event node and the end of a grab wait for a grace period of the kernel's, which can take tens of
/// milliseconds. A scanner's queue would overflow meanwhile.
package final class SlowCall {
    /// Gets what `descriptor(in:)` reads. It must touch no object, since the executables count references without
    /// atomic instructions. It must allocate nothing, so that its thread gets no arena from malloc.
    package typealias Work = @convention(c) (UnsafeMutableRawPointer?) -> UnsafeMutableRawPointer?

    private var thread: pthread_t?

    /// If no thread can be had, the work is done before this returns.
    package init(on descriptor: Int32, _ work: Work) {
        var (attributes, started) = (pthread_attr_t(), pthread_t())
        pthread_attr_init(&attributes)
        defer { pthread_attr_destroy(&attributes) }
        pthread_attr_setstacksize(&attributes, 1 << 18)
        let argument = UnsafeMutableRawPointer(bitPattern: Int(descriptor))
        let failure = pthread_create(&started, &attributes, work, argument)
        if failure == 0 { thread = started } else { _ = work(argument) }
    }

    deinit { if let thread { pthread_detach(thread) } }

    package static func descriptor(in argument: UnsafeMutableRawPointer?) -> Int32 {
        Int32(truncatingIfNeeded: Int(bitPattern: argument))
    }

    package func waitForEnd() {
        if let thread { pthread_join(thread, nil) }
        thread = nil
    }
}

package func closeInBackground(_ descriptor: Int32) {
    _ = SlowCall(on: descriptor) { argument in
        close(SlowCall.descriptor(in: argument))
        return nil
    }
}

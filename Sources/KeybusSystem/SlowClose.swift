import Glibc

/// Closes a descriptor on a thread of its own.
///
/// The last close of an event node waits for a grace period of the kernel's, which can take tens of milliseconds. A
/// scanner's queue would overflow meanwhile.
package func closeInBackground(_ descriptor: Int32) {
    var (attributes, thread) = (pthread_attr_t(), pthread_t())
    pthread_attr_init(&attributes)
    defer { pthread_attr_destroy(&attributes) }
    pthread_attr_setdetachstate(&attributes, Int32(PTHREAD_CREATE_DETACHED))
    pthread_attr_setstacksize(&attributes, 1 << 18)
    // The thread allocates nothing, so it gets no arena of its own from malloc.
    let work: @convention(c) (UnsafeMutableRawPointer?) -> UnsafeMutableRawPointer? = { number in
        close(Int32(truncatingIfNeeded: Int(bitPattern: number)))
        return nil
    }
    let failure = pthread_create(&thread, &attributes, work, UnsafeMutableRawPointer(bitPattern: Int(descriptor)))
    if failure != 0 { close(descriptor) }
}

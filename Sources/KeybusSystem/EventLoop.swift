private import CLinux
import Glibc
import KeybusCore

/// One thread's epoll loop. It sleeps until a descriptor is ready or a timer is due.
package final class EventLoop {
    package struct Readiness: OptionSet, Sendable {
        package let rawValue: UInt32

        package init(rawValue: UInt32) { self.rawValue = rawValue }

        package static var readable: Readiness { Readiness(rawValue: EPOLLIN.rawValue) }
        package static var writable: Readiness { Readiness(rawValue: EPOLLOUT.rawValue) }
        /// Reported whether it was asked for or not.
        package static var closed: Readiness { Readiness(rawValue: EPOLLHUP.rawValue | EPOLLERR.rawValue) }
    }

    /// Interest in a descriptor, until the last reference goes. Release it no later than the descriptor.
    package final class Watch {
        private let loop: EventLoop
        private let descriptor: Int32
        fileprivate let handler: (Readiness) -> Void

        @exclusivity(unchecked) package var interest: Readiness {
            didSet { if interest != oldValue { _ = control(EPOLL_CTL_MOD) } }
        }

        fileprivate init(
            loop: EventLoop, descriptor: Int32, interest: Readiness, handler: @escaping (Readiness) -> Void
        ) {
            (self.loop, self.descriptor, self.interest, self.handler) = (loop, descriptor, interest, handler)
        }

        deinit {
            _ = control(EPOLL_CTL_DEL)
            // The batch that is being handled may still name this watch.
            let address = Unmanaged.passUnretained(self).toOpaque()
            for index in 0..<loop.batchCount where loop.batch[index].data.ptr == address {
                loop.batch[index].data.ptr = nil
            }
        }

        fileprivate func control(_ operation: Int32) -> Int32 {
            var event = epoll_event(
                events: interest.rawValue, data: epoll_data(ptr: Unmanaged.passUnretained(self).toOpaque()))
            return epoll_ctl(loop.epoll.number, operation, descriptor, &event)
        }
    }

    /// Room for every device and connection, so that one batch shows all that is ready.
    private static var batchSize: Int { 1024 }

    package let timeline: Timeline = Timeline(clock: monotonicNow)
    /// Runs after a batch of descriptors, once it has been requested. It says whether work is left for the next turn.
    @exclusivity(unchecked) package var afterBatch: (() -> Bool)?

    private let epoll: Descriptor
    private let batch: UnsafeMutablePointer<epoll_event> = .allocate(capacity: batchSize)
    @exclusivity(unchecked) private var batchCount: Int = 0
    @exclusivity(unchecked) private var deferred: [() -> Void] = []
    @exclusivity(unchecked) private var wantsAfterBatch: Bool = false
    @exclusivity(unchecked) private var isStopped: Bool = false

    package init() throws(KeybusError) {
        epoll = try attempting("start the event loop") { () throws(SystemFailure) in
            try Descriptor { epoll_create1(Int32(EPOLL_CLOEXEC)) }
        }
    }

    deinit { batch.deallocate() }

    package func watch(_ descriptor: Int32, for interest: Readiness, _ handler: @escaping (Readiness) -> Void)
        throws(SystemFailure) -> Watch
    {
        let watch = Watch(loop: self, descriptor: descriptor, interest: interest, handler: handler)
        try checked { watch.control(EPOLL_CTL_ADD) }
        return watch
    }

    /// Runs the work once the current handlers have returned, so that it can't re-enter them.
    package func soon(_ work: @escaping () -> Void) { deferred.append(work) }

    /// Within a handler, whether no other descriptor is ready.
    package var hasOneReady: Bool { batchCount == 1 }

    /// The loop doesn't sleep until `afterBatch` has run, since no descriptor would announce that work.
    package func requestAfterBatch() { wantsAfterBatch = true }

    package func stop() { isStopped = true }

    package func run() {
        var hadMore = false
        var timeout = timeLeft()
        while !isStopped {
            let count = epoll_wait(
                epoll.number, batch, Int32(Self.batchSize), wantsAfterBatch || !deferred.isEmpty ? 0 : timeout)
            // After SIGSTOP the wait fails with EINTR. Input must be seen before any timer counts it as silence.
            guard count >= 0 else {
                timeout = timeLeft()
                continue
            }
            batchCount = Int(count)
            for index in 0..<batchCount {
                guard let address = batch[index].data.ptr else { continue }
                Unmanaged<Watch>.fromOpaque(address).takeUnretainedValue().handler(
                    Readiness(rawValue: batch[index].events))
            }
            batchCount = 0
            if wantsAfterBatch { wantsAfterBatch = afterBatch?() ?? false }
            // Input that was left for the next turn is older than the timers. They yield to it once, so none starves.
            hadMore = wantsAfterBatch && !hadMore
            timeout = timeLeft()
            guard timeout == 0 || !deferred.isEmpty else { continue }
            if !hadMore { fireTimers() }
            runDeferred()
            timeout = timeLeft()
        }
        // Work that never ran may hold references to whatever holds the loop.
        deferred = []
    }

    /// The milliseconds to the next deadline, or -1 if there is none.
    private func timeLeft() -> Int32 {
        guard let deadline = timeline.nextDeadline else { return -1 }
        return Int32(clamping: (max(0, deadline - monotonicNow()) + 999) / .millisecond)
    }

    @inline(never) private func fireTimers() {
        let now = monotonicNow()
        while !isStopped, timeline.fireNext(dueBy: now) {}
    }

    @inline(never) private func runDeferred() {
        let works = deferred
        deferred = []
        for work in works { work() }
    }
}

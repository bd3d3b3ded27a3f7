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

        package var interest: Readiness {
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

    private let epoll: Descriptor
    /// Stays set from turn to turn, where a timeout on the wait would cost every key a timer in the kernel.
    private let alarm: Descriptor
    private let batch: UnsafeMutablePointer<epoll_event> = .allocate(capacity: batchSize)
    private var batchCount: Int = 0
    private var turn: Turn = Turn()

    /// The work of a turn, besides the descriptors' handlers and the timers.
    private struct Turn {
        var alarmTime: Microseconds?
        var isAlarmDue: Bool = false
        var hasInput: Bool = false
        var hasYielded: Bool = false
        var hasPutOffShare: Bool = false
        var isStopped: Bool = false
        var deferred: [() -> Void] = []
        var shares: ArraySlice<() -> Void> = []

        var isIdle: Bool { !hasInput && deferred.isEmpty && shares.isEmpty }
    }

    private var takeInput: (() -> Bool)?
    private var endTurn: (() -> Void)?

    package init() throws(KeybusError) {
        epoll = try attempting("start the event loop") { () throws(SystemFailure) in
            try Descriptor { epoll_create1(Int32(EPOLL_CLOEXEC)) }
        }
        alarm = try attempting("start the event loop") { () throws(SystemFailure) in
            try Descriptor { timerfd_create(CLOCK_MONOTONIC, Int32(TFD_CLOEXEC | TFD_NONBLOCK)) }
        }
        var event = epoll_event(events: EPOLLIN.rawValue, data: epoll_data(ptr: UnsafeMutableRawPointer(batch)))
        try attempting("start the event loop") { () throws(SystemFailure) in
            _ = try checked { epoll_ctl(epoll.number, EPOLL_CTL_ADD, alarm.number, &event) }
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

    /// The work runs after `noteInput`, once every ready descriptor has been read. It says whether input is left.
    package func onInput(_ work: @escaping () -> Bool) -> Ticket {
        takeInput = work
        return Ticket { [self] in takeInput = nil }
    }

    package func onTurnEnd(_ work: @escaping () -> Void) -> Ticket {
        endTurn = work
        return Ticket { [self] in endTurn = nil }
    }

    package func noteInput() { turn.hasInput = true }

    /// Runs the work once the current handlers have returned, so that it can't re-enter them.
    package func soon(_ work: @escaping () -> Void) { turn.deferred.append(work) }

    /// Queues a bounded piece of a client's work. One runs in each turn, so the devices are read between any two.
    package func share(_ work: @escaping () -> Void) { turn.shares.append(work) }

    package func stop() { turn.isStopped = true }

    package func run() {
        endTurn?()
        while !turn.isStopped {
            if timeline.nextDeadline != turn.alarmTime { setAlarm() }
            guard poll(waits: turn.isIdle) else { continue }
            let hadInput = turn.hasInput
            if hadInput { turn.hasInput = takeInput?() ?? false }
            // Input that was left for the next turn is older than the timers. They yield to it once, so none starves.
            turn.hasYielded = turn.hasInput && !turn.hasYielded
            if turn.isAlarmDue, !turn.hasYielded { fireTimers() }
            if !turn.shares.isEmpty { runShare(afterInput: hadInput) }
            if !turn.deferred.isEmpty { for work in exchange(&turn.deferred, with: []) { work() } }
            endTurn?()
        }
        // Work that never ran may hold references to whatever holds the loop.
        (turn.deferred, turn.shares) = ([], [])
    }

    /// Keys that have just been read go out first, unless they did so in the last turn too.
    private func runShare(afterInput: Bool) {
        turn.hasPutOffShare = afterInput && !turn.hasPutOffShare
        if !turn.hasPutOffShare { turn.shares.popFirst()?() }
    }

    private func poll(waits: Bool) -> Bool {
        let count = epoll_wait(epoll.number, batch, Int32(Self.batchSize), waits ? -1 : 0)
        guard count >= 0 else { return false }
        batchCount = Int(count)
        for index in 0..<Int(count) {
            guard let address = batch[index].data.ptr else { continue }
            if address == batch {
                turn.isAlarmDue = true
            } else {
                Unmanaged<Watch>.fromOpaque(address).takeUnretainedValue().handler(Readiness(rawValue: batch[index].events))
            }
        }
        batchCount = 0
        return true
    }

    private func setAlarm() {
        (turn.alarmTime, turn.isAlarmDue) = (timeline.nextDeadline, false)
        var setting = itimerspec()
        // The time 0 would turn it off.
        if let time = turn.alarmTime.map({ max($0, 1) }) {
            setting.it_value = timespec(tv_sec: Int(clamping: time / .second), tv_nsec: Int(time % .second) * 1000)
        }
        timerfd_settime(alarm.number, Int32(TFD_TIMER_ABSTIME), &setting, nil)
    }

    /// Only the alarm's own time is known to have passed before the poll. A stall since then is no silence.
    private func fireTimers() {
        turn.isAlarmDue = false
        while !turn.isStopped, let time = turn.alarmTime, timeline.fireNext(dueBy: time) {}
    }
}

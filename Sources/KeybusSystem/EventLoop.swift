private import CKeybusLinux
import Glibc
import KeybusCore

/// One thread's epoll loop. It sleeps until a descriptor is ready or a timer is due.
package final class EventLoop {
    package struct Readiness: OptionSet, Sendable {
        package let rawValue: UInt32

        package init(rawValue: UInt32) { self.rawValue = rawValue }

        package static var readable: Readiness { Readiness(rawValue: EPOLLIN.rawValue) }
        package static var writable: Readiness { Readiness(rawValue: EPOLLOUT.rawValue) }
        /// Asks to hear only of what comes from now on, and not again of what was left unread.
        package static var newsOnly: Readiness { Readiness(rawValue: EPOLLET.rawValue) }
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
            self.loop = loop
            self.descriptor = descriptor
            self.interest = interest
            self.handler = handler
        }

        deinit {
            _ = control(EPOLL_CTL_DEL)
            // The ready list that the loop is working through may still name this watch, so it is struck out there.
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

    package enum InputState {
        case none
        /// Some input has been read and not yet dealt with, so the next turn must not sleep.
        case waiting
        /// A key is held, whose release may never be announced. The work runs again within `watchInterval`.
        case watched
    }

    package static var watchInterval: Microseconds { 500 * .millisecond }
    /// Room for every device and connection, so that one batch shows all that is ready.
    private static var batchSize: Int { 1024 }

    package let timeline: Timeline = Timeline(clock: monotonicNow)

    /// Set while the desktop's keys go through this loop. Clients then can't keep it busy.
    package var pacesClients: Bool = false

    package private(set) var isRunning: Bool = false

    private let epoll: Descriptor
    /// The timerfd. It stays set from turn to turn, so a timer that is far off costs a key nothing.
    private let alarm: Descriptor
    private let batch: UnsafeMutablePointer<epoll_event> = .allocate(capacity: batchSize)
    private var batchCount: Int = 0
    private var alarmTime: Microseconds?
    private var isAlarmDue: Bool = false
    private var hasNewInput: Bool = false
    private var isStopped: Bool = false
    private var hasChores: Bool = false
    private var deferred: [() -> Void] = []
    private var clientWork: Queue<() -> Void> = Queue()
    private var clientBudget: WorkBudget = WorkBudget()
    private lazy var budgetTimer: Timeline.Timer = timeline.timer { [unowned self] in hasChores = true }
    private var takeInput: (() -> InputState)?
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

    /// The work runs after `markInput`, once every ready descriptor has been read.
    package func onInput(_ work: @escaping () -> InputState) -> Ticket {
        takeInput = work
        return Ticket { [self] in takeInput = nil }
    }

    package func onTurnEnd(_ work: @escaping () -> Void) -> Ticket {
        endTurn = work
        return Ticket { [self] in endTurn = nil }
    }

    /// Whether the next turn would have nothing to do. This asks the kernel, so it is not for the event path.
    package var isIdle: Bool { !hasChores && !isReady(epoll.number, for: POLLIN, within: 0) }

    package var hasClientWork: Bool { !clientWork.isEmpty }

    /// True inside the handler of a descriptor that was the only one to be ready.
    package var hasOneReady: Bool { batchCount == 1 }

    package func markInput() { hasNewInput = true }

    /// Runs the work once the current handlers have returned, so that it can't re-enter them.
    package func soon(_ work: @escaping () -> Void) {
        deferred.append(work)
        hasChores = true
    }

    /// Queues a bounded piece of a client's work. One runs in each turn, so the devices are read between any two.
    package func takeTurn(_ work: @escaping () -> Void) {
        clientWork.append(work)
        hasChores = true
    }

    package func stop() { isStopped = true }

    package func run() {
        let takeInput = takeInput ?? { .none }
        let endTurn = endTurn ?? {}
        var input: InputState = hasNewInput ? .waiting : .none
        var hasYielded = false
        isRunning = true
        endTurn()
        while !isStopped {
            if timeline.nextDeadline != alarmTime { setAlarm() }
            let timeout =
                hasChores || input == .waiting ? 0 : input == .watched ? Self.watchInterval / .millisecond : -1
            guard poll(timeout: Int32(truncatingIfNeeded: timeout)) else { continue }
            let hadInput = hasNewInput || input == .waiting
            if hadInput || input == .watched { input = takeInput() }
            hasNewInput = false
            // Frames that still wait to be decoded are older than the timers that are due. So the timers wait for them,
            // but for one turn only, or steady typing would keep them from ever firing.
            hasYielded = input == .waiting && !hasYielded
            let hadTimers = isAlarmDue && !hasYielded
            if hadTimers { fireTimers() }
            if hasChores {
                // The keys' output is sent before any client's work runs, so that this work doesn't delay it.
                if hadInput || hadTimers { endTurn() }
                doChores()
            }
            endTurn()
        }
        isRunning = false
        // Work that never ran is dropped, since it may hold a reference to the loop's owner.
        deferred = []
        clientWork = Queue()
    }

    @inline(never) private func doChores() {
        let isInTurn = serveClient()
        for work in exchange(&deferred, with: []) { work() }
        hasChores = !deferred.isEmpty || (isInTurn && !clientWork.isEmpty)
    }

    /// False if the clients have to wait, in which case a timer ends the wait.
    private func serveClient() -> Bool {
        let start = monotonicNow()
        guard !pacesClients || start >= clientBudget.nextStart else {
            budgetTimer.deadline = clientBudget.nextStart
            return false
        }
        clientWork.popFirst()?()
        if pacesClients { clientBudget.charge(from: start, to: monotonicNow()) }
        return true
    }

    private func poll(timeout: Int32) -> Bool {
        let count = epoll_wait(epoll.number, batch, Int32(Self.batchSize), timeout)
        guard count >= 0 else { return false }
        batchCount = Int(count)
        for index in 0..<Int(count) {
            guard let address = batch[index].data.ptr else { continue }
            if address == batch {
                isAlarmDue = true
            } else {
                Unmanaged<Watch>.fromOpaque(address).takeUnretainedValue().handler(
                    Readiness(rawValue: batch[index].events))
            }
        }
        batchCount = 0
        return true
    }

    @inline(never) private func setAlarm() {
        alarmTime = timeline.nextDeadline
        isAlarmDue = false
        var setting = itimerspec()
        // A timerfd that is set to the time 0 is disarmed, so 1 is the earliest time.
        if let time = alarmTime.map({ max($0, 1) }) {
            setting.it_value = timespec(tv_sec: Int(clamping: time / .second), tv_nsec: Int(time % .second) * 1000)
        }
        timerfd_settime(alarm.number, Int32(TFD_TIMER_ABSTIME), &setting, nil)
    }

    /// Fires the timers that were due when the alarm rang. If we have stalled since then, keys may be waiting, so no
    /// later time counts as a silence.
    @inline(never) private func fireTimers() {
        isAlarmDue = false
        while !isStopped, let time = alarmTime, timeline.fireNext(dueBy: time) {}
    }
}

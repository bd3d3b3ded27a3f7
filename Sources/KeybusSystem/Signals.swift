import Glibc
import Synchronization

/// Brings signals to the event loop. Real handlers, unlike a signalfd, also interrupt a write that is stuck.
package final class Signals {
    package static let stopping: [Int32] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM]

    private static let pending: Atomic<UInt32> = Atomic(0)
    private static let stopMask: Atomic<UInt32> = Atomic(0)
    private static let hasStopSignal: Atomic<Bool> = Atomic(false)
    private static let doorbellNumber: Atomic<Int32> = Atomic(-1)

    private var handlers: [Int32: (Int32) -> Void] = [:]
    private var watch: EventLoop.Watch?
    private var reloads: Bool = false

    package static var isStopping: Bool { hasStopSignal.load(ordering: .relaxed) }

    package init(loop: EventLoop) throws(SystemFailure) {
        let doorbell = try Doorbell()
        // A static is set up at its first use, under a lock. In a handler, a second signal would wait for that for ever.
        Self.pending.bitwiseOr(0, ordering: .relaxed)
        Self.hasStopSignal.logicalOr(false, ordering: .relaxed)
        Self.doorbellNumber.store(doorbell.number, ordering: .relaxed)
        Self.stopMask.store(Self.stopping.reduce(0) { $0 | 1 << UInt32($1) }, ordering: .relaxed)
        watch = try doorbell.watch(on: loop) { [unowned self] in
            let signals = Self.pending.exchange(0, ordering: .relaxed)
            for (number, handler) in handlers where signals >> UInt32(number) & 1 != 0 { handler(number) }
        }
    }

    deinit { Self.doorbellNumber.store(-1, ordering: .relaxed) }

    /// Takes `SIGHUP` as the request to read the settings again, and no longer as one to stop.
    package func handleReload(_ handler: @escaping () -> Void) {
        Self.stopMask.bitwiseAnd(~(1 << UInt32(SIGHUP)), ordering: .relaxed)
        reloads = true
        handle([SIGHUP]) { _ in handler() }
    }

    package func handle(_ numbers: [Int32], _ handler: @escaping (Int32) -> Void) {
        for number in numbers {
            var (action, earlier) = (sigaction(), sigaction())
            sigaction(number, nil, &earlier)
            // Under nohup, SIGHUP was ignored when we started, and stays so.
            if number == SIGHUP, !reloads, unsafeBitCast(earlier.__sigaction_handler, to: Int.self) == 1 { continue }
            handlers[number] = handler
            action.__sigaction_handler.sa_handler = { number in
                let (saved, bit) = (errno, UInt32(1) << UInt32(number))
                Signals.pending.bitwiseOr(bit, ordering: .relaxed)
                if Signals.stopMask.load(ordering: .relaxed) & bit != 0 {
                    Signals.hasStopSignal.store(true, ordering: .relaxed)
                }
                Doorbell.ring(Signals.doorbellNumber.load(ordering: .relaxed))
                errno = saved
            }
            sigaction(number, &action, nil)
            Self.unblock(number)
        }
    }

    /// A process inherits the signals that its parent had blocked, and a handler of one of those would never run.
    static func unblock(_ number: Int32) {
        var signals = sigset_t()
        sigaddset(&signals, number)
        sigprocmask(SIG_UNBLOCK, &signals, nil)
    }

    /// Ends the process as the signal would have, so that a script doesn't take the end for a result.
    package static func die(of number: Int32) -> Never {
        signal(number, SIG_DFL)
        raise(number)
        exit(128 + number)
    }
}

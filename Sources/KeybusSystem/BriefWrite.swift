import Glibc
import KeybusCore

/// Writes to a descriptor that blocks, and yet comes back at once.
///
/// `O_NONBLOCK` would change the descriptor for every other program that has it. And `poll` promises room for some bytes
/// only, which another writer may take first. So a timer's signal ends a write that is stuck.
package enum BriefWrite {
    private static var longestWait: Microseconds { 10 * .millisecond }

    private nonisolated(unsafe) static let timer: timer_t?? = {
        var (action, event, timer) = (sigaction(), sigevent(), timer_t?.none)
        action.__sigaction_handler.sa_handler = { _ in }
        sigaction(SIGURG, &action, nil)
        Signals.unblock(SIGURG)
        event.sigev_notify = Int32(SIGEV_SIGNAL)
        event.sigev_signo = SIGURG
        // The first timer of a process has the id 0, which Swift reads as nil.
        return timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 ? .some(timer) : .none
    }()

    /// Gives how many bytes the descriptor took, which may be none.
    package static func write(_ bytes: UnsafeRawBufferPointer, to descriptor: Int32) throws(SystemFailure) -> Int {
        guard isReady(descriptor, for: POLLOUT, within: 0) else { return 0 }
        interrupt(every: longestWait)
        defer { interrupt(every: 0) }
        let count = Glibc.write(descriptor, bytes.baseAddress, bytes.count)
        guard count >= 0 || errno == EINTR || errno == EAGAIN else { throw SystemFailure(code: errno) }
        return max(0, count)
    }

    /// The signal repeats, since the first may come before the write has begun.
    private static func interrupt(every span: Microseconds) {
        guard let timer else { return }
        let time = timespec(tv_sec: 0, tv_nsec: Int(span) * 1000)
        var setting = itimerspec(it_interval: time, it_value: time)
        timer_settime(timer, 0, &setting, nil)
    }
}

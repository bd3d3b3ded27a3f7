private import CKeybusLinux
import Glibc
import KeybusCore

/// Tells of each suspend once the machine is awake again. The clock of the keys stands still meanwhile, so they don't show it.
///
/// The kernel cancels a timer on the wall clock whenever that clock jumps against the monotonic one, as it does at a resume.
/// So no key has to ask a clock.
package final class SleepWatch {
    /// The two clocks are read one after the other, and the process may be held up between.
    private static var noise: Microseconds { 20 * .millisecond }

    private let timer: Descriptor
    private var watch: EventLoop.Watch?
    private var slept: Microseconds = SleepWatch.sleptSinceBoot

    /// - Parameter handler: Gets the length of the suspend. It runs ahead of the decoding of that turn's keys.
    package init(loop: EventLoop, handler: @escaping (Microseconds) -> Void) throws(SystemFailure) {
        timer = try Descriptor { timerfd_create(CLOCK_REALTIME, Int32(TFD_CLOEXEC | TFD_NONBLOCK)) }
        arm()
        watch = try loop.watch(timer.number, for: .readable) { [unowned self] _ in
            arm()
            let span = Self.sleptSinceBoot - slept
            guard span > Self.noise else { return }
            slept += span
            handler(span)
        }
    }

    deinit { watch = nil }

    /// Each reading is too small by the time that passes between the two clocks, so the largest is the truest.
    private static var sleptSinceBoot: Microseconds {
        let readings = (0..<3).map { _ in
            var time = timespec()
            clock_gettime(CLOCK_BOOTTIME, &time)
            return Microseconds(time.tv_sec) * .second + Microseconds(time.tv_nsec) / 1000 - monotonicNow()
        }
        return readings.max() ?? 0
    }

    private func arm() {
        var count: UInt64 = 0
        _ = read(timer.number, &count, 8)
        var never = itimerspec(it_interval: timespec(), it_value: timespec(tv_sec: 1 << 33, tv_nsec: 0))
        timerfd_settime(timer.number, Int32(TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET), &never, nil)
    }
}

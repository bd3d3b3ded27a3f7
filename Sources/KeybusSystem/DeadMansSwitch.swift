import Glibc
import KeybusCore

/// While it lives, the kernel ends this process if its loop stands still for 20 s, as it does when it is stopped.
package final class DeadMansSwitch {
    private let handle: timer_t?
    private var timer: Timeline.Timer?

    package init?(timeline: Timeline) {
        var (event, created) = (sigevent(), timer_t?.none)
        event.sigev_notify = Int32(SIGEV_SIGNAL)
        event.sigev_signo = SIGKILL
        guard timer_create(CLOCK_MONOTONIC, &event, &created) == 0 else { return nil }
        handle = created
        timer = timeline.timer { [unowned self] in press() }
        press()
    }

    deinit { timer_delete(handle) }

    private func press() {
        var setting = itimerspec()
        setting.it_value.tv_sec = 20
        timer_settime(handle, 0, &setting, nil)
        timer?.set(after: 5 * .second)
    }
}

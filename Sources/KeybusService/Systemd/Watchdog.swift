import CKeybusSystemd
import KeybusCore

/// Tells systemd that the loop still turns.
final class Watchdog {
    private let interval: Microseconds
    private var timer: Timeline.Timer?

    /// Nil if the unit has no watchdog.
    init?(timeline: Timeline) {
        var limit: UInt64 = 0
        guard sd_watchdog_enabled(1, &limit) > 0 else { return nil }
        interval = Microseconds(clamping: limit / 2)
        timer = timeline.timer { [unowned self] in feed() }
        feed()
    }

    private func feed() {
        sd_notify(0, "WATCHDOG=1")
        timer?.set(after: interval)
    }
}

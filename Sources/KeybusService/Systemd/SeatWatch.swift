import CSystemd
import Glibc
import KeybusCore
import KeybusEngine
import KeybusSystem

/// Follows logind, and tells the policy who has a session on `seat0` and who is in front.
final class SeatWatch {
    private let monitor: OpaquePointer
    private let router: Router
    private var watch: EventLoop.Watch?

    /// Nil on a system without logind.
    init?(router: Router, loop: EventLoop) {
        var created: OpaquePointer?
        // Both the active session and the list of them are in the seat's own file.
        guard sd_login_monitor_new("seat", &created) >= 0, let created else { return nil }
        (monitor, self.router) = (created, router)
        watch = try? loop.watch(sd_login_monitor_get_fd(monitor), for: .readable) { [unowned self] _ in update() }
        update()
    }

    deinit {
        watch = nil
        sd_login_monitor_unref(monitor)
    }

    private func update() {
        sd_login_monitor_flush(monitor)
        var (uids, count, active) = (UnsafeMutablePointer<uid_t>?.none, UInt32(0), uid_t(0))
        let hasSessions = sd_seat_get_sessions("seat0", nil, &uids, &count) >= 0
        defer { free(uids) }
        let users = Set(UnsafeBufferPointer(start: uids, count: hasSessions && uids != nil ? Int(count) : 0))
        let front = sd_seat_get_active("seat0", nil, &active) >= 0 ? active : nil
        router.changePolicy { [now = router.now] in $0.setSeat(users: users, active: front, at: now) }
    }
}

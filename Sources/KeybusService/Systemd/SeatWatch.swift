import CKeybusSystemd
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
        // The seat's file names the active session, and a session's own file shows when that has ended.
        guard sd_login_monitor_new(nil, &created) >= 0, let created else { return nil }
        monitor = created
        self.router = router
        watch = try? loop.watch(sd_login_monitor_get_fd(monitor), for: .readable) { [unowned self] _ in update() }
        update()
    }

    deinit {
        watch = nil
        sd_login_monitor_unref(monitor)
    }

    private func update() {
        sd_login_monitor_flush(monitor)
        var active = uid_t(0)
        let front = sd_seat_get_active("seat0", nil, &active) >= 0 ? active : nil
        let users = Self.usersOnSeat()
        router.changePolicy { [now = router.now] in $0.setSeat(users: users, active: front, at: now) }
    }

    /// After the last session on a seat has ended, the seat's file still names its user. So each session is asked.
    private static func usersOnSeat() -> Set<UInt32> {
        var sessions: UnsafeMutablePointer<UnsafeMutablePointer<CChar>?>?
        let count = sd_seat_get_sessions("seat0", &sessions, nil, nil)
        defer { free(sessions) }
        var users: Set<UInt32> = []
        for session in UnsafeBufferPointer(start: sessions, count: sessions == nil ? 0 : Int(max(count, 0))) {
            var uid = uid_t(0)
            if sd_session_get_uid(session, &uid) >= 0 { users.insert(uid) }
            free(session)
        }
        return users
    }
}

import KeybusCore

/// The clients that hold a pause. Typing is withheld while one does, or while one is expected back after a restart.
package final class Pauses {
    /// A process that holds a pause, as the next run of the service will know it again.
    package struct Owner: Equatable {
        package let pid: Int32
        package let uid: UInt32

        package init(pid: Int32, uid: UInt32) {
            self.pid = pid
            self.uid = uid
        }
    }

    private static var patience: Microseconds { 5 * .second }

    /// Runs after each change, and before the client hears of it.
    package var onChange: ([Owner]) -> Void = { _ in }
    private(set) var holders: [(id: Int, client: Client)] = []
    private let router: Router
    private var lastID: Int = 0
    private var awaited: [Owner] = []
    private lazy var timer: Timeline.Timer = router.timeline.timer { [unowned self] in
        awaited = []
        apply()
    }

    init(router: Router) { self.router = router }

    /// One for each pause.
    package var owners: [Owner] { holders.map { Owner(pid: $0.client.pid, uid: $0.client.uid) } + awaited }

    /// Keeps the pauses from before a restart in force until their owners have taken them again, or for 5 s.
    package func awaitReturn(of owners: [Owner]) {
        guard !owners.isEmpty else { return }
        awaited = owners
        timer.set(after: Self.patience)
        apply()
    }

    /// The pause lasts until the ticket is released.
    func take(for client: Client) -> Ticket {
        lastID += 1
        holders.append((lastID, client))
        if let place = awaited.firstIndex(of: Owner(pid: client.pid, uid: client.uid)) { awaited.remove(at: place) }
        apply()
        return Ticket { [self, id = lastID] in
            holders.removeAll { $0.id == id }
            apply()
        }
    }

    private func apply() {
        let (owners, now) = (owners, router.now)
        router.changePolicy { $0.setPaused(!owners.isEmpty, at: now) }
        onChange(owners)
    }
}

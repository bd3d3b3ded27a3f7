import KeybusAPI
import KeybusCore

/// Runs the alert stack: it keeps the timer, and tells owners and watchers of each change.
final class AlertDesk {
    private(set) var isListening: Bool = false
    /// True once `addDemand` would give something else.
    var hasNewDemand: Bool = false

    private let timeline: Timeline
    private var stack: AlertStack
    private var owners: [Int64: AlertAudience] = [:]
    private var watchers: [Int: (client: Client, audience: AlertAudience)] = [:]
    private var lastWatcher: Int = 0
    private var isAnyoneBehind: Bool = false
    private var published: (grabs: Set<UInt32>, ids: Set<Int64>) = ([], [])
    private lazy var timer: Timeline.Timer = timeline.timer { [unowned self] in
        stack.expire(at: timeline.now)
        tell()
    }

    init(_ scene: AlertStack.Scene, timeline: Timeline) {
        stack = AlertStack(scene)
        self.timeline = timeline
    }

    var count: Int { stack.count }

    func listens(to device: DeviceInfo) -> Bool { isListening && stack.requests.contains { $0.listens(to: device) } }

    /// True from the moment that an alert wants the device to itself. The grab follows at the end of the loop's turn.
    func claims(_ device: UInt32) -> Bool { isListening && published.grabs.contains(device) }

    func addDemand(to demand: inout Demand) {
        demand.grabs = stack.grabs
        for request in stack.requests { demand.add(request.filter.controls, of: request.devices) }
    }

    // MARK: From the clients

    /// The outlet gets the alert's first state before this returns. Releasing the ticket withdraws the alert.
    func present(_ request: AlertRequest, for client: Client, to outlet: Outlet) throws(Refusal) -> Ticket {
        let id = try stack.present(request, for: client, at: timeline.now)
        owners[id] = AlertAudience(outlet)
        outlet.send(.ready(at: timeline.now))
        tell()
        return Ticket { [self] in withdraw(id) }
    }

    func dismiss(_ id: Int64, with choice: AlertChoice, text: TypedText?, for client: Client) throws(KeybusError) {
        let hasEnded = try explaining { () throws(Refusal) in
            try stack.dismiss(id, with: choice, text: text, by: client.uid, at: timeline.now)
        }
        tell()
        guard !hasEnded else { return }
        throw KeybusError(.system, "The prompt's text may have lacked a part, and has been cleared. Type it again.")
    }

    func edit(_ id: Int64, erasing count: Int, appending text: TypedText?, for client: Client) throws(KeybusError) {
        try explaining { () throws(Refusal) in
            try stack.edit(id, erasing: count, appending: text, by: client.uid, at: timeline.now)
        }
        tell()
    }

    func watch(for client: Client, to outlet: Outlet) -> Ticket {
        lastWatcher += 1
        watchers[lastWatcher] = (client, AlertAudience(outlet))
        outlet.send(.ready(at: timeline.now))
        tellWatcher(lastWatcher, at: timeline.now)
        return Ticket { [self, id = lastWatcher] in watchers[id] = nil }
    }

    // MARK: From the router

    func change(_ scene: AlertStack.Scene) {
        stack.change(scene)
        tell()
    }

    func overhear(_ event: Event, at time: Microseconds) { stack.overhear(event, at: time) }

    @inline(never) func receive(_ event: Event, from device: DeviceInfo, isScanned: Bool, at time: Microseconds)
        -> AlertUse
    {
        let use = stack.receive(event, from: device, isScanned: isScanned, at: time)
        if stack.hasNews { tell() }
        return use
    }

    func lose(_ loss: Event) {
        stack.lose(loss)
        tell()
    }

    /// Gives the latest state to the readers that have lagged and have room again.
    func flush() {
        if isAnyoneBehind { catchUp() }
    }

    @inline(never) private func catchUp() {
        let now = timeline.now
        for id in Array(owners.keys) { owners[id]?.catchUp(at: now) }
        for id in Array(watchers.keys) { watchers[id]?.audience.catchUp(at: now) }
        isAnyoneBehind = owners.values.contains(where: \.isBehind) || watchers.values.contains { $0.audience.isBehind }
    }

    /// Ends every alert that the keys so far don't answer.
    func fail(with error: KeybusError) {
        stack.endInput(at: timeline.now)
        tell()
        for (id, owner) in owners.sorted(by: { $0.key < $1.key }) {
            withdraw(id)
            owner.outlet.end(error, at: timeline.now)
        }
    }

    private func withdraw(_ id: Int64) {
        guard owners[id] != nil else { return }
        owners[id] = nil
        stack.withdraw(id)
        tell()
    }

    private func tell() {
        let now = timeline.now
        for (id, change) in stack.settle(at: now) { tellOwner(of: id, change, at: now) }
        timer.deadline = stack.nextDeadline(after: now)
        isListening = !owners.isEmpty
        if published != (stack.grabs, Set(owners.keys)) {
            published = (stack.grabs, Set(owners.keys))
            hasNewDemand = true
        }
        for id in Array(watchers.keys) { tellWatcher(id, at: now) }
    }

    private func tellOwner(of id: Int64, _ change: AlertStack.Change, at now: Microseconds) {
        switch change {
        case .shown(let alert):
            owners[id]?.show(alert, at: now)
            if owners[id]?.isBehind == true { isAnyoneBehind = true }
        case .answered(let answer, let alert): owners.removeValue(forKey: id)?.outlet.send(.answer(answer, to: alert))
        case .revoked(let refusal): owners.removeValue(forKey: id)?.outlet.end(refusal.error, at: now)
        }
    }

    private func tellWatcher(_ id: Int, at now: Microseconds) {
        guard let client = watchers[id]?.client else { return }
        let alert = stack.alert(shownTo: client)
        watchers[id]?.audience.show(alert, at: now)
        if watchers[id]?.audience.isBehind == true { isAnyoneBehind = true }
    }
}

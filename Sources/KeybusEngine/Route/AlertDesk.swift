import KeybusAPI
import KeybusCore

/// Runs the alert stack: it keeps the timer, and tells owners and watchers of each change.
final class AlertDesk {
    private struct Watcher {
        let client: Client
        let outlet: Outlet
        var told: AlertState?
    }

    private(set) var isListening: Bool = false
    /// True once `addDemand` would give something else.
    var hasNewDemand: Bool = false

    private let timeline: Timeline
    private var stack: AlertStack
    private var owners: [Int64: Outlet] = [:]
    private var watchers: [Int: Watcher] = [:]
    private var lastWatcher: Int = 0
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

    func addDemand(to demand: inout Demand) {
        demand.grabs = stack.grabs
        for request in stack.requests { demand.add(request.filter.controls, of: request.devices) }
    }

    /// The outlet gets the alert's first state before this returns. Releasing the ticket withdraws the alert.
    func present(_ request: AlertRequest, for client: Client, to outlet: Outlet) throws(Refusal) -> Ticket {
        let id = try stack.present(request, for: client, at: timeline.now)
        owners[id] = outlet
        outlet.send(.ready(at: timeline.now))
        tell()
        return Ticket { [self] in withdraw(id) }
    }

    func dismiss(_ id: Int64, with choice: AlertChoice, text: String?, for client: Client) throws(Refusal) {
        try stack.dismiss(id, with: choice, text: text, by: client.uid, at: timeline.now)
        tell()
    }

    func watch(for client: Client, to outlet: Outlet) -> Ticket {
        let alert = stack.alert(shownTo: client, at: timeline.now)
        lastWatcher += 1
        watchers[lastWatcher] = Watcher(client: client, outlet: outlet, told: alert)
        outlet.send(.ready(at: timeline.now))
        outlet.send(.alert(alert))
        return Ticket { [self, id = lastWatcher] in watchers[id] = nil }
    }

    func change(_ scene: AlertStack.Scene) {
        stack.change(scene)
        tell()
    }

    func receive(_ event: Event, from device: DeviceInfo, isScanned: Bool, at time: Microseconds) {
        if stack.receive(event, from: device, isScanned: isScanned, at: time) || (isListening && event.key.cancels) {
            tell()
        }
    }

    func noteLoss(_ loss: Event) {
        stack.noteLoss(loss)
        tell()
    }

    /// Ends every alert without an answer.
    func fail(with error: KeybusError) {
        for (id, outlet) in owners.sorted(by: { $0.key < $1.key }) {
            withdraw(id)
            outlet.end(error, at: timeline.now)
        }
    }

    private func withdraw(_ id: Int64) {
        guard owners.removeValue(forKey: id) != nil else { return }
        stack.withdraw(id)
        tell()
    }

    private func tell() {
        let now = timeline.now
        for (id, change) in stack.settle(at: now) {
            switch change {
            case .shown(let alert): owners[id]?.send(.alert(alert))
            case .answered(let answer, let alert): owners.removeValue(forKey: id)?.send(.answer(answer, to: alert))
            case .revoked(let refusal): owners.removeValue(forKey: id)?.end(refusal.error, at: now)
            }
        }
        timer.deadline = stack.nextDeadline
        isListening = !owners.isEmpty
        if published != (stack.grabs, Set(owners.keys)) {
            published = (stack.grabs, Set(owners.keys))
            hasNewDemand = true
        }
        for (id, watcher) in watchers {
            let alert = stack.alert(shownTo: watcher.client, at: now)
            guard alert?.differs(from: watcher.told) ?? (watcher.told != nil) else { continue }
            watchers[id]?.told = alert
            watcher.outlet.send(.alert(alert))
        }
    }
}

import KeybusAPI
import KeybusCore

/// An alert's owner, or a watcher of the top alert. Each news is a whole state, so one that lags gets only the latest.
final class AlertAudience {
    let outlet: Outlet
    /// The latest state, whether or not it has been sent.
    private var latest: ShownAlert??
    private(set) var isBehind: Bool = false

    init(_ outlet: Outlet) { self.outlet = outlet }

    func show(_ alert: ShownAlert?, at now: Microseconds) {
        guard latest != .some(alert) else { return }
        latest = .some(alert)
        isBehind = true
        catchUp(at: now)
    }

    func catchUp(at now: Microseconds) {
        guard isBehind, let latest, outlet.reader.backlog < Limit.backlog.value else { return }
        isBehind = false
        outlet.send(.alert(latest?.state(at: now)))
    }
}

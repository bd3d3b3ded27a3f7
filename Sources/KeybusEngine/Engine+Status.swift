import KeybusAPI
import KeybusCore

extension Engine {
    /// As that client may see it.
    func status(for client: Client) -> ServiceStatus {
        var status = ServiceStatus(
            version: keybusVersion, layout: keymap.layout.description, isPaused: router.policy.isPaused,
            alerts: Int64(router.alerts.count), listeners: listeners(shownTo: client))
        let health = source.health
        status.findings = findings(shownTo: client)
        status.figures = accounts(shownTo: client).map(\.figures)
        status.unreadLines = router.policy.seesSomeTyping(client) ? cursors.stalls.lineCount : nil
        status.filtered = health.filtered
        status.isUnblocked = unblockCount > 0
        status.heldByOthers = health.heldByOthers
        return status
    }

    private func listeners(shownTo client: Client) -> [ServiceStatus.Listener] {
        // The watches of one stream are one listener.
        var streams: [(stage: Stage, lost: Int64)] = []
        var places: [ObjectIdentifier: Int] = [:]
        for stage in router.subscribers.stages where !stage.outlet.isInternal {
            let stream = ObjectIdentifier((stage.outlet.reader as? Feed)?.stream as AnyObject? ?? stage.outlet.reader)
            let place = places[stream] ?? streams.count
            places[stream] = place
            if place == streams.count { streams.append((stage, 0)) }
            streams[place].lost += stage.totalLost
        }
        return streams.map { listener($0.stage.client, isPausing: false, lost: $0.lost, shownTo: client) }
            + pausers.map { listener($0.client, isPausing: true, lost: 0, shownTo: client) }
    }

    private func listener(_ other: Client, isPausing: Bool, lost: Int64, shownTo client: Client)
        -> ServiceStatus.Listener
    {
        let policy = router.policy
        // The number of events that a reader of typing has lost would tell how much was typed, so not everyone may see
        // it.
        let mayKnowLoss =
            client.seesAllTyping && !policy.isInBackground(client) || !policy.seesSomeTyping(other)
            || other.pid == client.pid
        var listener = ServiceStatus.Listener(
            pid: Int64(other.pid), uid: Int64(other.uid), command: other.command, seesTyping: other.seesAllTyping,
            isPausing: isPausing, lost: mayKnowLoss ? lost : 0)
        if !other.seesAllTyping {
            listener.devices = router.devices.filter { policy.clearance(of: other, on: $0).seesTyping }.map(\.id)
        }
        listener.grants = policy.grants.rights(of: other).names
        listener.unit = other.unit
        listener.isInBackground = policy.isInBackground(other)
        return listener
    }
}

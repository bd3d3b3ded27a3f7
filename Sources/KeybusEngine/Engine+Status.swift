import KeybusAPI
import KeybusCore

extension Engine {
    /// As that client may see it.
    func status(for client: Client) -> Status {
        var status = Status(
            version: keybusVersion, layout: keymap.layout.description, isPaused: router.policy.isPaused,
            alertCount: router.alerts.count, listeners: listeners(shownTo: client))
        let health = source.health
        status.allFindings = findings(shownTo: client)
        status.figures = accounts(shownTo: client).map(\.figures)
        status.unreadLineCount = router.policy.seesSomeTyping(client) ? cursors.stalls.lineCount : nil
        status.filtered = health.filtered
        status.unfiltered = health.unfiltered
        status.isUnblocked = unblockCount > 0
        status.heldByOthers = health.heldByOthers
        return status
    }

    private func listeners(shownTo client: Client) -> [Status.Listener] {
        var survey = WatchSurvey(among: router.devices)
        let streams = router.subscribers.streams.map { stages in
            let other = stages[0].client
            var listener = listener(
                other, isPausing: false, lost: stages.reduce(0) { $0 + $1.totalLost }, shownTo: client)
            if client.uid == 0 || client.uid == other.uid {
                listener.watches = stages.compactMap { survey.describe($0) }
            }
            return listener
        }
        return streams
            + pausers.map { listener($0.client, isPausing: true, lost: 0, shownTo: client) }
    }

    private func listener(_ other: Client, isPausing: Bool, lost: Int64, shownTo client: Client)
        -> Status.Listener
    {
        let policy = router.policy
        // The number of events that a reader of typing has lost would tell how much was typed, so not everyone may see
        // it.
        let mayKnowLoss =
            client.seesAllTyping && !policy.isInBackground(client) || !policy.seesSomeTyping(other)
            || other.pid == client.pid
        var listener = Status.Listener(
            pid: Int(other.pid), uid: Int(other.uid), command: other.command, seesTyping: other.seesAllTyping,
            isPausing: isPausing, lostCount: mayKnowLoss ? Int(lost) : 0)
        if !other.seesAllTyping {
            listener.deviceIDs = router.devices.filter { policy.clearance(of: other, on: $0).seesTyping }.map(\.id)
        }
        listener.grants = policy.grants.rights(of: other).names
        listener.unit = other.unit
        listener.isInBackground = policy.isInBackground(other)
        return listener
    }
}

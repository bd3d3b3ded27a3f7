import KeybusCore
import KeybusInput
import KeybusSystem

/// A hub in this process, with the devices or a recording as its source.
package final class LocalBackend: Backend {
    package let hub: Hub
    package let player: Player?
    package let live: LiveSource?

    package init(devices options: LiveSource.Options, layout: Layout, loop: EventLoop) throws(KeybusError) {
        hub = try Hub(keymap: Keymap(layout), timeline: loop.timeline)
        live = try LiveSource(hub: hub, loop: loop, options: options)
        player = nil
    }

    package init(
        playing inputs: [RecordingInput], options: Player.Options, layout: Layout, loop: EventLoop,
        warn: @escaping (String) -> Void
    ) throws(KeybusError) {
        let player = try Player(inputs, keymap: Keymap(layout), loop: loop, options: options, warn: warn)
        (hub, self.player, live) = (player.hub, player, nil)
    }

    package var timeline: Timeline { hub.timeline }

    /// Fails if there are keyboards, and permissions keep us from all of them.
    package func requireAccess() throws(KeybusError) {
        guard hub.devices.isEmpty, let node = skippedNodes(matching: []).first(where: { $0.reason == .notPermitted })
        else { return }
        throw KeybusError(.notPermitted, node.sentence)
    }

    package func subscribe(_ filter: EventFilter, sink: any EventSink) throws(KeybusError) -> Ticket {
        if filter.wantsKeys { try rewindIfEnded() }
        return try explaining { () throws(Refusal) in try hub.subscribe(filter, for: .thisProcess, sink: sink) }
    }

    package func present(_ request: AlertRequest, handler: @escaping AlertHandler) throws(KeybusError) -> Ticket {
        try rewindIfEnded()
        return try explaining { () throws(Refusal) in
            try hub.alerts.present(request, for: .thisProcess, handler: handler)
        }
    }

    package func watchAlerts(_ handler: @escaping (AlertState?) -> Void) -> Ticket { hub.alerts.watch(handler) }

    package func demand() {
        hub.flush()
        player?.start()
    }

    /// The loop reads the devices before it runs a timer, so there is nothing to wait for.
    package func catchUp(then handler: @escaping () -> Void) -> Ticket? {
        handler()
        return nil
    }

    package func devices(matching patterns: [String]) -> [DeviceInfo] { hub.devices(matching: patterns) }
    package func skippedNodes(matching patterns: [String]) -> [NodeReport] {
        live?.skippedNodes(matching: patterns) ?? []
    }
    package func status() -> ServiceStatus { hub.status(for: .thisProcess) }

    private func rewindIfEnded() throws(KeybusError) {
        if let player, player.hasEnded { try player.rewind() }
    }
}

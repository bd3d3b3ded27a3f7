import KeybusCore

/// What one client can do with an engine in this process.
package final class LocalBackend: Backend {
    package let engine: Engine
    package let client: Client

    init(engine: Engine, client: Client) { (self.engine, self.client) = (engine, client) }

    package var timeline: Timeline { router.timeline }
    private var router: Router { engine.router }

    package func subscribe(_ filter: EventFilter, sink: any EventSink) throws(KeybusError) -> Ticket {
        if filter.wantsKeys { try engine.source.prepareForListener() }
        try explaining { () throws(Refusal) in try filter.validate() }
        // Its opening events must have the devices that are opened for it.
        if !filter.controls.isEmpty { engine.source.follow(router.takeDemand(with: filter)) }
        return try explaining { () throws(Refusal) in try router.subscribe(filter, for: client, sink: sink) }
    }

    package func watchChords(_ request: ChordRequest, for consumer: any Consumer, handler: @escaping (Fired?) -> Void)
        throws(KeybusError) -> Ticket
    {
        let stage = RecognizerStage(ChordMatcher(request), router: router, consumer: consumer, handler: handler)
        return try subscribe(request.filter, sink: stage)
    }

    package func watchLines(_ request: LineRequest, for consumer: any Consumer, handler: @escaping (LineNews?) -> Void)
        throws(KeybusError) -> Ticket
    {
        let stage = RecognizerStage(LineAssembler(request), router: router, consumer: consumer, handler: handler)
        return try subscribe(request.filter, sink: stage)
    }

    package func present(_ request: AlertRequest, handler: @escaping AlertHandler) throws(KeybusError) -> Ticket {
        try engine.source.prepareForListener()
        // By the time that its owner hears of it, it must hear its buttons.
        if !request.filter.controls.isEmpty { engine.source.follow(router.takeDemand(with: request.filter)) }
        return try explaining { () throws(Refusal) in try router.alerts.present(request, for: client, handler: handler)
        }
    }

    package func dismiss(_ id: Int64, with choice: AlertChoice) throws(KeybusError) {
        try explaining { () throws(Refusal) in try router.alerts.dismiss(id, with: choice, for: client) }
    }

    package func watchAlerts(_ handler: @escaping (AlertState?) -> Void) -> Ticket {
        router.alerts.watch(for: client, handler)
    }

    package func pause(_ handler: @escaping (Result<Bool, KeybusError>) -> Void) -> Ticket {
        defer { handler(.success(true)) }
        return engine.pause(for: client)
    }

    package func demand() { engine.source.play() }

    package func devices(matching patterns: [String], controls: Bool) -> [DeviceInfo] {
        let dormant = controls ? engine.source.dormantDevices() : []
        return (router.devices + dormant).filter {
            (controls || $0.codes.hasKeys) && $0.identity.isSelected(by: patterns)
        }.sorted { $0.id < $1.id }
    }

    package func skippedNodes(matching patterns: [String]) -> [NodeReport] {
        engine.source.skippedNodes.filter { $0.identity.isSelected(by: patterns) }
    }

    package func status() -> ServiceStatus {
        let listeners =
            router.subscribers.views.map { listener($0.client, isPausing: false, lost: $0.totalLost) }
            + engine.pausers.map { listener($0.client, isPausing: true, lost: 0) }
        return ServiceStatus(
            version: keybusVersion, layout: engine.keymap.layout.description, isPaused: router.policy.isPaused,
            alerts: Int64(router.alerts.count), listeners: listeners,
            warnings: engine.warnings + [engine.keymap.warning].compactMap { $0 })
    }

    private func listener(_ other: Client, isPausing: Bool, lost: Int64) -> ServiceStatus.Listener {
        let policy = router.policy
        // What a stalled reader of typing has lost is a count of typing.
        let mayKnowLoss =
            client.seesAllTyping && !policy.isInBackground(client) || !policy.seesSomeTyping(other)
            || other.pid == client.pid
        var listener = ServiceStatus.Listener(
            pid: Int64(other.pid), uid: Int64(other.uid), command: other.command, seesTyping: other.seesAllTyping,
            isPausing: isPausing, lost: mayKnowLoss ? lost : 0)
        listener.devices =
            other.seesAllTyping
            ? [] : router.devices.filter { policy.clearance(of: other, on: $0).seesTyping }.map(\.id)
        (listener.grants, listener.unit) = (policy.grants.rights(of: other).names, other.unit)
        listener.isInBackground = policy.isInBackground(other)
        return listener
    }
}

import Glibc
import KeybusAPI
import KeybusCore

/// What one client can do with an engine in this process.
package final class LocalBackend: Host {
    private let engine: Engine
    private let client: Client

    init(engine: Engine, client: Client) {
        self.engine = engine
        self.client = client
    }

    package var timeline: Timeline { router.timeline }
    package var now: Microseconds { router.now }
    private var router: Router { engine.router }

    package func resume() { engine.source.play() }

    // MARK: Streams

    package func subscribe(_ filter: EventFilter, debounce: Microseconds?, to outlet: Outlet) throws(KeybusError)
        -> Ticket
    {
        let keys = KeySet(filter.chords.flatMap { $0.heldKeys + [$0.key] })
        guard let debouncer = debounce.flatMap({ Debouncer(keys: keys, span: $0) }) else {
            return try add(Stage(filter, for: client, router: router, outlet: outlet))
        }
        return try add(DebounceStage(debouncer, through: filter, for: client, router: router, outlet: outlet))
    }

    package func watchChords(_ request: ChordRequest, through filter: EventFilter, to outlet: Outlet)
        throws(KeybusError) -> Ticket
    {
        try add(ChordStage(request, through: filter, for: client, router: router, outlet: outlet))
    }

    package func watchLines(
        _ request: LineRequest, through filter: EventFilter, after cursor: Cursor?, to outlet: Outlet
    ) throws(KeybusError)
        -> Ticket
    {
        guard let cursor else {
            return try add(LineStage(request, through: filter, for: client, router: router, outlet: outlet))
        }
        return try add(
            ResumingLineStage(request, after: cursor, through: filter, for: client, router: router, outlet: outlet))
    }

    package func watchTyping(of devices: [String], to outlet: Outlet) throws(KeybusError) -> Ticket {
        try add(TypedEventStage(EventFilter(forTypingOf: devices), for: client, router: router, outlet: outlet))
    }

    package func present(_ request: AlertRequest, to outlet: Outlet) throws(KeybusError) -> Ticket {
        try engine.source.prepareForListener()
        openDevices(for: request.filter)
        return try asking(for: request.field == nil ? .alert : .prompt) { () throws(Refusal) in
            try router.alerts.present(request, for: client, to: outlet)
        }
    }

    package func watchAlerts(to outlet: Outlet) -> Ticket { router.alerts.watch(for: client, to: outlet) }
    package func pause() -> Ticket { engine.pause(for: client) }

    package func unblock() throws(KeybusError) -> Ticket {
        try requireRoot(to: "lift the filter")
        return engine.unblock()
    }

    private func requireRoot(to action: String) throws(KeybusError) {
        guard client.uid != 0 else { return }
        throw Refusal.notPermitted(
            Denial(group: "root", keys: [], grant: nil, message: "Only root may \(action). Run it with sudo.")
        ).error
    }

    private func add(_ stage: Stage) throws(KeybusError) -> Ticket {
        if stage.filter.wantsKeys { try engine.source.prepareForListener() }
        try explaining { () throws(Refusal) in try stage.filter.validate() }
        openDevices(for: stage.filter)
        if !client.seesAllTyping { engine.refreshAnnouncedDevices() }
        return try asking(for: stage.wish) { () throws(Refusal) in try router.add(stage) }
    }

    /// Notes the outcome, so that `status` can name a unit that is refused again and again.
    private func asking(for wish: RefusalLog.Wish, _ body: () throws(Refusal) -> Ticket) throws(KeybusError) -> Ticket {
        do {
            let ticket = try body()
            router.health.note(nil, of: wish, to: client)
            return ticket
        } catch {
            router.health.note(error, of: wish, to: client)
            throw error.error
        }
    }

    /// A device that has only controls is opened once someone asks for them.
    /// That must happen before the client is told that it listens.
    private func openDevices(for filter: EventFilter) {
        if !filter.controls.isEmpty { engine.source.follow(router.takeDemand(with: filter)) }
    }

    // MARK: Questions

    package func denial(of filter: EventFilter, for user: Client?) -> Denial? {
        router.policy.denial(of: filter, for: user ?? client, among: router.devices)
    }

    package func dismiss(_ id: Int64, with choice: AlertChoice, text: String?) throws(KeybusError) {
        try explaining { () throws(Refusal) in try router.alerts.dismiss(id, with: choice, text: text, for: client) }
    }

    package func findDevices(matching patterns: [String], controls: Bool) -> [DeviceInfo] {
        let dormant = controls ? engine.source.dormantDevices() : []
        let found = (router.devices + dormant).filter {
            (controls || $0.codes.hasKeys) && $0.identity.isSelected(by: patterns)
        }
        return found.sorted { $0.id < $1.id }
    }

    package func findSkippedNodes(matching patterns: [String]) -> [NodeReport] {
        engine.source.skippedNodes.filter { $0.identity.isSelected(by: patterns) }
    }

    package func reload() throws(KeybusError) -> [KeybusError] {
        if client.uid != geteuid() { try requireRoot(to: "reload the service") }
        return engine.reload()
    }

    package func makeStatus() -> ServiceStatus { engine.status(for: client) }
}

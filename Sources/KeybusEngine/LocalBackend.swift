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
    package var layout: LayoutNames { engine.keymap.layout.names }
    private var router: Router { engine.router }

    package func spread(_ step: @escaping () -> Bool) { engine.loop.spread(step) }
    package func resume() { engine.source.play() }

    // MARK: Streams

    package func subscribe(_ filter: EventFilter, to outlet: Outlet) throws(KeybusError) -> Ticket {
        try admit(filter)
        return router.add(filter, for: client, rule: nil, outlet: outlet)
    }

    package func watchChords(_ request: ChordRequest, through filter: EventFilter, to outlet: Outlet)
        throws(KeybusError) -> Ticket
    {
        try admit(filter)
        return router.add(filter, for: client, rule: ChordRule(request, outlet: outlet), outlet: outlet)
    }

    package func watchLines(
        _ request: LineRequest, through filter: EventFilter, after cursor: Cursor?, to outlet: Outlet
    ) throws(KeybusError) -> Ticket {
        try admit(filter)
        let stream = engine.cursors.watchLines(request, through: filter, after: cursor, for: client, to: outlet)
        spread { [weak stream] in stream?.step() ?? false }
        return Ticket { withExtendedLifetime(stream) {} }
    }

    package func watchBindings(_ call: WatchBindings.Options, to outlets: [Outlet]) throws(KeybusError) -> Ticket {
        try BindingSet(call, for: client, on: engine, to: outlets).open()
    }

    package func present(_ request: AlertRequest, to outlet: Outlet) throws(KeybusError) -> Ticket {
        try engine.source.prepareForListener()
        openDevices(for: request.filter)
        return try asking(for: request.field == nil ? .alert : .prompt) { () throws(Refusal) in
            try router.alerts.present(request, for: client, to: outlet)
        }
    }

    package func watchAlerts(to outlet: Outlet) -> Ticket { router.alerts.watch(for: client, to: outlet) }
    package func pause() -> Ticket { engine.pauses.take(for: client) }

    package func unblock() throws(KeybusError) -> Ticket {
        try requireRoot(to: "lift the filter")
        return engine.unblock()
    }

    package func unblock(by call: UnblockByPIN) throws(KeybusError) -> Ticket {
        try requireRoot(to: "lift the filter")
        let doorkeeper = try Doorkeeper(call, engine: engine, backend: self)
        return Ticket { withExtendedLifetime(doorkeeper) {} }
    }

    private func requireRoot(to action: String) throws(KeybusError) {
        guard client.uid != 0 else { return }
        throw Refusal.notPermitted(
            Denial(group: "root", keys: [], grant: nil, message: "Only root may \(action). Run it with sudo.")
        ).error
    }

    /// Refuses the subscriber, or makes the source ready for it.
    private func admit(_ filter: EventFilter) throws(KeybusError) {
        if filter.wantsKeys { try engine.source.prepareForListener() }
        try explaining { () throws(Refusal) in try filter.validate() }
        openDevices(for: filter)
        if !client.seesAllTyping { engine.refreshAnnouncedDevices() }
        try asking(for: RefusalLog.Wish(filter)) { () throws(Refusal) in try router.check(filter, for: client) }
    }

    /// Logs the outcome, so that `status` can name a unit that is refused again and again.
    private func asking<Value>(for wish: RefusalLog.Wish, _ body: () throws(Refusal) -> Value) throws(KeybusError)
        -> Value
    {
        do {
            let value = try body()
            router.refusals.clear(wish, of: client)
            return value
        } catch {
            router.refusals.add(error, of: wish, to: client, at: timeline.now)
            throw error.error
        }
    }

    /// A device that has only controls is opened once someone asks for them, and so are a scanner's scan codes read.
    /// That must happen before the client is told that it listens.
    func openDevices(for filter: EventFilter) {
        if !filter.controls.isEmpty || filter.wantsScanCodes { engine.source.follow(router.takeDemand(with: filter)) }
    }

    // MARK: Questions

    package func denial(of filter: EventFilter, for user: Client?) -> Denial? {
        router.policy.denial(of: filter, for: user ?? client, among: router.devices)
    }

    package func dismiss(_ id: Int64, with choice: AlertChoice, text: TypedText?) throws(KeybusError) {
        try router.alerts.dismiss(id, with: choice, text: text, for: client)
    }

    package func edit(_ id: Int64, erasing count: Int, appending text: TypedText?) throws(KeybusError) {
        try router.alerts.edit(id, erasing: count, appending: text, for: client)
    }

    package func findDevices(matching patterns: [String], controls: Bool) -> [DeviceInfo] {
        let dormant = controls ? engine.source.dormantDevices() : []
        let filter = EventFilter(devices: patterns)
        let found = (router.devices + dormant).filter {
            (controls || $0.codes.hasKeys) && filter.selects($0)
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

    package func makeStatus() -> Status { engine.status(for: client) }
}

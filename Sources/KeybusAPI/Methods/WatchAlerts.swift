import KeybusCore

package struct WatchAlerts: StreamCall, PlainMethod {
    package static var interface: Interface { .service }
    package static var name: String { "WatchAlerts" }
    package static var summary: String {
        "Streams the top alert, now and at each change, for a program that draws alerts."
    }
    package static var replies: [Field] { [Field("alert", "?Alert")] }
    package static var busForms: [BusForm] { [.watch(name)] }
    package static var listensForKeys: Bool { false }

    package init() {}

    package var shapes: [StreamShape] { [StreamShape(.topAlert, hasNotices: false)] }

    package func start(on host: any Host, feeding outlets: [Outlet]) -> Ticket { host.watchAlerts(to: outlets[0]) }

    /// An empty reply means that no alert is open, so the first state is what says that it listens.
    package func spell(_ reply: Reply) -> JSON? { if case .ready = reply.item { nil } else { reply.json } }
}

import KeybusCore

package struct Unblock: StreamCall, PlainMethod {
    package static var interface: Interface { .tools }
    package static var name: String { "Unblock" }
    package static var summary: String { "Streams one reply, once the filter is lifted. It is for root." }
    package static var replies: [Field] { [] }
    package static var busForms: [BusForm] { [] }
    package static var listensForKeys: Bool { false }

    package init() {}

    package var shapes: [StreamShape] { [StreamShape(.hold)] }

    package func start(on host: any Host, feeding outlets: [Outlet]) throws(KeybusError) -> Ticket {
        let ticket = try host.unblock()
        outlets[0].send(.ready(at: host.now))
        return ticket
    }
}

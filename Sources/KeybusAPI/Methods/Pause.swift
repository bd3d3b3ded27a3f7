import KeybusCore

package struct Pause: StreamCall, PlainMethod {
    package static var interface: Interface { .service }
    package static var name: String { "Pause" }
    package static var summary: String { "Streams one reply, once typing is withheld from everyone." }
    package static var replies: [Field] { [] }
    package static var busForms: [BusForm] { [BusForm(name: name, stopper: "Resume")] }
    package static var listensForKeys: Bool { false }

    package init() {}

    package var shapes: [StreamShape] { [StreamShape(.hold)] }

    package func start(on host: any Host, feeding outlets: [Outlet]) -> Ticket {
        defer { outlets[0].send(.ready(at: host.now)) }
        return host.pause()
    }
}

extension Item {
    /// For the stream of a pause: whether the pause is in force from this item on, if the item says so.
    package var isInForce: Bool? {
        switch self {
        case .ready: true
        case .notice(let event, _) where event.kind == .lost: false
        default: nil
        }
    }
}

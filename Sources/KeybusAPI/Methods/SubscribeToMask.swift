import KeybusCore

/// `keybus record` calls this, since only the service's keymap says which keys are typing.
package struct SubscribeToMask: StreamCall {
    package static var interface: Interface { .tools }
    package static var name: String { "SubscribeToMask" }
    package static var summary: String { "Streams as Subscribe does, for a program that masks typing." }
    package static var defaults: EventFilter { EventFilter() }
    package static var parameters: [Parameter<EventFilter>] {
        [.devices(\.devices), Subscribe.controls, Subscribe.scanCodes]
    }
    package static var busForms: [BusForm] { [] }
    package static var spellsKeysPlainly: Bool { false }

    package static var replies: [Field] {
        [Field("event", "object"), Field("typing", "?bool", "True with a down that a plain member would not get")]
    }

    package let options: EventFilter

    package init(_ filter: EventFilter) { options = filter }

    package var shapes: [StreamShape] { [StreamShape(.events)] }

    package func start(on host: any Host, feeding outlets: [Outlet]) throws(KeybusError) -> Ticket {
        try host.subscribe(options, to: outlets[0])
    }

    package func spell(_ reply: Reply) -> JSON? {
        guard case .key(let event) = reply.item, event.kind == .down, !Clearance.plainMember.allows(event) else {
            return reply.item.eventReply
        }
        return reply.item.eventReply?.adding(["typing": true])
    }
}

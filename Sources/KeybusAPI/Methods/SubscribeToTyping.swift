import KeybusCore

/// `keybus lines` of 0.1.0 calls this, and gathers the lines itself.
package struct SubscribeToTyping: StreamCall {
    package static var interface: Interface { .tools }
    package static var name: String { "SubscribeToTyping" }
    package static var summary: String {
        "Streams as Subscribe does, for a program that gathers lines. It leaves out devices whose typing the caller\n"
            + "may not see, and fails if that is all of them. It sends lost where a pause hid the start of a line."
    }
    package static var defaults: EventFilter { EventFilter() }
    package static var parameters: [Parameter<EventFilter>] { [.devices(\.devices)] }
    package static var replies: [Field] { [Field("event", "object")] }
    package static var busForms: [BusForm] { [] }

    package let options: EventFilter

    package init(_ options: EventFilter) { self.options = options }

    package var shapes: [StreamShape] { [StreamShape(.events)] }

    package func start(on host: any Host, feeding outlets: [Outlet]) throws(KeybusError) -> Ticket {
        try host.subscribe(EventFilter(forTypingOf: options.devices), to: outlets[0])
    }

    package func spell(_ reply: Reply) -> JSON? { reply.item.eventReply }
}

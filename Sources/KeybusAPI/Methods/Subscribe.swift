import KeybusCore

package struct Subscribe: StreamCall {
    package static var interface: Interface { .service }
    package static var name: String { "Subscribe" }
    package static var summary: String { "Streams events: attached for each device, then ready, then what happens." }
    package static var defaults: EventFilter { EventFilter() }
    package static var replies: [Field] { [Field("event", "Event")] }
    package static var busForms: [BusForm] { [.watch(name, inputs: ["filter": "a{sv}"])] }

    package static var parameters: [Parameter<EventFilter>] {
        [
            Parameter(
                Field("keys", "?[]string", "Only these keys, chords and controls"), read: readKeys,
                write: { $0.keyTexts.isEmpty ? nil : $0.keyTexts.json }),
            Parameter(
                Field("kinds", "?[]Kind", "Only these of down, up and repeat. The other kinds always pass"),
                read: readKinds, write: { $0.kinds.isEmpty ? nil : $0.kinds.map(\.name.description).json }),
            .devices(\.devices), controls, scanCodes,
        ]
    }

    static var controls: Parameter<EventFilter> {
        Parameter("controls", "?bool", \.wantsAllControls, "Also every button, switch and dial")
    }

    static var scanCodes: Parameter<EventFilter> {
        Parameter(
            "scanCodes", "?bool", \.wantsScanCodes, "Also each scan code that comes with no key, as the kind scan")
    }

    package let options: EventFilter

    package init(_ filter: EventFilter) { options = filter }

    package var shapes: [StreamShape] {
        var shape = StreamShape(.events)
        shape.keyKinds = options.kinds
        return [shape]
    }

    package func start(on host: any Host, feeding outlets: [Outlet]) throws(KeybusError) -> Ticket {
        try host.subscribe(options, to: outlets[0])
    }

    package func spell(_ reply: Reply) -> JSON? { reply.item.eventReply }

    /// To give the ups that a dead service owes, the client's ledger has to hear of the downs.
    package func onTheWire(isAgain: Bool) -> Subscribe {
        var wider = options
        if wider.kinds.contains(.up), !wider.kinds.contains(.down) { wider.kinds.append(.down) }
        return Subscribe(wider)
    }

    private static func readKeys(_ json: JSON, into filter: inout EventFilter) throws(Refusal) {
        let keys: [String] = try json.required("keys")
        try Limit.keys.check(keys.count)
        for key in keys {
            do { try filter.add(key: key, advises: false) } catch {
                throw .invalidParameter("keys", advice: error.description)
            }
        }
    }

    private static func readKinds(_ json: JSON, into filter: inout EventFilter) throws(Refusal) {
        for name in try json.required("kinds") as [String] {
            guard let kind = EventKind(name: name) else {
                throw .invalidParameter("kinds", advice: "Give some of down, up and repeat.")
            }
            if !filter.kinds.contains(kind) { filter.kinds.append(kind) }
        }
    }
}

extension Item {
    /// The reply of a stream of events, in which `ready` is an event too.
    var eventReply: JSON? { event.map { JSON(["event": $0.event.fields(device: $0.device)]) } }
}

import KeybusCore

/// The one stream of `keybus run`.
package struct WatchBindings: StreamCall {
    package enum Watch {
        case chords(WatchChords)
        /// Every key that the client may see, for a matcher of the client's own. The chords say which keys it needs.
        case keys(WatchChords)
        case lines(WatchLines)
    }

    package static var interface: Interface { .tools }
    package static var name: String { "WatchBindings" }
    package static var summary: String {
        "Streams several watches in one order. Each reply is one of WatchChords, WatchLines or Subscribe, with the\n"
            + "index of its watch. What would be refused gets an obstacle, and the rest goes on."
    }
    package static var defaults: [Watch] { [] }
    package static var busForms: [BusForm] { [] }

    package static var replies: [Field] {
        [Field("watch", "int")] + ["fired", "line", "dropped", "event"].map { Field($0, "?object") }
            + [Field("obstacle", "?Obstacle"), Field("cursor", "?string")]
    }

    package static var parameters: [Parameter<[Watch]>] {
        let summary =
            "Each has one field: chords or keys with the parameters of WatchChords, or lines with those of WatchLines"
        return [
            Parameter(
                Field("watches", "[]object", summary),
                read: { json, watches throws(Refusal) in
                    let list: [JSON] = try json.required("watches")
                    try Limit.watches.check(list.count)
                    watches = try list.map(Watch.init)
                }, write: { $0.map(\.json).json })
        ]
    }

    package private(set) var options: [Watch]

    package init(_ watches: [Watch]) throws(Refusal) {
        guard !watches.isEmpty else { throw .invalidParameter("watches", advice: "Give at least one watch.") }
        try Limit.watches.check(watches.count)
        try Limit.check(patterns: Array(Set(watches.flatMap(\.filter.devices))))
        options = watches
    }

    package var shapes: [StreamShape] {
        options.enumerated().map { index, watch in
            var shape = watch.shape
            shape.watch = index
            return shape
        }
    }

    package func start(on host: any Host, feeding outlets: [Outlet]) throws(KeybusError) -> Ticket {
        let tickets = try zip(options, outlets).map { watch, outlet throws(KeybusError) in
            try watch.start(on: host, feeding: outlet)
        }
        for (watch, outlet) in zip(options, outlets) {
            for obstacle in watch.obstacles(on: host) { outlet.send(.obstacle(obstacle)) }
        }
        return Ticket { withExtendedLifetime(tickets) {} }
    }

    package func onTheWire(isAgain: Bool) -> WatchBindings {
        var call = self
        call.options = options.map {
            if case .lines(let lines) = $0 { .lines(lines.onTheWire(isAgain: isAgain)) } else { $0 }
        }
        return call
    }
}

extension WatchBindings.Watch {
    /// What would be refused, chord by chord, since the others go on.
    package func refusals(_ denial: (EventFilter) -> Denial?) -> [Obstacle] {
        let whole = filter
        return (whole.needsTyping ? [(nil, whole)] : whole.needsByChord).compactMap { chord, filter in
            denial(filter).map { Obstacle(.refused, chord: chord, message: $0.message) }
        }
    }

    fileprivate init(_ json: JSON) throws(Refusal) {
        guard let member = json.members?.first, json.members?.count == 1 else { throw .invalidParameter("watches") }
        switch member.name {
        case "chords": self = .chords(try WatchChords(parameters: member.value))
        case "keys": self = .keys(try WatchChords(parameters: member.value))
        case "lines": self = .lines(try WatchLines(parameters: member.value))
        default: throw .invalidParameter("watches")
        }
    }

    fileprivate var json: JSON {
        switch self {
        case .chords(let call): JSON(["chords": call.arguments])
        case .keys(let call): JSON(["keys": call.arguments])
        case .lines(let call): JSON(["lines": call.arguments])
        }
    }

    package var filter: EventFilter {
        var filter =
            switch self {
            case .chords(let call), .keys(let call): call.request.filter
            case .lines(let call): call.filter
            }
        filter.toleratesRefusal = true
        return filter
    }

    fileprivate var shape: StreamShape {
        switch self {
        case .chords(let call): call.shapes[0]
        case .keys: StreamShape(.events)
        case .lines(let call): call.shapes[0]
        }
    }

    fileprivate func start(on host: any Host, feeding outlet: Outlet) throws(KeybusError) -> Ticket {
        switch self {
        case .chords(let call): try host.watchChords(call.request, through: filter, to: outlet)
        case .keys(let call): try host.subscribe(filter, debounce: call.options.debounce, to: outlet)
        case .lines(let call): try host.watchLines(call.request, through: filter, after: call.options.after, to: outlet)
        }
    }

    func obstacles(on host: any Host, for user: Client? = nil) -> [Obstacle] {
        let patterns = filter.devices
        guard patterns.isEmpty || !host.findDevices(matching: patterns, controls: true).isEmpty else {
            let message = "No device matches \(patterns.joined(separator: " or ")), so this waits for one."
            return [Obstacle(.noDevice, message: message + " 'keybus list --controls' names the devices.")]
        }
        return refusals { host.denial(of: $0, for: user) }
    }
}

import KeybusCore

/// The one stream of `keybus run`.
package struct WatchBindings: StreamCall {
    /// A stream's place among those that one program opens, one for each reload.
    package struct Turn {
        package var series: String = UInt64.random(in: 0 ... .max).hex(16)
        package var number: Int = 0

        package init() {}
    }

    package struct Options {
        package var watches: WatchList = WatchList([])
        package var series: String?
        package var number: Int = 0
        /// True for a stream that has been open before, and so goes on from its own cursors.
        package var isAgain: Bool = false
    }

    package static var interface: Interface { .tools }
    package static var name: String { "WatchBindings" }
    package static var summary: String {
        "Streams several watches in one order. Each reply is one of WatchChords, WatchLines or Subscribe, with the\n"
            + "index of its watch. A notice comes once, with one of the watches. What would be refused gets an obstacle,\n"
            + "and the rest goes on."
    }
    package static var defaults: Options { Options() }
    package static var busForms: [BusForm] { [] }

    package static var replies: [Field] {
        [Field("watch", "int")] + ["fired", "line", "dropped", "event"].map { Field($0, "?object") }
            + [Field("obstacle", "?Obstacle"), Field("cursor", "?string")]
    }

    package static var parameters: [Parameter<Options>] {
        [
            WatchList.parameter.within(\.watches),
            Parameter(
                "series", "?string", \.series,
                "The stream takes over from this user's other stream of that name, with its presses and scans"),
            Parameter(
                "number", "?int", \.number,
                "Of two streams in a series the higher stays. One above 0 waits up to 5 s for an earlier one"),
            Parameter("again", "?bool", \.isAgain, "It has been open before, and takes nothing over"),
        ]
    }

    package private(set) var options: Options

    package init(_ watches: [Watch], as turn: Turn? = nil) throws(Refusal) {
        try self.init(Options(watches: WatchList(checking: watches), series: turn?.series, number: turn?.number ?? 0))
    }

    package init(_ options: Options) throws(Refusal) {
        try Limit.label.check(options.series?.utf8.count ?? 0)
        self.options = options
    }

    /// The service has one outlet for all watches of a client, since that client keeps the ledgers.
    package var shapes: [StreamShape] {
        guard let watches = options.watches.read else { return [StreamShape(.events)] }
        return watches.enumerated().map { index, watch in
            var shape = watch.shape
            shape.watch = index
            return shape
        }
    }

    package func start(on host: any Host, feeding outlets: [Outlet]) throws(KeybusError) -> Ticket {
        try host.watchBindings(options, to: outlets)
    }

    package func onTheWire(isAgain: Bool) -> WatchBindings {
        var call = self
        call.options.isAgain = isAgain && options.series != nil
        return call
    }

    package func goingOn(after cursors: [Cursor?]) -> WatchBindings {
        var call = self
        call.options.watches = WatchList(
            zip(options.watches.read ?? [], cursors).map { watch, cursor in
                if case .lines(let lines) = watch { .lines(lines.goingOn(after: [cursor])) } else { watch }
            })
        return call
    }
}

extension Reply {
    /// True for the last word of a stream that another of its series has taken over from.
    package var isHandover: Bool {
        if case .obstacle(let obstacle) = item { obstacle.code == .replaced } else { false }
    }
}

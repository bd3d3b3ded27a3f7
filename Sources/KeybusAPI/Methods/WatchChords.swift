import KeybusCore

package struct WatchChords: StreamCall {
    package static var interface: Interface { .service }
    package static var name: String { "WatchChords" }
    package static var summary: String {
        "Streams the chords that fire. The first reply is empty, and says that it listens. A loss is an event."
    }
    package static var defaults: ChordRequest.Options { ChordRequest.Options() }
    package static var replies: [Field] { [Field("fired", "?Fired"), Field("event", "?Event")] }
    package static var busForms: [BusForm] { [.watch(name, inputs: ["chords": "as", "options": "a{sv}"])] }

    package static var parameters: [Parameter<ChordRequest.Options>] {
        [
            Parameter("chords", "[]string", \.chords, "What to wait for, such as ctrl+t or f13:up"),
            .devices(\.devices),
            .seconds("debounce", \.debounce, "Ignore a release that its key's down follows within this many seconds"),
            .notices(\.wantsNotices),
            Parameter(
                "inFront", "?bool", \.isOnlyInFront,
                "Unless it is false, no chord of a shared device fires while another user has the seat"),
        ]
    }

    package let request: ChordRequest

    package init(_ request: ChordRequest) { self.request = request }

    package init(_ options: ChordRequest.Options) throws(Refusal) {
        guard !options.chords.isEmpty else { throw .invalidParameter("chords", advice: "Give at least one chord.") }
        do { request = try ChordRequest(options, advises: false) } catch {
            throw error.refusal ?? .invalidParameter("chords", advice: error.description)
        }
    }

    package var options: ChordRequest.Options { request.options }
    package var shapes: [StreamShape] { [StreamShape(.chords(request), hasNotices: options.wantsNotices)] }

    package func start(on host: any Host, feeding outlets: [Outlet]) throws(KeybusError) -> Ticket {
        try host.watchChords(request, through: request.filter, to: outlets[0])
    }
}

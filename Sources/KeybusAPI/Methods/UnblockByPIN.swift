import KeybusCore

/// The service asks for the PIN itself. A client would hear of the chord too late to keep the first digit from the desktop.
package struct UnblockByPIN: StreamCall {
    package struct Options {
        package var chord: String = ""
        package var pin: TypedText = TypedText(capacity: 0)
        package var answerer: UInt32?

        package init() {}
    }

    package static var interface: Interface { .tools }
    package static var name: String { "UnblockByPIN" }
    package static var summary: String {
        "Streams one reply. From then on the chord asks for the PIN, which lifts the filter. It is for root."
    }
    package static var defaults: Options { Options() }
    package static var replies: [Field] { [] }
    package static var busForms: [BusForm] { [] }

    package static var parameters: [Parameter<Options>] {
        [
            Parameter("chord", "string", \.chord, "Such as ctrl+alt+k"),
            Parameter("text", "string", \.pin, "The PIN"),
            Parameter("answerer", "?int", \.answerer, "The id of a user who may answer the prompt too"),
        ]
    }

    package let options: Options
    package let request: ChordRequest

    package init(_ options: Options) throws(Refusal) {
        self.options = options
        do { request = try ChordRequest(ChordRequest.Options([options.chord]), advises: false) } catch {
            throw .invalidParameter("chord", advice: error.description)
        }
        guard !request.chords.contains(where: \.isWildcard) else {
            throw .invalidParameter("chord", advice: "Give one chord, such as ctrl+alt+k.")
        }
        guard PINLock.accepts(options.pin) else {
            throw .invalidParameter("text", advice: "Give 1 to \(PINLock.longestPIN) printable characters.")
        }
    }

    package var shapes: [StreamShape] { [StreamShape(.hold)] }

    package func start(on host: any Host, feeding outlets: [Outlet]) throws(KeybusError) -> Ticket {
        let ticket = try host.unblock(by: self)
        outlets[0].send(.ready(at: host.now))
        return ticket
    }
}

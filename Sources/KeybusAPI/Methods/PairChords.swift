import KeybusCore

/// Lets a client give the `:up`s that a dead service owes, with no grammar of chords of its own.
package struct PairChords: Query {
    package static var interface: Interface { .tools }
    package static var name: String { "PairChords" }
    package static var summary: String { "Says which :up among these chords follows each of them once it has fired." }
    package static var defaults: ChordRequest.Options { ChordRequest.Options() }
    package static var parameters: [Parameter<ChordRequest.Options>] {
        [Parameter("chords", "[]string", \.chords, "The chords of one watch")]
    }
    package static var replies: [Field] {
        [Field("ups", "[string]string", "By the chord as it was written. An :up has itself here")]
    }
    package static var answerField: String? { "ups" }
    package static var busForms: [BusForm] { [] }

    private let request: ChordRequest

    package init(_ options: ChordRequest.Options) throws(Refusal) { request = try WatchChords(options).request }

    package var options: ChordRequest.Options { request.options }

    package func answer(on host: any Host) -> [String: String] {
        let pairs = zip(options.chords, request.owedUps).compactMap { chord, up in
            up.map { (chord, options.chords[$0]) }
        }
        return Dictionary(pairs) { first, _ in first }
    }
}

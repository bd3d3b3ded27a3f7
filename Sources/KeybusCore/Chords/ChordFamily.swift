/// The chords of one request that have the same keys, and differ in their gestures.
struct ChordFamily {
    let base: Chord
    /// Each as it was written.
    private(set) var texts: [Chord.Gesture: (name: String, index: Int)] = [:]
    /// The long presses, shortest first.
    private(set) var holds: [(span: Microseconds, text: (name: String, index: Int))] = []

    static func families(of request: ChordRequest) -> [ChordFamily] {
        var (families, places) = ([ChordFamily](), [Chord: Int]())
        for (index, chord) in request.chords.enumerated() {
            let text = (request.options.chords[index], index)
            let place = places[chord.base] ?? families.count
            if place == families.count { families.append(ChordFamily(base: chord.base)) }
            places[chord.base] = place
            families[place].add(chord, text: text)
        }
        return families
    }

    /// Whether the plain chord must wait to see that the press is neither long nor the first of two.
    var isTimed: Bool { !holds.isEmpty || texts[.double] != nil }
    /// Whether letting go of a modifier ends a press. A long press of a plain chord needs only its key.
    var endsWithModifiers: Bool { base.isModifiersOnly || texts[.up] != nil }

    private mutating func add(_ chord: Chord, text: (name: String, index: Int)) {
        guard let span = chord.hold.map(Microseconds.init(clamping:)) else {
            return texts[chord.gesture] = texts[chord.gesture] ?? text
        }
        if !holds.contains(where: { $0.span == span }) {
            holds.insert((span, text), at: holds.count { $0.span < span })
        }
    }
}

/// The chords that have fired and are owed their `:up`, so that a reader can give those when the source can't.
package struct ChordLedger {
    /// For each text whose plain chord and `:up` are both asked for, the text of that `:up`.
    private var ups: [String: String] = [:]
    private var owed: [(up: String, device: UInt32, time: Microseconds)] = []

    package init(_ request: ChordRequest) {
        for family in ChordFamily.families(of: request) where family.texts[.down] != nil {
            for text in family.texts.values + family.holds.map(\.text) { ups[text] = family.texts[.up] }
        }
    }

    package mutating func note(_ fired: Fired) {
        guard let up = ups[fired.chord] else { return }
        owed.removeAll { $0.up == up && $0.device == fired.device }
        if fired.chord != up { owed.append((up, fired.device, fired.time)) }
    }

    package mutating func close() -> [Fired] {
        exchange(&owed, with: []).map { Fired(chord: $0.up, time: $0.time, device: $0.device, isSynthetic: true) }
    }
}

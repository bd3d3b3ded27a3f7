/// The chords of one request that have the same keys, and differ in their gestures. Each is known by its index in the request.
final class ChordFamily {
    typealias Timed = (span: Microseconds, index: Int)

    let base: Chord
    /// The long presses, shortest first.
    private(set) var holds: [Timed] = []
    /// The releases after a long press, shortest first.
    private(set) var holdUps: [Timed] = []
    /// The chords that fire at a pace.
    private(set) var pulses: [Timed] = []
    /// Whether the plain chord must wait to see that the press is neither long nor the first of two.
    private(set) var isTimed: Bool = false
    /// True where the down is all that matters, so that no press has to be followed.
    private(set) var needsOnlyDown: Bool = true
    /// Whether a key that the client may not see counts as another key.
    let countsHiddenKeys: Bool
    /// By the gesture's raw value, and -1 where the request lacks it. The second half is for `:initial`.
    private var indexes: InlineArray<24, Int16> = InlineArray(repeating: -1)

    /// In the order of their `place`, and within one place in the order of the request.
    static func families(of request: ChordRequest) -> [ChordFamily] {
        var (families, familyOfBase) = ([ChordFamily](), [Chord: ChordFamily]())
        for (index, chord) in request.chords.enumerated() where !chord.isWildcard {
            let known = familyOfBase[chord.base]
            let family = known ?? ChordFamily(base: chord.base)
            if known == nil {
                families.append(family)
                familyOfBase[family.base] = family
            }
            family.add(chord, at: index)
        }
        return families.sorted { $0.place < $1.place }
    }

    private init(base: Chord) {
        self.base = base
        countsHiddenKeys = base.isMadeOfModifiers
    }

    /// The code of the key that starts a press, or 0 for modifiers alone.
    var place: UInt16 { base.isModifiersOnly ? 0 : base.key.rawValue }

    /// The index of the chord that has this gesture and no time.
    func index(of gesture: Chord.Gesture.Kind, initially: Bool = false) -> Int? {
        let index = indexes[Self.slot(of: gesture, initially: initially)]
        return index < 0 ? nil : Int(index)
    }

    /// Whether letting go of a modifier ends a press. A long press of a plain chord needs only its key.
    var endsWithModifiers: Bool { base.isModifiersOnly || index(of: .up) != nil }

    private static func slot(of gesture: Chord.Gesture.Kind, initially: Bool) -> Int {
        Int(gesture.rawValue) + (initially ? 12 : 0)
    }

    /// Of two ways to write one chord, the first counts.
    private func add(_ chord: Chord, at index: Int) {
        func insert(_ duration: Duration, into list: inout [Timed]) {
            let span = Microseconds(clamping: duration)
            let position = list.partitionPoint { $0.span >= span }
            if position == list.count || list[position].span != span { list.insert((span, index), at: position) }
        }
        isTimed = isTimed || chord.isTimed
        needsOnlyDown = needsOnlyDown && chord.needsOnlyDown
        if let interval = chord.interval { insert(interval, into: &pulses) }
        if let hold = chord.hold {
            return chord.gesture == .up ? insert(hold, into: &holdUps) : insert(hold, into: &holds)
        }
        let slot = Self.slot(of: chord.gesture.kind, initially: chord.firesInitially)
        if indexes[slot] < 0 { indexes[slot] = Int16(index) }
    }
}

/// The chords of one request that have the same keys, and differ in their gestures. Each is known by its index in the request.
final class ChordFamily {
    typealias Timed = (span: Microseconds, index: Int)

    let base: Chord
    /// The long presses, shortest first.
    let holds: [Timed]
    /// The releases after a long press, shortest first.
    let holdUps: [Timed]
    /// The chords that fire at a pace.
    let pulses: [Timed]
    /// Whether the plain chord must wait to see that the press is neither long nor the first of two.
    let isTimed: Bool
    /// True where the down is all that matters, so that no press has to be followed.
    let needsOnlyDown: Bool
    /// Whether a key that the client may not see counts as another key.
    let countsHiddenKeys: Bool
    /// By the gesture's raw value, and -1 where the request lacks it. The second half is for `:initial`.
    private let indexes: InlineArray<24, Int>

    static func families(of request: ChordRequest) -> [ChordFamily] {
        let numbered = request.chords.enumerated().filter { !$0.element.isWildcard }
        return Dictionary(grouping: numbered, by: \.element.base).sorted { $0.value[0].offset < $1.value[0].offset }
            .map { ChordFamily(base: $0, members: $1.map { ($0.element, $0.offset) }) }
    }

    /// Of two ways to write one chord, the first counts.
    private init(base: Chord, members: [(chord: Chord, index: Int)]) {
        func timed(_ span: (Chord) -> Duration?) -> [Timed] {
            let all = members.compactMap { member in
                span(member.chord).map { (Microseconds(clamping: $0), member.index) }
            }
            return Dictionary(all) { first, _ in first }.sorted { $0.key < $1.key }.map { ($0.key, $0.value) }
        }
        self.base = base
        holds = timed { $0.gesture == .down ? $0.hold : nil }
        holdUps = timed { $0.gesture == .up ? $0.hold : nil }
        pulses = timed(\.interval)
        indexes = InlineArray { slot in
            let member = members.first {
                Int($0.chord.gesture.kind.rawValue) + ($0.chord.firesInitially ? 12 : 0) == slot && $0.chord.hold == nil
            }
            return member?.index ?? -1
        }
        isTimed = members.contains { $0.chord.hold != nil || $0.chord.gesture == .double }
        needsOnlyDown =
            !isTimed && !base.isModifiersOnly
            && members.allSatisfy { [.down, .immediateDown].contains($0.chord.gesture) }
        countsHiddenKeys = base.isMadeOfModifiers
    }

    /// The index of the chord that has this gesture and no time.
    func index(of gesture: Chord.Gesture.Kind, initially: Bool = false) -> Int? {
        let index = indexes[Int(gesture.rawValue) + (initially ? 12 : 0)]
        return index < 0 ? nil : index
    }

    /// Whether letting go of a modifier ends a press. A long press of a plain chord needs only its key.
    var endsWithModifiers: Bool { base.isModifiersOnly || index(of: .up) != nil }
}

/// Which keys of a request are debounced, and how.
package struct DebouncePlan {
    /// Each case does what the ones before it do.
    enum Care: UInt8 {
        /// The same press on a second node is ignored.
        case ignoresEcho
        /// A down right behind the key's release is ignored too. Nothing waits, so this is for a key whose release fires
        /// nothing.
        case ignoresDown
        /// The release waits, and goes together with a down that follows it.
        case holdsRelease
    }

    static var usualSpan: Microseconds { 15 * .millisecond }
    /// A knob sends a press of one of these for each step, as fast as a contact bounces.
    private static let knobKeys: KeySet = KeySet([
        .volumeUp, .volumeDown, .brightnessUp, .brightnessDown, .scrollUp, .scrollDown,
    ])

    let span: Microseconds
    /// True where the span was asked for. It then holds for every key, and between any two devices.
    let joinsAnyDevices: Bool
    /// In the order of the keys.
    private var cares: [(key: KeyCode, care: Care)] = []
    private var hasWildcard: Bool = false

    /// - Parameter passesKeys: True where the keys themselves are handed on. A span of 0 then leaves them all alone.
    package init(_ request: ChordRequest, passesKeys: Bool) {
        span = request.options.debounce ?? Self.usualSpan
        joinsAnyDevices = request.options.debounce != nil
        guard !passesKeys || span > 0 else { return }
        var (named, released, paced, timed) = (KeySet(), KeySet(), KeySet(), KeySet())
        for chord in request.chords where !chord.isWildcard {
            let keys = chord.isModifiersOnly ? Self.modifierKeys : KeySet(chord.heldKeys + [chord.key])
            named = named.union(keys)
            if passesKeys || !chord.needsOnlyDown || !chord.heldKeys.isEmpty { released = released.union(keys) }
            if chord.isTimed { timed = timed.union(keys) }
            if chord.repeats { paced[chord.key] = true }
        }
        hasWildcard = request.chords.contains(where: \.isWildcard)
        cares = named.map { key in
            let isKnob = (Self.knobKeys[key] || paced[key]) && !timed[key]
            return (key, care(isKnob: isKnob, needsRelease: released[key] || hasWildcard))
        }
    }

    /// Nil for a key that no chord names.
    subscript(key: KeyCode) -> Care? {
        let index = cares.partitionPoint { $0.key.rawValue >= key.rawValue }
        if index < cares.count, cares[index].key == key { return cares[index].care }
        return hasWildcard && key.rawValue != 0 ? care(isKnob: Self.knobKeys[key], needsRelease: true) : nil
    }

    private static let modifierKeys: KeySet = KeySet(KeyCode.all.filter(\.mayBeModifier))

    private func care(isKnob: Bool, needsRelease: Bool) -> Care {
        span == 0 || (isKnob && !joinsAnyDevices) ? .ignoresEcho : needsRelease ? .holdsRelease : .ignoresDown
    }
}

extension Chord {
    /// Whether its key's plain chord must wait, to see that the press is neither long nor the first of two.
    var isTimed: Bool { hold != nil || gesture == .double }
    var needsOnlyDown: Bool { !isTimed && !isModifiersOnly && (gesture == .down || gesture == .immediateDown) }
}

/// What a subscriber asks for. An empty list narrows nothing.
package struct EventFilter: Sendable {
    /// Keys that pass whatever is held with them.
    package var keys: [KeyCode] = []
    /// Chords that pass where they match. Their hold times are the client's work, and play no part here.
    package var chords: [Chord] = []
    package var kinds: [EventKind] = []
    package var devices: [String] = []
    /// For readers of lines: only devices whose typing the client may see, and `unseen` where it has missed some.
    package var isForLines: Bool = false
    /// For masking: a stream from the service then says which presses are typing.
    package var tellsTyping: Bool = false

    package init(devices: [String] = []) { self.devices = devices }

    package init(forLinesOf devices: [String]) { (self.devices, isForLines) = (devices, true) }

    /// Adds a KEY or a CHORD, as the command line and the bus spell them.
    package mutating func add(key text: String, advises: Bool = true) throws(KeybusError) {
        let chord = try Chord(filter: text, advises: advises)
        if chord.modifiers.isEmpty { keys.append(chord.key) } else { chords.append(chord) }
    }

    /// The keys and chords as `add(key:)` reads them. A chord with no modifier widens to its key.
    package var keyTexts: [String] {
        keys.map(\.shortName) + chords.map { Chord($0.key, modifiers: $0.modifiers).description }
    }

    package func validate() throws(Refusal) {
        try Limit.keys.check(keys.count + chords.count)
        try Limit.check(patterns: devices)
    }

    /// The keys that it names and that a plain member would never get.
    package func typingKeys(under classes: KeyClasses) -> KeySet {
        let presses = keys.map { ($0, false) } + chords.map { ($0.key, !$0.modifiers.isDisjoint(with: .shortcut)) }
        return KeySet(presses.filter { classes.classify($0, inShortcut: $1) == .typing }.map(\.0))
    }

    package func passes(down key: KeyCode, flags: Modifiers) -> Bool {
        (keys.isEmpty && chords.isEmpty) || keys.contains(key)
            || chords.contains { $0.matches(down: key, flags: flags) }
    }

    /// False for a subscriber that only follows the devices.
    package var wantsKeys: Bool { kinds.isEmpty || kinds.contains(where: \.isKey) }

    package func passes(_ kind: EventKind) -> Bool { kinds.isEmpty || !kind.isKey || kinds.contains(kind) }
}

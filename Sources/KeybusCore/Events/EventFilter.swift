/// What a subscriber asks for. An empty list narrows nothing.
package struct EventFilter: Sendable {
    /// Keys that pass whatever is held with them.
    package var keys: [KeyCode] = []
    /// Chords that pass where they match.
    package var chords: [Chord] = []
    package var kinds: [EventKind] = []
    package var devices: [String] { didSet { patterns = DeviceSpellings.Patterns(devices) } }
    private var patterns: DeviceSpellings.Patterns
    /// Adds every button, switch and dial. Without it only those pass that are named.
    package var wantsAllControls: Bool = false
    /// Adds the scan codes that come with no key.
    package var wantsScanCodes: Bool = false
    /// Selects only the devices whose typing the client may see.
    package var needsTyping: Bool = false
    /// Selects only the dedicated devices, or only the shared ones.
    package var dedication: Bool?
    /// Passes every key that the client may see. `keys` and `chords` then say only what the client must be able to see.
    package var passesOtherKeys: Bool = false
    /// Hides all keys and controls of the shared devices while another user has the seat.
    package var isOnlyInFront: Bool = false
    /// For the desktop, which must get the very password that a pause is held for.
    package var ignoresPause: Bool = false
    /// Keeps the stream open where it asks for keys that the client may not see. Those keys are withheld as always.
    package var toleratesRefusal: Bool = false

    package init(devices: [String] = []) {
        self.devices = devices
        patterns = DeviceSpellings.Patterns(devices)
    }

    package init(forTypingOf devices: [String]) {
        self.init(devices: devices)
        needsTyping = true
    }

    /// For a stage of the service's own.
    package static func typing(ofDedicated isDedicated: Bool) -> EventFilter {
        var filter = EventFilter(forTypingOf: [])
        filter.dedication = isDedicated
        filter.toleratesRefusal = true
        return filter
    }

    /// Adds a KEY or a CHORD, as the command line and the bus spell them.
    package mutating func add(key text: String, advises: Bool = true) throws(KeybusError) {
        let chord = try Chord(filter: text, advises: advises)
        if chord.modifiers.isEmpty { keys.append(chord.key) } else { chords.append(chord) }
    }

    /// The keys and chords as `add(key:)` reads them.
    package var keyTexts: [String] { keys.map(\.shortName) + chords.map(\.description) }

    package func validate() throws(Refusal) {
        try Limit.keys.check(keys.count + chords.count)
        try Limit.check(patterns: devices)
    }

    package var controls: KeySet {
        guard !wantsAllControls else { return .controls }
        var named = chords.contains(where: \.isWildcard) ? KeySet(keys).union(.buttons) : KeySet(keys)
        for chord in chords {
            named[chord.key] = true
            for key in chord.heldKeys { named[key] = true }
        }
        return named.intersection(.controls)
    }

    /// The keys that it names and that a plain member would never get.
    package func typingKeys(under classes: KeyClasses) -> KeySet {
        let presses = keys.map { ($0, false) } + chords.flatMap(\.presses)
        return KeySet(presses.filter { classes.classify($0, inShortcut: $1) == .typing }.map(\.0))
    }

    package func selects(_ device: DeviceInfo) -> Bool { devices.isEmpty || device.spellings.match(patterns) }

    package var narrowsKeys: Bool { !passesOtherKeys && !(keys.isEmpty && chords.isEmpty && kinds.isEmpty) }

    /// Whether this down passes the filter. For a control, the caller must also check `controls`.
    package func passes(down key: KeyCode, flags: Modifiers) -> Bool {
        (keys.isEmpty && chords.isEmpty) || keys.contains(key) || (wantsAllControls && key.isControl)
            || chords.contains { $0.matches(down: key, flags: flags) }
    }

    /// False for a subscriber that only follows the devices.
    package var wantsKeys: Bool { kinds.isEmpty || kinds.contains { !$0.isNotice } }

    package func passes(_ kind: EventKind) -> Bool { kinds.isEmpty || !kind.isKey || kinds.contains(kind) }
}

extension Chord: CustomStringConvertible {
    private static var fastestPace: Microseconds { 20 * .millisecond }

    /// Creates a chord from text such as `ctrl+alt+t`, `any+btn_side`, `ctrl+meta:cancel`, `power:2s:up` or `volumeup:every=0.1s`.
    ///
    /// - Throws: An error with the code `invalidArgument`, which suggests the nearest key name.
    public init(_ text: String) throws(KeybusError) { try self.init(text, advises: true) }

    package init(_ text: String, advises: Bool) throws(KeybusError) {
        guard text != "*" else {
            self = .wildcard
            return
        }
        try self.init(keysOf: text, advises: advises)
        let suffixes = text.utf8.split(separator: UInt8(ascii: ":"), omittingEmptySubsequences: false).dropFirst()
            .map { String(Substring($0)).lowercased() }
        guard !take(suffixes) else { return }
        let right =
            key.isSwitch
            ? ":on or :off, and either with :initial behind it"
            : key.isDial
                ? ":plus or :minus"
                : ":up, :double, :repeat, :down, :tap, :cancel, a time of up to 366 days to hold it as in :2s or :2s:up, or a pace of 0.02 s or more as in :every=0.1s"
        throw KeybusError(
            .invalidArgument, "'\(text)' has \(suffixes.isEmpty ? "no" : "a wrong") suffix. It takes \(right).")
    }

    /// Reads a chord for an event filter. That takes no gesture, since a filter judges one event at a time.
    package init(filter text: String, advises: Bool) throws(KeybusError) {
        if text.contains(":") || text == "*" {
            try self.init(text, advises: advises)
        } else {
            try self.init(keysOf: text, advises: advises)
        }
        guard hold != nil || gesture != .down || isModifiersOnly || !heldKeys.isEmpty || isWildcard else { return }
        let what =
            hold != nil
            ? "a long press"
            : gesture != .down || isWildcard ? "a gesture" : isModifiersOnly ? "modifiers alone" : "several keys"
        let advice = isModifiersOnly ? "Name a key, such as \(key.shortName), or use" : "Use"
        // Only the service reads a filter without looking for advice, and its callers have no command line.
        let watch = advises ? "'keybus wait'" : "WatchChords"
        throw KeybusError(.invalidArgument, "'\(text)' is \(what), which is no filter. \(advice) \(watch).")
    }

    /// Reads what is ahead of the first colon.
    package init(keysOf text: String, advises: Bool) throws(KeybusError) {
        // The service reads up to 1,024 chords between two keys, and bytes are many times quicker than characters.
        let names = text.utf8.prefix { $0 != UInt8(ascii: ":") }
            .split(separator: UInt8(ascii: "+"), omittingEmptySubsequences: false).map { String(Substring($0)) }
        var modifiers = Modifiers()
        var keys: [KeyCode] = []
        var allowsAny = false
        for (index, name) in names.enumerated() {
            let lower = name.lowercased()
            if lower == "any" {
                allowsAny = true
            } else if let prefix = Self.prefixes.first(where: { $0.names.contains(lower) }) {
                modifiers.insert(prefix.flag)
            } else if name == "*" {
                throw KeybusError(
                    .invalidArgument, "'\(text)' is wrong: * stands alone, for any chord. The key is called kpasterisk."
                )
            } else if index == names.count - 1 {
                keys.append(try KeyCode(parsing: name, advises: advises))
            } else if let key = KeyCode(name: name), key.eventType == 1 {
                keys.append(key)
            } else {
                throw KeybusError(
                    .invalidArgument,
                    "Unknown modifier '\(name)' in '\(text)'. Use ctrl, alt, shift, meta or any, or the name of a key or button."
                )
            }
        }
        guard !keys.isEmpty || !modifiers.isEmpty else {
            throw KeybusError(
                .invalidArgument, "'\(text)' has no key. Write any+f13 for F13 under any modifiers, or * for any chord."
            )
        }
        self = keys.last.map { Chord($0, modifiers: modifiers) } ?? Chord(modifiersOnly: modifiers)
        if keys.count > 1 { heldKeys = KeySet(keys).filter { $0 != keys.last } }
        allowsAnyModifiers = allowsAny
    }

    /// The chord in the form that ``init(_:)`` reads.
    public var description: String {
        guard !isWildcard else { return "*" }
        func seconds(_ span: Duration) -> String { Microseconds(clamping: span).secondsText + "s" }
        let names =
            (allowsAnyModifiers ? ["any"] : [])
            + Self.prefixes.filter { modifiers.contains($0.flag) }.map { $0.names[0] }
            + (isModifiersOnly ? [] : heldKeys + [key]).map(\.shortName)
        let suffixes = [
            hold.map(seconds),
            gesture == .down ? nil : gesture.description + (interval.map { "=" + seconds($0) } ?? ""),
            firesInitially ? "initial" : nil,
        ]
        return ([names.joined(separator: "+")] + suffixes.compactMap { $0 }).joined(separator: ":")
    }

    /// Says whether the suffixes are right for the chord's key.
    private mutating func take(_ suffixes: [String]) -> Bool {
        let isPressed = !key.isSwitch && !key.isDial
        guard let first = suffixes.first else { return isPressed }
        let rest = Array(suffixes.dropFirst())
        let named: [Gesture] =
            key.isSwitch
            ? [.on, .off] : key.isDial ? [.plus, .minus] : [.up, .double, .repeat, .immediateDown, .tap, .cancel]
        if let found = named.first(where: { $0.description == first }) {
            gesture = found
            firesInitially = key.isSwitch && rest == ["initial"]
            return rest.isEmpty || firesInitially
        }
        if first.hasPrefix("every="), let pace = Microseconds(text: first.dropFirst("every=".count)) {
            gesture = .every
            interval = .microseconds(pace)
            return isPressed && rest.isEmpty && pace >= Self.fastestPace
        }
        guard let time = Microseconds(text: first), time > 0 else { return false }
        hold = .microseconds(time)
        gesture = rest == ["up"] ? .up : .down
        return isPressed && (rest.isEmpty || gesture == .up)
    }
}

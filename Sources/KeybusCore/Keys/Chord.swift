/// A physical key pressed with exactly the given modifiers, and perhaps held for a while.
public struct Chord: Hashable, Sendable, CustomStringConvertible {
    /// The physical key.
    public let key: KeyCode
    /// Those of Ctrl, Alt, Shift and Meta that must be held. The others of the four must not be.
    public let modifiers: Modifiers
    /// For a long press, how long the key must be held.
    public let hold: Duration?

    /// Creates a chord. Flags other than Ctrl, Alt, Shift and Meta are ignored.
    public init(_ key: KeyCode, modifiers: Modifiers = [], hold: Duration? = nil) {
        self.key = key
        self.modifiers = modifiers.intersection(.chord)
        self.hold = hold
    }

    /// Creates a chord from text such as `ctrl+alt+t`, `F13` or `power:2s`.
    ///
    /// - Throws: An error with the code `invalidArgument`, which suggests the nearest key name.
    public init(_ text: String) throws(KeybusError) { try self.init(text, advises: true) }

    package init(_ text: String, advises: Bool) throws(KeybusError) {
        let halves = text.split(separator: ":", maxSplits: 1, omittingEmptySubsequences: false)
        let parts = halves[0].split(separator: "+", omittingEmptySubsequences: false)
        var modifiers: Modifiers = []
        for name in parts.dropLast() {
            guard let match = Self.prefixes.first(where: { $0.name == name.lowercased() }) else {
                throw KeybusError(
                    .invalidArgument, "Unknown modifier '\(name)' in '\(text)'. Use ctrl, alt, shift or meta.")
            }
            modifiers.insert(match.flag)
        }
        var hold: Duration?
        if halves.count == 2 {
            guard let time = Microseconds(text: halves[1]), time > 0 else {
                throw KeybusError(
                    .invalidArgument, "'\(halves[1])' in '\(text)' is no time to hold a key. Write it as in power:2s.")
            }
            hold = .microseconds(time)
        }
        self.init(
            try KeyCode(parsing: String(parts[parts.count - 1]), advises: advises), modifiers: modifiers, hold: hold)
    }

    /// A chord that one down can match.
    package init(filter text: String, advises: Bool) throws(KeybusError) {
        try self.init(text, advises: advises)
        guard hold == nil else {
            throw KeybusError(.invalidArgument, "'\(text)' is a long press, which is no filter. Use 'keybus wait'.")
        }
    }

    /// The chord in the form that ``init(_:)`` reads.
    public var description: String {
        let names = Self.prefixes.filter { modifiers.contains($0.flag) }.map(\.name) + [key.shortName]
        return names.joined(separator: "+") + (hold.map { ":\(Microseconds(clamping: $0).secondsText)s" } ?? "")
    }

    /// Whether this down is the chord. A modifier key's own flag doesn't count, so `leftctrl` is a chord.
    package func matches(down key: KeyCode, flags: Modifiers) -> Bool {
        key == self.key
            && (flags.releasing(key).intersection(.chord) == modifiers || flags.intersection(.chord) == modifiers)
    }

    /// The keys that make the modifiers in a plain layout.
    package var modifierKeys: [KeyCode] { Self.prefixes.filter { modifiers.contains($0.flag) }.map(\.key) }

    private static let prefixes: [(name: String, flag: Modifiers, key: KeyCode)] = [
        ("ctrl", .control, .leftControl), ("alt", .alt, .leftAlt), ("shift", .shift, .leftShift),
        ("meta", .meta, .leftMeta),
    ]
}

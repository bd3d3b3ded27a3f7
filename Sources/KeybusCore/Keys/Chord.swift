/// A key or a control, with exactly the given modifiers, and what must be done with it.
public struct Chord: Hashable, Sendable, CustomStringConvertible {
    /// What fires a chord. Later versions may add gestures.
    public struct Gesture: Hashable, Sendable, CustomStringConvertible {
        /// The suffix that spells it, such as `up`.
        public let description: String

        /// The key goes down, or with `hold` stays down.
        public static let down: Gesture = Gesture(description: "down")
        /// The chord went down, and one of its keys is released.
        public static let up: Gesture = Gesture(description: "up")
        /// The key goes down again within 300 ms of its release.
        public static let double: Gesture = Gesture(description: "double")
        /// The key goes down, or repeats.
        public static let `repeat`: Gesture = Gesture(description: "repeat")
        /// The switch turns on.
        public static let on: Gesture = Gesture(description: "on")
        /// The switch turns off.
        public static let off: Gesture = Gesture(description: "off")
        /// The dial turns a step up.
        public static let plus: Gesture = Gesture(description: "plus")
        /// The dial turns a step down.
        public static let minus: Gesture = Gesture(description: "minus")
    }

    /// The physical key. In a chord of modifiers alone, it is the left key of the last of them.
    public let key: KeyCode
    /// Those of Ctrl, Alt, Shift and Meta that must be held. The others of the four must not be.
    public let modifiers: Modifiers
    /// For a long press, how long the key must be held.
    public private(set) var hold: Duration?
    /// The physical keys that must be held too, in code order.
    public private(set) var heldKeys: [KeyCode] = []
    /// What fires it.
    public private(set) var gesture: Gesture = .down
    package private(set) var isModifiersOnly: Bool = false

    /// Creates a chord. Flags other than Ctrl, Alt, Shift and Meta are ignored.
    public init(_ key: KeyCode, modifiers: Modifiers = [], hold: Duration? = nil) {
        (self.key, self.modifiers, self.hold) = (key, modifiers.intersection(.chord), hold)
    }

    /// Creates a chord with a gesture, and perhaps with physical keys that must be held.
    public init(_ key: KeyCode, modifiers: Modifiers = [], holding heldKeys: [KeyCode] = [], gesture: Gesture) {
        self.init(key, modifiers: modifiers)
        (self.heldKeys, self.gesture) = (Array(KeySet(heldKeys)), gesture)
    }

    /// Creates a chord from text such as `ctrl+alt+t`, `ctrl+meta`, `btn_0+btn_1`, `f13:up` or `power:2s`.
    ///
    /// - Throws: An error with the code `invalidArgument`, which suggests the nearest key name.
    public init(_ text: String) throws(KeybusError) { try self.init(text, advises: true) }

    package init(_ text: String, advises: Bool) throws(KeybusError) {
        try self.init(keysOf: text, advises: advises)
        let suffix = text.split(separator: ":", maxSplits: 1, omittingEmptySubsequences: false).dropFirst().first
        let gestures: [Gesture] = key.isSwitch ? [.on, .off] : key.isDial ? [.plus, .minus] : [.up, .double, .repeat]
        let isPressed = !key.isSwitch && !key.isDial
        if let named = gestures.first(where: { $0.description == suffix?.lowercased() }) {
            gesture = named
        } else if isPressed, let time = suffix.flatMap({ Microseconds(text: $0) }), time > 0 {
            hold = .microseconds(time)
        } else if suffix != nil || !isPressed {
            let right =
                gestures.map { ":\($0)" }.joined(separator: isPressed ? ", " : " or ")
                + (isPressed ? " or a time to hold it, as in power:2s" : "")
            throw KeybusError(
                .invalidArgument, "'\(text)' has \(suffix == nil ? "no" : "a wrong") suffix. It takes \(right).")
        }
    }

    /// A chord that one event can match.
    package init(filter text: String, advises: Bool) throws(KeybusError) {
        if text.contains(":") {
            try self.init(text, advises: advises)
        } else {
            try self.init(keysOf: text, advises: advises)
        }
        guard self != Chord(key, modifiers: modifiers) else { return }
        let what =
            hold != nil
            ? "a long press" : gesture != .down ? "a gesture" : isModifiersOnly ? "modifiers alone" : "several keys"
        let advice = isModifiersOnly ? "Name a key, such as \(key.shortName), or use" : "Use"
        throw KeybusError(.invalidArgument, "'\(text)' is \(what), which is no filter. \(advice) 'keybus wait'.")
    }

    private init(keysOf text: String, advises: Bool) throws(KeybusError) {
        let names = text.prefix { $0 != ":" }.split(separator: "+", omittingEmptySubsequences: false).map(String.init)
        var (modifiers, keys) = (Modifiers(), [KeyCode]())
        for (index, name) in names.enumerated() {
            if let prefix = Self.prefixes.first(where: { $0.name == name.lowercased() }) {
                modifiers.insert(prefix.flag)
            } else if index == names.count - 1 {
                keys.append(try KeyCode(parsing: name, advises: advises))
            } else if let key = KeyCode(name: name), key.eventType == 1 {
                keys.append(key)
            } else {
                throw KeybusError(
                    .invalidArgument,
                    "Unknown modifier '\(name)' in '\(text)'. Use ctrl, alt, shift or meta, or the name of a key or button."
                )
            }
        }
        let lastModifier = Self.prefixes.last { modifiers.contains($0.flag) }?.key
        self.init(keys.last ?? lastModifier ?? .leftControl, modifiers: modifiers)
        (heldKeys, isModifiersOnly) = (KeySet(keys).filter { $0 != key }, keys.isEmpty)
    }

    /// The chord in the form that ``init(_:)`` reads.
    public var description: String {
        let names =
            Self.prefixes.filter { modifiers.contains($0.flag) }.map(\.name)
            + (isModifiersOnly ? [] : heldKeys + [key]).map(\.shortName)
        let suffix =
            hold.map { ":\(Microseconds(clamping: $0).secondsText)s" } ?? (gesture == .down ? "" : ":\(gesture)")
        return names.joined(separator: "+") + suffix
    }

    /// Whether this is the `:up` that follows whatever its keys have started.
    package var isPlainUp: Bool { gesture == .up && hold == nil }
    /// Whether an `:up` is owed once this has fired.
    package var startsSomething: Bool { gesture == .down || gesture == .double || gesture == .repeat }

    /// The same keys, with no gesture.
    package var base: Chord {
        var base = self
        (base.hold, base.gesture) = (nil, .down)
        return base
    }

    /// Whether the key and the modifiers are the chord's. The flags of its own keys don't count, so `leftctrl` is a chord.
    package func matches(down key: KeyCode, flags: Modifiers) -> Bool {
        guard !isModifiersOnly else { return key.mayBeModifier && flags.intersection(.chord) == modifiers }
        guard key == self.key else { return false }
        let others = heldKeys.reduce(flags.releasing(key)) { $0.releasing($1) }
        return others.intersection(.chord).isSubset(of: modifiers) && flags.isSuperset(of: modifiers)
    }

    /// Its keys, each with whether it is pressed as part of a shortcut.
    package var presses: [(KeyCode, Bool)] {
        let inShortcut = !modifiers.isDisjoint(with: .shortcut)
        let holdsShortcutKey = heldKeys.contains {
            [.leftControl, .rightControl, .leftAlt, .leftMeta, .rightMeta].contains($0)
        }
        return heldKeys.map { ($0, inShortcut) } + [(key, inShortcut || holdsShortcutKey)]
    }

    /// The keys that make the modifiers in a plain layout.
    package var modifierKeys: [KeyCode] { Self.prefixes.filter { modifiers.contains($0.flag) }.map(\.key) }

    private static let prefixes: [(name: String, flag: Modifiers, key: KeyCode)] = [
        ("ctrl", .control, .leftControl), ("alt", .alt, .leftAlt), ("shift", .shift, .leftShift),
        ("meta", .meta, .leftMeta),
    ]
}

extension KeyCode {
    /// A common layout option makes Caps Lock a Control.
    var mayBeModifier: Bool { !physicalFlag.subtracting(.fn).isEmpty || self == .capsLock }
}

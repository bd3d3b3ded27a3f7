/// A key or a control, with exactly the given modifiers, and what must be done with it.
public struct Chord: Hashable, Sendable {
    /// What fires a chord. Later versions may add gestures.
    public struct Gesture: Hashable, Sendable, CustomStringConvertible {
        package enum Kind: UInt8, CaseIterable, Sendable {
            case plain, up, double, `repeat`, down, tap, cancel, every, on, off, plus, minus
        }

        package let kind: Kind

        /// The plain chord: the key goes down, or with `hold` stays down. Beside a long press or a double of the same
        /// keys, it fires only once the press is known to be neither.
        public static let down: Gesture = Gesture(kind: .plain)
        /// `:down`. The key goes down, whatever else is bound to it.
        public static let immediateDown: Gesture = Gesture(kind: .down)
        /// The chord went down, and one of its keys is released. With `hold`, it was held that long.
        public static let up: Gesture = Gesture(kind: .up)
        /// The key goes down again within 300 ms of its release.
        public static let double: Gesture = Gesture(kind: .double)
        /// The key goes down, or repeats.
        public static let `repeat`: Gesture = Gesture(kind: .repeat)
        /// The key is released within 300 ms, and no other key went down meanwhile.
        public static let tap: Gesture = Gesture(kind: .tap)
        /// Another key goes down while the chord is held.
        public static let cancel: Gesture = Gesture(kind: .cancel)
        /// The key goes down, and from 0.4 s later each `interval` passes while it is held.
        public static let every: Gesture = Gesture(kind: .every)
        /// The switch turns on.
        public static let on: Gesture = Gesture(kind: .on)
        /// The switch turns off.
        public static let off: Gesture = Gesture(kind: .off)
        /// The dial turns a step up.
        public static let plus: Gesture = Gesture(kind: .plus)
        /// The dial turns a step down.
        public static let minus: Gesture = Gesture(kind: .minus)

        /// The suffix that spells it, such as `up`.
        public var description: String { Self.suffixes[Int(kind.rawValue)] }

        private static let suffixes: [String] = [
            "down", "up", "double", "repeat", "down", "tap", "cancel", "every", "on", "off", "plus", "minus",
        ]
    }

    /// `*`. It fires at the release of any chord that the process may see, and is given as that chord.
    public static let wildcard: Chord = Chord(KeyCode(rawValue: 0))

    /// The physical key. In a chord of modifiers alone, it is the left key of the last of them.
    public let key: KeyCode
    /// Those of Ctrl, Alt, Shift and Meta that must be held. The others of the four must not be, unless `allowsAnyModifiers`.
    public let modifiers: Modifiers
    /// For a long press, how long the key must be held.
    public internal(set) var hold: Duration?
    /// The physical keys that must be held too, in code order.
    public internal(set) var heldKeys: [KeyCode] = []
    /// What fires it.
    public internal(set) var gesture: Gesture = .down
    /// `any+`. Other modifiers than its own may be held too.
    public internal(set) var allowsAnyModifiers: Bool = false
    /// With the gesture `every`, the pace.
    public internal(set) var interval: Duration?
    /// `:initial`. A switch's chord also fires at the start, if the switch stands so.
    public internal(set) var firesInitially: Bool = false
    package internal(set) var isModifiersOnly: Bool = false

    /// Creates a chord. Flags other than Ctrl, Alt, Shift and Meta are ignored, and the pace of `every` is 0.1 s.
    public init(
        _ key: KeyCode, modifiers: Modifiers = [], holding heldKeys: [KeyCode] = [], hold: Duration? = nil,
        gesture: Gesture = .down
    ) {
        self.key = key
        self.modifiers = modifiers.intersection(.chord)
        self.hold = hold
        self.heldKeys = heldKeys.isEmpty ? [] : Array(KeySet(heldKeys))
        self.gesture = gesture
        interval = gesture == .every ? .milliseconds(100) : nil
    }

    package init(modifiersOnly modifiers: Modifiers) {
        self.init(Self.prefixes.last { modifiers.contains($0.flag) }?.key ?? .leftControl, modifiers: modifiers)
        isModifiersOnly = true
    }

    package var isWildcard: Bool { key.rawValue == 0 }
    /// Whether this is the `:up` that follows whatever its keys have started.
    package var isPlainUp: Bool { gesture == .up && hold == nil }
    /// Whether an `:up` is owed once this has fired.
    package var startsSomething: Bool {
        !isWildcard && [.plain, .down, .double, .repeat, .every].contains(gesture.kind)
    }
    /// Whether it fires again and again while its key is held.
    package var repeats: Bool { gesture == .repeat || gesture == .every }
    /// Whether each of its keys is a modifier, as in `ctrl+meta` and in `rightalt`.
    var isMadeOfModifiers: Bool { isModifiersOnly || (heldKeys + [key]).allSatisfy { !$0.physicalFlag.isEmpty } }

    /// The same keys, with the gesture `:down`.
    package var atOnce: Chord {
        var chord = base
        chord.gesture = .immediateDown
        return chord
    }

    /// The same keys, with the gesture `:up`.
    package var release: Chord {
        var chord = base
        chord.gesture = .up
        return chord
    }

    /// For a switch, its `:on` and its `:off` with `:initial`.
    package var switchStates: [Chord] {
        (key.isSwitch ? [Gesture.on, .off] : []).map { gesture in
            var chord = base
            chord.gesture = gesture
            chord.firesInitially = true
            return chord
        }
    }

    /// The same chord without `:initial`.
    package var onlyAtChange: Chord {
        var chord = self
        chord.firesInitially = false
        return chord
    }

    /// The same keys, with no gesture.
    package var base: Chord {
        var base = self
        base.hold = nil
        base.gesture = .down
        base.interval = nil
        base.firesInitially = false
        return base
    }

    /// Whether a down of this key with these flags is the chord. The flags that the chord's own keys set are left out,
    /// so that `leftctrl` alone can match.
    package func matches(down key: KeyCode, flags: Modifiers) -> Bool {
        guard isModifiersOnly ? key.mayBeModifier : key == self.key, flags.isSuperset(of: modifiers) else {
            return false
        }
        guard !allowsAnyModifiers, flags.intersection(.chord) != modifiers else { return true }
        return !isModifiersOnly
            && heldKeys.reduce(flags.releasing(key)) { $0.releasing($1) }.intersection(.chord).isSubset(of: modifiers)
    }

    /// Its keys, each with whether it is pressed as part of a shortcut.
    package var presses: [(KeyCode, Bool)] {
        let inShortcut = !modifiers.isDisjoint(with: .shortcut)
        let holdsShortcutKey = heldKeys.contains {
            [.leftControl, .rightControl, .leftAlt, .leftMeta, .rightMeta].contains($0)
        }
        return isWildcard ? [] : heldKeys.map { ($0, inShortcut) } + [(key, inShortcut || holdsShortcutKey)]
    }

    /// The keys that make the modifiers in a plain layout.
    package var modifierKeys: [KeyCode] { Self.prefixes.filter { modifiers.contains($0.flag) }.map(\.key) }

    /// The first name of each is the one that keybus writes.
    static let prefixes: [(names: [String], flag: Modifiers, key: KeyCode)] = [
        (["ctrl", "control"], .control, .leftControl), (["alt"], .alt, .leftAlt), (["shift"], .shift, .leftShift),
        (["meta", "super", "win"], .meta, .leftMeta),
    ]
}

extension KeyCode {
    /// A common layout option makes Caps Lock a Control.
    var mayBeModifier: Bool { !physicalFlag.subtracting(.fn).isEmpty || self == .capsLock }
}

/// What a press means in a line.
enum LineKey: Equatable {
    case text(KeyText)
    /// The index of an entry of the reader's map.
    case mapped(Int)
    case end
    case backspace
    case altDigit(UInt8)
    /// Alt with the keypad's plus, which begins a code of hex digits.
    case altPlus
    /// A dead key, whose character comes with the next key.
    case dead
    case stray(StrayKey)
    /// A modifier or a lock.
    case nothing

    /// Whether it adds to the line, now or with the keys that follow.
    var isCharacter: Bool {
        switch self {
        case .text, .mapped, .altDigit, .altPlus, .dead: true
        case .end, .backspace, .stray, .nothing: false
        }
    }
}

/// A key with no text, which a scanner would send only in place of a character or as its suffix.
struct StrayKey: Equatable {
    let key: KeyCode
    var flags: Modifiers = []
    /// True for a key that changes what a person's line says too, as an arrow does. A volume key doesn't.
    let standsInForCharacter: Bool

    var name: String { Chord(key, modifiers: flags).description }
}

extension LineRequest {
    func meaning(of press: Event) -> LineKey {
        let key = press.key
        if names(asEnd: press) { return .end }
        if press.flags.contains(.alt) {
            if let digit = key.keypadDigit { return .altDigit(digit) }
            if key == .keypadPlus { return .altPlus }
        }
        let mapped =
            map.firstIndex { $0.chord.matches(down: key, flags: press.flags) }
            ?? map.firstIndex { $0.chord == Chord(key) }
        if let mapped { return .mapped(mapped) }
        if key.isEnter { return meaningOfEnter }
        if key.standsInForCharacter { return .stray(StrayKey(key: key, standsInForCharacter: true)) }
        if press.isDead || press.thirdLevel == Event.deadThirdLevel { return .dead }
        if press.thirdLevel != 0 { return .text(KeyText(scalar: press.thirdLevel)) }
        // No scanner sends a control character with Alt, so this is a third level that our layout lacks.
        if press.flags.contains(.control), press.flags.contains(.alt), key.isCharacterKey {
            return .stray(StrayKey(key: key, flags: press.flags, standsInForCharacter: true))
        }
        var scalar: Unicode.Scalar? =
            key == .tab ? "\t" : key == .backspace ? "\u{8}" : key.keypadCharacter(typing: press.text)
        let first = scalar?.value ?? press.text.firstScalar
        if press.flags.contains(.control), first == 0 || KeyText.isPrintable(first) {
            scalar = key.controlCharacterInUS(isShifted: press.flags.contains(.shift)) ?? scalar
        }
        guard scalar != "\0" else { return .stray(StrayKey(key: key, flags: press.flags, standsInForCharacter: true)) }
        if let scalar = scalar ?? press.text.onlyScalar { return meaning(of: scalar) }
        guard press.text.isEmpty else { return .text(press.text) }
        return key.isModifierOrLock || !press.ownModifiers.isEmpty
            ? .nothing : .stray(StrayKey(key: key, standsInForCharacter: false))
    }

    /// What a character means that was spelt as an Alt code or with Ctrl.
    func meaning(of scalar: Unicode.Scalar) -> LineKey {
        isEnd(scalar) ? .end : scalar == "\u{8}" ? .backspace : .text(KeyText(scalar: scalar.value))
    }
}

extension Event {
    /// The digit on the key, if this is an unshifted key of the digit row.
    var digitOfDigitRow: UInt8? {
        guard (2...11).contains(key.rawValue), flags.isDisjoint(with: Modifiers.chord.union(.altGr)) else { return nil }
        return UInt8(key.rawValue - 1) % 10
    }

    /// The value of this key in an Alt code of hex digits. The digit row counts by its place, since Alt is no Shift.
    var hexDigit: UInt8? {
        if (2...11).contains(key.rawValue) { return UInt8(key.rawValue - 1) % 10 }
        let letter = text.firstScalar | 0x20
        return key.keypadDigit ?? ((0x61...0x66).contains(letter) ? UInt8(letter - 0x61 + 10) : nil)
    }

    /// Whether this press is a shortcut, and so no character of anyone's typing. Alt codes and AltGr spell characters.
    package var isShortcut: Bool { !flags.isDisjoint(with: .shortcut) && thirdLevel == 0 && key.keypadDigit == nil }
}

extension KeyCode {
    /// The F keys, the arrows, Esc, Insert, Delete, Home, End and the Page keys.
    fileprivate var standsInForCharacter: Bool {
        switch rawValue {
        case 1, 59...68, 87, 88, 102...111, 183...194: true
        default: false
        }
    }

    var isModifierOrLock: Bool { !physicalFlag.isEmpty || self == .capsLock || self == .numLock || self == .scrollLock }

    /// What a number pad's key types, whatever Num Lock says. Scanners never turn that on.
    package func keypadCharacter(typing text: KeyText) -> Unicode.Scalar? {
        if let character = character(in: "0123456789*#ABCD", from: 0x200) { return Unicode.Scalar(character) }
        if self == .keypadDot { return text.firstScalar == 0x2C ? "," : "." }
        return keypadDigit.map { Unicode.Scalar(0x30 + $0) }
    }

    /// Scanners send control characters by the keys of the `us` layout, whichever they are set to.
    func controlCharacterInUS(isShifted: Bool) -> Unicode.Scalar? {
        let letter =
            character(in: "QWERTYUIOP[]", from: 16) ?? character(in: "ASDFGHJKL", from: 30)
            ?? character(in: "\\ZXCVBNM", from: 43)
        let sign =
            isShifted
            ? character(in: "@", from: 3) ?? character(in: "^", from: 7) ?? character(in: "_", from: 12)
            : character(in: "@[\\]^_", from: 3) ?? character(in: "_", from: 53)
        return (letter ?? sign).map { Unicode.Scalar($0 & 0x1F) }
    }

    /// This key's character in a row of keys whose codes follow each other.
    private func character(in row: StaticString, from first: UInt16) -> UInt8? {
        rawValue >= first && rawValue - first < row.utf8CodeUnitCount ? row.utf8Start[Int(rawValue - first)] : nil
    }
}

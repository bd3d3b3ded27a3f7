/// What a press means in a line.
enum LineKey: Equatable {
    case text(KeyText)
    /// The index of an entry of the reader's map.
    case mapped(Int)
    case end
    case backspace
    case altDigit(UInt8)
    /// A dead key, whose character comes with the next key.
    case dead
    /// A key with no text that a scanner would send only in place of a character.
    case stray(KeyCode, Modifiers)
    case nothing
}

extension LineRequest {
    func meaning(of press: Event) -> LineKey {
        let key = press.key
        // The two Enter keys are one.
        func isEnd(_ end: Chord) -> Bool {
            end.matches(down: key.isEnter && end.key.isEnter ? end.key : key, flags: press.flags)
        }
        if ends?.contains(where: isEnd) == true { return .end }
        if let digit = key.keypadDigit, press.flags.contains(.alt) { return .altDigit(digit) }
        let mapped =
            map.firstIndex { $0.chord.matches(down: key, flags: press.flags) }
            ?? map.firstIndex { $0.chord == Chord(key) }
        if let mapped { return .mapped(mapped) }
        if key.isEnter { return ends == nil ? .end : .text(KeyText(scalar: 0x0A)) }
        if key.standsInForCharacter { return .stray(key, []) }
        if press.isDead { return .dead }
        var scalar: Unicode.Scalar? =
            key == .tab ? "\t" : key == .backspace ? "\u{8}" : key.keypadCharacter(typing: press.text)
        let first = scalar?.value ?? press.text.firstScalar
        if press.flags.contains(.control), first == 0 || KeyText.isPrintable(first) {
            scalar = key.controlCharacterInUS(isShifted: press.flags.contains(.shift)) ?? scalar
        }
        guard scalar != "\0" else { return .stray(key, press.flags) }
        if let scalar = scalar ?? press.text.onlyScalar { return meaning(of: scalar) }
        return press.text.isEmpty ? .nothing : .text(press.text)
    }

    /// What a character that was spelt as an Alt code means. A scanner in Alt-code mode spells its Enter that way too.
    func meaning(of scalar: Unicode.Scalar) -> LineKey {
        func spells(_ end: Chord) -> Bool {
            guard end.modifiers != .control else { return end.key.controlCharacterInUS(isShifted: false) == scalar }
            return end.modifiers.isEmpty && ((end.key == .tab && scalar == "\t") || (end.key.isEnter && scalar == "\r"))
        }
        if ends?.contains(where: spells) ?? (scalar == "\r" || scalar == "\n") { return .end }
        return scalar == "\u{8}" ? .backspace : .text(KeyText(scalar: scalar.value))
    }

    /// Whether the last of the missed keys ended a line. Nil if that is not known.
    func hasLineEnded(in unseen: Unseen) -> Bool? {
        guard let press = unseen.lastPress else { return nil }
        if unseen.cause == .overflow || unseen.cause == .opening { return isEnd(press.key) }
        switch (meaning(of: press), unseen.cause) {
        case (.altDigit, _): return nil
        // Some scanners send a suffix of Enter and Down.
        case (.stray, .joining(isPastEnter: true, _)): return isEnd(.enter) == true
        case (let meaning, _): return meaning == .end
        }
    }

    /// Whether a key ended a line, where nothing else is known of its press. Nil if that depends on the modifiers.
    private func isEnd(_ key: KeyCode) -> Bool? {
        if meaning(of: Event(.down, time: 0, key: key)) == .end { return true }
        let withControl = meaning(of: Event(.down, time: 0, key: key, flags: .control))
        return withControl == .end || key.keypadDigit != nil || ends?.contains { $0.key == key } == true ? nil : false
    }
}

extension KeyCode {
    /// The F keys, the arrows, Esc, Insert, Delete, Home, End and the Page keys.
    var standsInForCharacter: Bool {
        switch rawValue {
        case 1, 59...68, 87, 88, 102...111, 183...194: true
        default: false
        }
    }

    /// What a number pad's key types, whatever Num Lock says. Scanners never turn that on.
    package func keypadCharacter(typing text: KeyText) -> Unicode.Scalar? {
        if let character = character(in: "0123456789*#ABCD", from: 0x200) { return Unicode.Scalar(character) }
        if self == .keypadDot { return text.firstScalar == 0x2C ? "," : "." }
        return keypadDigit.map { Unicode.Scalar(0x30 + $0) }
    }

    /// Scanners send control characters by the keys of the `us` layout, whichever they are set to.
    fileprivate func controlCharacterInUS(isShifted: Bool) -> Unicode.Scalar? {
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

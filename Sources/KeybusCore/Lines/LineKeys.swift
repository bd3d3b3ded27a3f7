/// What a press means in a line.
enum LineKey: Equatable {
    case text(String)
    case end
    case backspace
    case altDigit(UInt8)
    /// A dead key, whose character comes with the next key.
    case dead
    /// A key with no text that a scanner would send only in place of a character. It has the name that would map it.
    case stray(String)
    case nothing
}

extension LineRequest {
    func meaning(of press: Event) -> LineKey {
        let key = press.key
        if ends?.contains(where: { $0.matches(down: key.isEnter && $0.key.isEnter ? $0.key : key, flags: press.flags) })
            == true
        {
            return .end
        }
        if let digit = key.keypadDigit, press.flags.contains(.alt) { return .altDigit(digit) }
        let mapped =
            map.first { $0.chord.matches(down: key, flags: press.flags) } ?? map.first { $0.chord == Chord(key) }
        if let mapped { return .text(mapped.text) }
        if key.isEnter { return ends == nil ? .end : .text("\n") }
        if key.standsInForCharacter { return .stray(key.shortName) }
        if press.isDead { return .dead }
        var scalars =
            key.keypadCharacter(typing: press.text).map { [$0] } ?? Array(press.text.description.unicodeScalars)
        if key == .tab { scalars = ["\t"] }
        if key == .backspace { scalars = ["\u{8}"] }
        if press.flags.contains(.control), scalars.first.map({ KeyText.isPrintable($0.value) }) != false,
            let control = key.controlCharacterInUS(isShifted: press.flags.contains(.shift))
        {
            scalars = [control]
        }
        guard scalars.first != "\0" else { return .stray(Chord(key, modifiers: press.flags).description) }
        return scalars.count == 1
            ? meaning(of: scalars[0]) : scalars.isEmpty ? .nothing : .text(String(String.UnicodeScalarView(scalars)))
    }

    /// A scanner in Alt-code mode spells its suffix too.
    func meaning(of scalar: Unicode.Scalar) -> LineKey {
        let isEnd =
            ends?.contains { end in
                end.modifiers == .control
                    ? end.key.controlCharacterInUS(isShifted: false) == scalar
                    : end.modifiers.isEmpty
                        && ((end.key == .tab && scalar == "\t") || (end.key.isEnter && scalar == "\r"))
            } ?? (scalar == "\r" || scalar == "\n")
        return isEnd ? .end : scalar == "\u{8}" ? .backspace : .text(String(scalar))
    }

    /// Whether a key ended a line, where nothing else is known of its press. Nil if that depends on the rest.
    func isEnd(_ key: KeyCode) -> Bool? {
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
        if (0x200...0x20F).contains(rawValue) { return Array("0123456789*#ABCD".unicodeScalars)[Int(rawValue) - 0x200] }
        if self == .keypadDot { return text.firstScalar == 0x2C ? "," : "." }
        return keypadDigit.map { Unicode.Scalar(0x30 + $0) }
    }

    /// Scanners send control characters by the keys of the `us` layout, whichever they are set to.
    fileprivate func controlCharacterInUS(isShifted: Bool) -> Unicode.Scalar? {
        let rows: [(first: UInt16, keys: String)] = [
            (3, isShifted ? "@" : "@[\\]^_"), (16, "QWERTYUIOP[]"), (30, "ASDFGHJKL"), (43, "\\ZXCVBNM"),
            (isShifted ? 7 : 53, isShifted ? "^" : "_"), (12, isShifted ? "_" : ""),
        ]
        let row = rows.first { rawValue >= $0.first && Int(rawValue - $0.first) < $0.keys.utf8.count }
        return row.map { Unicode.Scalar(Array($0.keys.utf8)[Int(rawValue - $0.first)] & 0x1F) }
    }
}

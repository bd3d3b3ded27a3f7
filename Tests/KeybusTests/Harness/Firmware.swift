import KeybusCore

/// The ways in which model scanners spell a code.
enum Firmware: CaseIterable {
    case shift, crLF, altCodes, hexCodes, keysOverlap, capsOffAheadOfEnter, capsOffBehindEnter

    var usesCapsLock: Bool { self == .capsOffAheadOfEnter || self == .capsOffBehindEnter }

    /// The reports of each character, and then those of the suffix.
    func strokes(of code: String) -> [[String]] {
        func tap(_ key: some StringProtocol) -> [String] { ["+" + key, "-" + key] }
        var isOn = false
        let characters = code.map { character -> [String] in
            let (key, number) = (character.lowercased(), character.asciiValue ?? 0)
            switch self {
            case .altCodes:
                return ["+alt"] + String(number).padded(to: 3, before: "0").flatMap { tap("kp\($0)") } + ["-alt"]
            case .hexCodes: return ["+alt"] + tap("kpplus") + number.hex(4).flatMap { tap(String($0)) } + ["-alt"]
            case .capsOffAheadOfEnter, .capsOffBehindEnter:
                let toggles = character.isLetter && character.isUppercase != isOn
                if toggles { isOn.toggle() }
                return (toggles ? tap("capslock") : []) + tap(key)
            case .keysOverlap where character.isUppercase: return ["+shift", "+" + key, "-shift", "-" + key]
            default: return character.isUppercase ? ["+shift"] + tap(key) + ["-shift"] : tap(key)
            }
        }
        let off = isOn ? tap("capslock") : []
        let lineFeed = self == .crLF ? ["+ctrl"] + tap("j") + ["-ctrl"] : []
        return characters + [self == .capsOffAheadOfEnter ? off + tap("enter") : tap("enter") + lineFeed + off]
    }
}

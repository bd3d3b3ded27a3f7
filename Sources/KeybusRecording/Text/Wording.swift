/// Tells what people write from what tools print.
extension Scanner {
    /// The words ahead of a comment.
    private var words: [Slice<UnsafeBufferPointer<UInt8>>] {
        bytes.split { $0 == 0x20 || $0 == 0x09 }.prefix { !$0.elementsEqual("#".utf8) }
    }

    /// The number of words that are made of letters, and that no event has.
    var plainWords: Int {
        words.count { word in
            let letters = word.filter { !".,:;!?'\"`*()".utf8.contains($0) }
            return !letters.isEmpty && letters.allSatisfy(Self.isLetter)
                && !["E", "Event", "time", "type", "code", "value"].contains { $0.utf8.elementsEqual(letters) }
        }
    }

    /// Some scripts have no spaces between their words.
    var isSentence: Bool { plainWords >= 3 || bytes.count { $0 >= 0xC0 } >= 3 && !contains("\u{FFFD}") }
    var isProse: Bool { isSentence || plainWords > 0 && (bytes.contains(0x20) || ends(inOneOf: ":.,!?")) }

    /// Whether a sentence goes on here, behind an event. A remark in a paste starts with a mark, as `<-- here` does.
    var isAtWords: Bool {
        if isAt(oneOf: ".,;:!?") { return !starts(with: "...") }
        var rest = self
        if starts(with: "("), let behind = after(")") { rest = behind }
        while rest.isAt(oneOf: "\"'`*) ") { rest.advance() }
        return Self.isLetter(rest.next) && (rest.count >= 2 && Self.isLetter(rest.bytes[1]) || rest.isSentence)
            && !rest.isStartOfTag && !rest.starts(with: "←")
    }

    /// Whether it has a time of day, such as `12:00:01`.
    var hasClock: Bool {
        after(":").map { $0.count >= 5 && $0.isAtDigit && $0.bytes[2] == 0x3A && $0.bytes[3] &- 0x30 < 10 } ?? false
    }

    /// Whether this stands for lines that were left out, as `...` and `[snip]` do.
    var isOmissionMark: Bool {
        let hasDots = contains("...") || contains("…")
        guard count >= 8 || !hasDots else { return true }
        guard isAt(oneOf: "[<(.-*…"), ends(inOneOf: "]>).-*…") else { return false }
        return ["snip", "omit", "skip", "trunc", "cut", "lines", "events"].contains { contains($0) }
            || ["SNIP", "Snip"].contains { contains($0) } || (hasDots && plainWords == 0 && !contains(","))
    }

    /// Whether this is all that is left of a line of events, when it is cut or wrapped within its first word.
    var isStartOfTag: Bool { !isAtEnd && ["Event", "- evdev"].contains { $0.utf8.starts(with: bytes) } }

    /// Skips the blanks behind an event's value. False if what follows is more of a damaged value, and no addition.
    mutating func skipToRemark() -> Bool {
        let isApart = skipBlanks()
        return isAtEnd || next == 0x23 || isAtRemark(isApart: isApart)
    }

    private func isAtRemark(isApart: Bool) -> Bool {
        isAt(oneOf: "`<^*\"')") || starts(with: "[/") || (isApart && (isAtWords || isAt(oneOf: "([/←")))
            || (isAt(oneOf: ".,;:!?") && (count == 1 || bytes[1] == 0x20))
    }

    /// Whether this is what damage has left of an event, in any format.
    var looksLikeEvent: Bool {
        if bytes.contains(0) { return true }
        guard !isSentence else { return false }
        if ["), value", "(EV_", "), code", "nt: time", "# EV_KEY"].contains(where: contains) { return true }
        if starts(with: "value "), plainWords == 0 { return true }
        // The output of /proc and udevadm, and dumps of HID descriptors, are full of numbers too, and must not count.
        guard !contains("="), !contains("0x") else { return false }
        let numbers = words.filter { word in word.contains { $0 &- 0x30 < 10 } }
        let hasTime = numbers.contains { $0.count >= 8 && $0.suffix(7).first == 0x2E && $0.last != 0x5D }
        let hasCommas = numbers.count > 0 && bytes.count { $0 == 0x2C } >= (contains("[") || contains("]") ? 2 : 4)
        return words.count <= 7 && (hasTime || hasCommas || numbers.count { $0.count == 4 } >= 3)
    }

    private static func isLetter(_ byte: UInt8) -> Bool { (byte | 0x20) &- 0x61 < 26 || byte >= 0x80 }
}

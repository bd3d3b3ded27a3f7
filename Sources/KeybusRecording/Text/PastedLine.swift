import KeybusCore

/// A line without what terminals, logs, mailers and web pages put around it. This is the one cleaning stage.
struct PastedLine {
    let number: Int
    private(set) var text: Scanner
    /// The width of the indentation and of the `>` marks.
    private(set) var depth: Int = 0
    /// Whether a terminal showed `^C` in it.
    let isInterrupted: Bool
    /// False if its end may be missing.
    let isWhole: Bool

    /// - Parameter storage: Holds the text until the next line is cleaned.
    init(_ raw: Scanner, number: Int, isTerminated: Bool, storage: ByteBuffer) {
        self.number = number
        text = raw.contains("\u{A0}") || raw.contains(ByteOrderMark.utf8) ? Self.withPlainBlanks(raw, in: storage) : raw
        text.trimEnd()
        text = text.behindLogPrefix ?? text
        let endsInInterrupt = text.endsInInterrupt
        if endsInInterrupt { text = text.take(text.count - 2) }
        var interrupts = endsInInterrupt
        while text.next == 0x20 || text.next == 0x09 || text.next == 0x3E || text.starts(with: "^C") {
            if text.skip("^C") {
                interrupts = true
            } else {
                depth += text.take(1).next == 0x09 ? 8 : 1
            }
        }
        text.trimEnd()
        isInterrupted = interrupts
        isWhole = isTerminated && !endsInInterrupt
    }

    var isComment: Bool { text.next == 0x23 }
    var isEllipsis: Bool { !isComment && text.isOmissionMark }
    var isFence: Bool { ["```", "~~~", "[code]", "[/code]"].contains(where: text.starts(with:)) }

    /// A rule, or what is left of `---------- +8ms` where a mailer wraps that comment.
    var isFiller: Bool {
        var rest = text
        while rest.isAt(oneOf: "-= ") { rest.advance() }
        return rest.isAtEnd || (rest.skip("+") && rest.number(radix: 10) != nil && rest.equals("ms"))
    }

    /// Web pages turn spaces into no-break spaces.
    private static func withPlainBlanks(_ raw: Scanner, in storage: ByteBuffer) -> Scanner {
        var rest = raw
        storage.removeAll()
        while !rest.isAtEnd {
            if !rest.skip(ByteOrderMark.utf8) { storage.append(rest.skip("\u{A0}") ? 0x20 : rest.take(1).next) }
        }
        return Scanner(storage.bytes)
    }
}

extension Scanner {
    /// What follows the journal's `Mar 01 12:00:01 host tag: ` or a container's `name | `.
    fileprivate var behindLogPrefix: Scanner? {
        var rest = self
        var first = rest.takeWord()
        guard !first.isAtEnd, !first.isAt(oneOf: "#>|") else { return nil }
        if rest.next != 0x7C {
            if first.count == 3, rest.isAtDigit, rest.takeWord().count <= 2 { first = rest.takeWord() }
            guard first.isAtDigit, first.hasClock, !rest.takeWord().contains(":") else { return nil }
        }
        let start = rest.position
        let tag = rest.takeWord()
        guard tag.equals("|") || (tag.ends(inOneOf: ":") && !tag.equals("E:") && !tag.equals("Event:")) else {
            return nil
        }
        // What follows the one space is the line's own indentation.
        rest.position = start + tag.count
        rest.advance()
        return rest
    }

    /// Splits off all up to the next space, and skips the blanks there.
    private mutating func takeWord() -> Scanner {
        defer { skipBlanks() }
        return take(bytes.firstIndex(of: 0x20) ?? count)
    }
}

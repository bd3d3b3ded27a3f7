/// A line cut up at the tags of events. A terminal echoes typing ahead of them, and a web page runs them together.
struct TaggedLine {
    struct Piece {
        /// All from this tag to the next.
        let text: Scanner
        let parsed: EventLine
        /// What follows the event.
        let trail: Scanner

        init(_ text: Scanner, format: TextFormat) {
            var rest = text
            rest.skip(format.tag)
            rest.trimEnd()
            self.text = text
            parsed = format.parse(&rest)
            trail = rest
        }
    }

    let format: TextFormat
    /// What stands ahead of the first tag.
    let lead: Scanner
    private(set) var pieces: [Piece] = []

    init?(_ line: Scanner) {
        let starts = TextFormat.allCases.compactMap { format in Self.find(format, in: line).map { (format, $0) } }
        guard let (format, start) = starts.min(by: { $0.1 < $1.1 }) else { return nil }
        var rest = line
        self.format = format
        lead = rest.take(start)
        while !rest.isAtEnd {
            var ahead = rest
            ahead.advance()
            pieces.append(Piece(rest.take(1 + (Self.find(format, in: ahead) ?? ahead.count)), format: format))
        }
    }

    var hasEvent: Bool { pieces.contains(where: \.parsed.isEvent) }
    var isEnclosed: Bool { lead.ends(inOneOf: "\"'`*(>") && pieces.last?.trail.isAt(oneOf: "\"'`*)<") == true }
    var hasWordsBehind: Bool { pieces.contains { $0.parsed.isEvent ? $0.trail.isAtWords : $0.text.isSentence } }

    /// Whether a sentence may go on in what looks like the event's comment.
    var hasSentenceInRemark: Bool { pieces.last?.trail.after(" ")?.isSentence == true }
    /// Whether the remains of an event stand ahead of the first tag. A log's prefix has a time too, but ends in a colon
    /// and a space.
    var hasRemainsAhead: Bool { lead.looksLikeEvent && !(lead.contains(":") && lead.ends(inOneOf: " ")) }

    /// Whether the lead is someone's words. A terminal's echo touches the tag, and a log's prefix has numbers.
    var hasWordsAhead: Bool {
        // No sentence quotes more than the two frames of a keystroke.
        if lead.isAtEnd || pieces.count > 6 || lead.contains(Scanner.evtestBanner) { return false }
        let isApart = lead.ends(inOneOf: " \t") || (lead.plainWords > 0 && lead.ends(inOneOf: ":\"'`*(>"))
        if lead.isSentence { return isApart || (lead.bytes.last ?? 0) >= 0x80 }
        // libinput's events keep their indentation behind an echo.
        let isIndented = format == .libinput && lead.bytes.suffix(4).elementsEqual("    ".utf8)
        let digits = lead.bytes.count { $0 &- 0x30 < 10 }
        let isStamp =
            digits >= (lead.isAtDigit && !lead.contains(". ") ? 1 : 5)
            && (lead.plainWords == 0 || lead.hasClock || lead.starts(with: "["))
        return isApart && !isIndented && !isStamp
    }

    private static func find(_ format: TextFormat, in text: Scanner) -> Int? {
        var rest = text
        while let behind = rest.after(format.tag) {
            if format.claims(behind) { return text.count - behind.count - format.tag.utf8CodeUnitCount }
            rest = behind
        }
        return nil
    }
}

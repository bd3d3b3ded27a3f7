import KeybusCore

extension EventLine {
    /// Reads what follows evtest's `Event:`. The names in brackets vary by version, so only numbers count.
    init(evtest line: inout Scanner) {
        let parsed = Self.readEvtest(&line)
        self = parsed ?? (line.isAtEnd ? .incomplete : .expected("Event: time T, type N (…), code N (…), value N"))
    }

    /// On failure the scanner is at the end if the line was only cut short.
    private static func readEvtest(_ line: inout Scanner) -> EventLine? {
        line.skipBlanks()
        var time: Microseconds?
        if !line.starts(with: "ty") {
            guard line.skipWord("time") else { return nil }
            time = line.timestamp()
            // People blank times out, as `...` or `17xxx`.
            while line.isAtDigit || line.next >= 0x80 || line.isAt(oneOf: " .xX*#?_[]") {
                time = nil
                line.advance()
            }
            guard line.skipWord(",") else { return nil }
        }
        guard line.next == 0x74 else { return readMarker(&line, time: time) }
        guard let type = line.field("type"), let code = line.field("code"), line.skipWord("value"),
            // MSC_RAW and MSC_SCAN are printed in bare hex.
            let value = line.signedNumber(radix: type == 4 && (code == 3 || code == 4) ? 16 : 10),
            line.skipBlanks() || line.skipToRemark()
        else { return nil }
        return EventLine(time: time, type: type, code: code, value: value)
    }

    /// Reads such as `-------------- SYN_REPORT ------------`.
    private static func readMarker(_ line: inout Scanner, time: Microseconds?) -> EventLine? {
        let names: [(name: StaticString, code: Int64)] = [
            ("DROPPED", 3), ("MT_REPORT", 2), ("MT\\_REPORT", 2), ("CONFIG", 2), ("Config", 2), ("REPORT", 0),
            ("Report", 0), ("EV_SYN", 0),
        ]
        for (name, code) in names {
            guard let rest = line.after(name) else { continue }
            line = rest
            while line.isAt(oneOf: code == 3 ? " <" : " -+Sync") { line.advance() }
            return EventLine(time: time, type: 0, code: code, value: 0)
        }
        return line.isAt(oneOf: "-+>") ? .incomplete : nil
    }
}

extension Scanner {
    static var evtestBanner: StaticString { "(interrupt to exit)" }

    /// Reads `code 30 (KEY_A), `.
    fileprivate mutating func field(_ name: String) -> Int64? {
        guard skipWord(name), let number = number(radix: 10) else { return nil }
        skipBlanks()
        if next == 0x28 {
            while !isAtEnd, next != 0x2C { advance() }
        }
        return skipWord(",") ? number : nil
    }

    /// Skips as much of the word as is there, so that a line cut inside it ends up at its end.
    fileprivate mutating func skipWord(_ word: String) -> Bool {
        for byte in word.utf8 {
            guard next == byte else { return false }
            advance()
        }
        skipBlanks()
        return true
    }
}

import KeybusCore

extension EventLine {
    /// Reads what follows evemu's `E:`, which is `1.040000 0001 001e 0001`.
    ///
    /// Inlining it takes a long replay from 152 to 142 million instructions.
    @inline(__always) init(evemu line: inout Scanner) {
        line.skipBlanks()
        guard let time = line.timestamp(), line.skipBlanks(), let type = line.number(radix: 16), line.skipBlanks(),
            let code = line.number(radix: 16), line.skipBlanks(),
            // The value is decimal even where it is padded with zeros.
            let value = line.signedNumber(radix: 10)
        else {
            self = line.isAtEnd ? .incomplete : Self.notEvemu
            return
        }
        self = line.skipToRemark() ? EventLine(time: time, type: type, code: code, value: value) : Self.notEvemu
    }

    private static var notEvemu: EventLine { .expected("E: seconds.microseconds type code value") }
}

extension Scanner {
    /// The event of a line that has nothing else but perhaps a comment.
    var cleanEvemuEvent: InputEvent? {
        var line = self
        guard line.skip("E:"), case .event(let event, _) = EventLine(evemu: &line) else { return nil }
        // Only a comment that is longer than evemu's, or that has lost its tab, is searched for an event that it hides.
        let isComment = line.next == 0x23 && ((line.count < 60 && line.position[-1] == 0x09) || !line.contains(":"))
        return line.isAtEnd || (isComment && !line.endsInInterrupt) ? event : nil
    }

    /// Whether the value of this event has four characters or a comment behind it, so that a cut in it would show.
    var hasPaddedValue: Bool {
        contains("#") || bytes.reversed().drop { $0 <= 0x20 }.prefix(4).allSatisfy { $0 > 0x20 }
    }
}

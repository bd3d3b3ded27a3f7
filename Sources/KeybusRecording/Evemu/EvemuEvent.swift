import KeybusCore

extension EventLine {
    /// Reads what follows evemu's `E:`, which is `1.040000 0001 001e 0001`.
    init(evemu line: inout Scanner) {
        line.skipBlanks()
        let time = line.timestamp()
        self.init(evemu: &line, time: time)
    }

    /// Reads what follows the time. Inlining it saves a long replay 10 million instructions, one in seventeen.
    @inline(__always) fileprivate init(evemu line: inout Scanner, time: Microseconds?) {
        guard let time, let type = line.field(radix: 16), let code = line.field(radix: 16),
            // The value is decimal even where it is padded with zeros.
            let value = line.field(radix: 10)
        else {
            self = line.isAtEnd ? .incomplete : Self.notEvemu
            return
        }
        self = line.skipToRemark() ? EventLine(time: time, type: type, code: code, value: value) : Self.notEvemu
    }

    private static var notEvemu: EventLine { .expected("E: seconds.microseconds type code value") }
}

/// Reads evemu's lines that have an event and nothing else but perhaps a comment. The lines must share a buffer.
struct CleanEvemuLines {
    /// The start of the last line, up to the end of its time. The lines of a frame repeat it.
    private var stamp: (text: Scanner, time: Microseconds?)?

    mutating func event(in text: Scanner) -> InputEvent? {
        var line = text
        if stamp.map({ line.skip(word: $0.text) }) != true {
            guard line.skip("E:") else { return nil }
            line.skipBlanks()
            let time = line.timestamp()
            var whole = text
            stamp = (whole.take(line.position - text.position), time)
        }
        guard case .event(let event, _) = EventLine(evemu: &line, time: stamp?.time) else { return nil }
        // A comment is searched for a run-together event only if it is longer than evemu writes it, or has lost its
        // tab.
        let isComment = line.next == 0x23 && ((line.count < 60 && line.position[-1] == 0x09) || !line.contains(":"))
        return (line.isAtEnd ? !text.endsInPadding : isComment && !line.endsInInterrupt) ? event : nil
    }
}

extension Scanner {
    /// Whether the line was cut within its value, so that only two or three of the padding zeros are left.
    var endsInPadding: Bool {
        count > 4 && end[-1] == 0x30 && end[-2] == 0x30 && (end[-3] == 0x20 || (end[-3] == 0x30 && end[-4] == 0x20))
    }

    /// Whether the value of this event has four characters or a comment behind it, so that a cut in it would show.
    var hasPaddedValue: Bool {
        contains("#") || bytes.reversed().drop { $0 <= 0x20 }.prefix(4).allSatisfy { $0 > 0x20 }
    }
}

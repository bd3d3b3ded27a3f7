import KeybusCore

/// Joins the parts of an event that was wrapped. Mailers break a line at a space, and terminals anywhere.
///
/// evemu's are never joined: a space lost between its numbers would give another event.
struct WrappedEvent {
    /// Whether this paste has shown wrapped or run-together events, so that a line may start with the end of one.
    private(set) var isInUse: Bool = false
    /// The line on which the unfinished event began.
    private(set) var firstLine: Int = 0
    private var unfinished: [UInt8] = []
    /// Whether the last event's comment stopped ahead of the value that it repeats.
    private var owesValue: Bool = false
    private let joined: ByteBuffer = ByteBuffer(capacity: 256)

    /// If this line goes on with the last line's unfinished event, gives the two joined.
    mutating func join(_ line: Scanner) -> Scanner? {
        guard !unfinished.isEmpty, !line.isAtEnd else { return nil }
        joined.removeAll()
        exchange(&unfinished, with: []).withUnsafeBytes(joined.append)
        let length = joined.count
        joined.append(UnsafeRawBufferPointer(line.bytes))
        let text = Scanner(joined.bytes)
        guard let tagged = TaggedLine(text), tagged.lead.isAtEnd, let first = tagged.pieces.first,
            first.text.count > length
        else { return nil }
        if case .invalid = first.parsed { return nil }
        isInUse = true
        return text
    }

    /// Whether the line is only the rest of the last event's comment.
    mutating func endsComment(_ line: Scanner) -> Bool {
        var rest = line
        return exchange(&owesValue, with: false) && rest.signedNumber(radix: 10) != nil && rest.isAtEnd
    }

    mutating func keepEnd(of tagged: TaggedLine, line: Int, isJoined: Bool) {
        guard tagged.format != .evemu else { return }
        isInUse = isInUse || tagged.pieces.count > 1
        if !isJoined || tagged.pieces.count > 1 { firstLine = line }
        guard let last = tagged.pieces.last else { return }
        owesValue = last.trail.starts(with: "# EV_") && last.trail.after(" / ")?.contains(" ") == false
        if case .incomplete = last.parsed, last.text.count < 256 {
            unfinished = Array(last.text.bytes)
        } else if last.trail.isStartOfTag {
            unfinished = Array(last.trail.bytes)
        }
    }
}

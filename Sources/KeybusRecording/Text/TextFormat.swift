/// The text formats, each known by the tag that starts its events.
enum TextFormat: String, CaseIterable {
    case evtest, evemu, libinput

    var tag: StaticString { self == .evemu ? "E:" : self == .evtest ? "Event:" : "- [" }

    /// Whether an event is meant by what follows the tag. apt and udevadm print `E:` too, and Markdown has `- [x]`.
    func claims(_ text: Scanner) -> Bool {
        var rest = text
        rest.skipBlanks()
        if self == .evtest { return rest.isAtEnd || rest.next == 0x74 }
        guard rest.number(radix: 10) != nil else { return rest.isAtEnd }
        return rest.isAtEnd || rest.isAt(oneOf: self == .evemu ? ".," : ",")
    }

    /// Reads what follows the tag, and leaves what follows the event.
    func parse(_ text: inout Scanner) -> EventLine {
        switch self {
        case .evemu: EventLine(evemu: &text)
        case .evtest: EventLine(evtest: &text)
        case .libinput: EventLine(libinput: &text)
        }
    }
}

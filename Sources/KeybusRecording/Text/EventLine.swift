import KeybusCore

/// What text that claims to be an event turns out to be.
enum EventLine {
    case event(InputEvent, hasTime: Bool)
    /// The text is a valid start of an event, and ends too soon.
    case incomplete
    case invalid(String)

    /// Checks the numbers, which come from a file and can be anything. The time is nil where someone blanked it out.
    init(time: Microseconds?, type: Int64, code: Int64, value: Int64) {
        // Some tools print a scan code as unsigned.
        let largest = type == 4 ? Int64(UInt32.max) : Int64(Int32.max)
        guard (0...Microseconds.latest).contains(time ?? 0), let type = UInt16(exactly: type),
            let code = UInt16(exactly: code),
            value >= Int64(Int32.min), value <= largest
        else {
            self = .invalid("a number of this event is out of range")
            return
        }
        let event = InputEvent(time: time ?? 0, type: type, code: code, value: Int32(truncatingIfNeeded: value))
        if !event.isUsual, let flaw = event.flaw {
            self = .invalid(flaw)
        } else {
            self = .event(event, hasTime: time != nil)
        }
    }

    static func expected(_ form: String) -> EventLine { .invalid("expected '\(form)'. Mend or delete this line") }

    var isEvent: Bool { if case .event = self { true } else { false } }
}

import KeybusCore

/// What a stage makes of the events that pass its view: chords, lines, the desktop's keys or a record for later.
///
/// A rule writes to its outlet, and knows neither its stage nor the router.
protocol StageRule: AnyObject {
    /// When the rule next has something to say with no event, on the stream's clock.
    var deadline: Microseconds? { get }

    /// Takes a key or a control.
    func receive(key event: Event)
    /// Takes news of a device or of the stream, which the stage then gives to the reader. `ready` follows the `attached`
    /// of the devices that were there first.
    func receive(notice event: Event, device: DeviceInfo?)
    /// Hears of an event that the view has held back. Nothing of it may reach the reader but what the policy allows.
    func miss(_ event: Event, because verdict: StreamView.Verdict)
    /// Lets the rule's clock reach that time with no event.
    func advance(to time: Microseconds)
}

extension StageRule {
    var deadline: Microseconds? { nil }
    func miss(_ event: Event, because verdict: StreamView.Verdict) {}
    func advance(to time: Microseconds) {}
}

/// A rule that needs every key that a device types, and so is told wherever the view or the source has left a hole.
protocol TypingRule: StageRule {
    /// Takes the news of a hole, in its place among the events.
    func receive(_ unseen: Unseen)
    /// Whether the rule has had all that this device typed before the stream opened.
    func knowsPast(of device: DeviceInfo) -> Bool
}

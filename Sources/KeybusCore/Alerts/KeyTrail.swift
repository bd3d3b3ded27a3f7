/// What one device has lately pressed. It tells a key that is meant for an alert from typing in another window.
///
/// Every key passes through here, whether or not an alert is open, so it owns no memory.
struct KeyTrail {
    /// Keys that are closer together than this may be a machine's.
    static var machineGap: Microseconds { 100 * .millisecond }
    /// A person who has typed no character and no Tab for this long has stopped.
    static var restTime: Microseconds { 2 * .second }
    private static var bounceTime: Microseconds { 15 * .millisecond }

    let device: UInt32
    /// When the last character came, on the alerts' clock, unless its Enter has come since.
    private(set) var openLine: Microseconds?
    /// The time of the last key that kept the typing going, or of the Enter that ended it.
    private var lastTyped: Microseconds?
    private var lastRelease: (key: KeyCode, time: Microseconds)?

    init(device: UInt32) { self.device = device }

    /// A device is typing from a character until just after its Enter, or until it has rested.
    func isTyping(at time: Microseconds) -> Bool {
        // A recording's clock can step back.
        guard let lastTyped, time >= lastTyped else { return false }
        return time - lastTyped < (openLine == nil ? Self.machineGap : Self.restTime)
    }

    /// Whether a line has only just ended, so that a key now is the rest of a scanner's suffix.
    func isInSuffix(at time: Microseconds) -> Bool { openLine == nil && isTyping(at: time) }

    /// A remote puts the up and the down of a quick second press into one frame, and that is no bounce.
    func isBounce(_ down: Event) -> Bool {
        guard let lastRelease, lastRelease.key == down.key else { return false }
        return (1...Self.bounceTime).contains(down.time - lastRelease.time)
    }

    /// - Parameter now: The time of the event on the alerts' clock.
    mutating func record(_ event: Event, at now: Microseconds) {
        switch event.kind {
        case .up: lastRelease = event.isSynthetic ? nil : (event.key, event.time)
        case .down where event.isCharacter, .repeat where event.isCharacter && openLine != nil:
            lastTyped = event.time
            openLine = now
        case .down where openLine != nil:
            let goesOn = isTyping(at: event.time)
            if event.key.isEnter || event.text.endsLine { openLine = nil }
            if goesOn, openLine == nil || event.key == .tab { lastTyped = event.time }
        default: break
        }
    }

    /// A prompt has been answered, so what was typed into it needs no Enter.
    mutating func closeLine() { openLine = nil }
}

extension Event {
    /// Whether this press adds a character to a text. A shortcut such as Ctrl+C doesn't.
    var isCharacter: Bool { key.isCharacterKey && keyClass != .shortcut }
}

/// What the policy allows one client on one device. It holds no reference, so asking it costs a key next to nothing.
package struct Clearance: Sendable {
    /// What hides presses from a client that has the right to them.
    package enum Cover: Sendable {
        case pause, background, grab
    }

    package var seesTyping: Bool = false
    package var granted: KeySet = KeySet()
    /// What hides typing now, if anything does.
    package private(set) var cover: Cover?
    /// The latest cover. A press from before that cover's end stays hidden, even if it is read afterwards.
    package private(set) var latestCover: Cover = .pause
    private var typingHiddenUntil: Microseconds = .min
    private var allHiddenUntil: Microseconds = .min
    /// A switch is a state, which no grab may leave stale. It is hidden only from a client that asked for that.
    package private(set) var hidesSwitches: Bool = false

    /// A member of group `keybus` with no other right.
    package static var plainMember: Clearance { Clearance() }

    /// - Parameter end: When the cover ended, or `.max` while it lasts.
    mutating func hide(by cover: Cover, until end: Microseconds?) {
        guard let end else { return }
        if cover == .grab { allHiddenUntil = end }
        if end > typingHiddenUntil {
            typingHiddenUntil = end
            latestCover = cover
        }
        if end == .max { self.cover = latestCover }
    }

    /// Hides the command keys and the controls too, for a client that wants nothing while it is in the background.
    mutating func hideEverything(until end: Microseconds?) {
        allHiddenUntil = max(allHiddenUntil, end ?? .min)
        hidesSwitches = end == .max
    }

    /// Whether a pause, a grab or the background hides the typing of that moment.
    package func isCovered(at time: Microseconds) -> Bool { time <= typingHiddenUntil }

    package func allows(_ key: KeyCode, as keyClass: KeyClass, at time: Microseconds) -> Bool {
        switch keyClass {
        case .command: time > allHiddenUntil
        case .shortcut: time > typingHiddenUntil
        case .typing: time > typingHiddenUntil && (seesTyping || granted[key])
        }
    }

    package func allows(_ press: Event) -> Bool { allows(press.key, as: press.keyClass, at: press.time) }

    /// The event with no text that would give away more than its own key.
    package func censor(_ event: Event) -> Event {
        var censored = event
        // The C of Ctrl+C goes on repeating after Ctrl is up. Its text would then be plain typing.
        if event.kind == .repeat, !allows(event) { censored.text = KeyText() }
        if let sequence = event.sequence, !seesTyping || sequence.start <= typingHiddenUntil {
            censored.text = KeyText(scalar: sequence.plainScalar)
        }
        return censored
    }
}

// The one rule for where a line ends, and for the silence that breaks one off. A request holds a reader's own settings,
// else the device's, else the defaults. Whatever has no reader asks the device's request, or reads the mark `endsLine`.

extension LineRequest {
    static var usualStall: Microseconds { 200 * .millisecond }

    /// Whether this press ends a line.
    package func ends(_ press: Event) -> Bool {
        // Every key of every device asks this, and with no settings few can end a line.
        (!hasUsualEnds || press.key.isEnter || press.flags.contains(.control)) && meaning(of: press) == .end
    }

    /// The longest silence that leaves a scan whole.
    /// - Parameter pace: The gap between that scan's characters.
    package func longestStall(atPace pace: Microseconds) -> Microseconds {
        Self.longestStall(atPace: pace, allowing: gap ?? max(options.stall ?? 0, Self.usualStall))
    }

    static func longestStall(atPace pace: Microseconds, allowing stall: Microseconds = usualStall) -> Microseconds {
        max(stall, 5 * pace)
    }

    /// The silence after which a scan with no end is given up.
    var patience: Microseconds { max(ScanPace.longestSilence, longestStall(atPace: 0)) }

    /// Whether `end` names this press. The two Enter keys are one.
    func names(asEnd press: Event) -> Bool {
        ends?.contains {
            $0.matches(down: press.key.isEnter && $0.key.isEnter ? $0.key : press.key, flags: press.flags)
        } == true
    }

    /// What an Enter means that `end` doesn't name.
    var meaningOfEnter: LineKey { ends == nil ? .end : .text(KeyText(scalar: 0x0A)) }

    /// A scanner in Alt-code mode spells its suffix as a character too.
    func isEnd(_ scalar: Unicode.Scalar) -> Bool {
        func spells(_ end: Chord) -> Bool {
            guard end.modifiers != .control else { return end.key.controlCharacterInUS(isShifted: false) == scalar }
            return end.modifiers.isEmpty && ((end.key == .tab && scalar == "\t") || (end.key.isEnter && scalar == "\r"))
        }
        return ends?.contains(where: spells) ?? scalar.isNewline
    }

    /// Whether the missed keys have left no line open. Nil if that is not known.
    func hasLineEnded(in unseen: Unseen, of device: DeviceInfo) -> Bool? {
        guard let press = unseen.lastPress else { return nil }
        if unseen.cause == .overflow || unseen.cause == .opening { return ends(withUnknownModifiers: press.key) }
        if unseen.isPastEnd, options.end == device.setup.lines.end { return true }
        switch meaning(of: press) {
        case .end: return true
        case .altDigit: return nil
        // These may stand behind an end that only this reader knows.
        case .stray where options.end != nil: return nil
        default: return press.isNewline ? nil : false
        }
    }

    /// Nil if that depends on the modifiers, or on the keys ahead of it.
    package func ends(withUnknownModifiers key: KeyCode) -> Bool? {
        let bare = meaning(of: Event(.down, time: 0, key: key))
        guard bare != .end else { return true }
        let mayEnd = ends(Event(.down, time: 0, key: key, flags: .control)) || ends?.contains { $0.key == key } == true
        return mayEnd || key.keypadDigit != nil || !key.isCharacterKey ? nil : false
    }
}

extension Event {
    /// Enter or a line feed. Right behind the key that has ended a line, it is a part of that end.
    var isNewline: Bool {
        key.isEnter || (flags.contains(.control) && thirdLevel == 0 && LineRequest.plain.ends(self))
    }

    /// Whether a scanner's suffix may go on with this press, as with Enter and Down, or with CR and LF.
    var mayContinueEnd: Bool { isNewline || (!key.isCharacterKey && key != .tab) }
}

extension Unicode.Scalar {
    var isNewline: Bool { self == "\r" || self == "\n" }
}

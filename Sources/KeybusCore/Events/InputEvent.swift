/// One event as the kernel reports it: what devices and recordings feed to the decoder.
package struct InputEvent: Equatable, Sendable {
    package var time: Microseconds
    package var type: UInt16
    package var code: UInt16
    package var value: Int32

    package init(time: Microseconds, type: UInt16, code: UInt16, value: Int32) {
        self.time = time
        self.type = type
        self.code = code
        self.value = value
    }

    package init(time: Microseconds, key: KeyCode, kind: EventKind) {
        self.init(time: time, type: 1, code: key.rawValue, value: kind == .up ? 0 : kind == .down ? 1 : 2)
    }

    package init(time: Microseconds, scan: UInt32) {
        self.init(time: time, type: 4, code: 4, value: Int32(bitPattern: scan))
    }

    /// `SYN_REPORT`. The kernel gives the value 1 to the frames that it makes up itself.
    package static func frameEnd(at time: Microseconds, isMadeUp: Bool = false) -> InputEvent {
        InputEvent(time: time, type: 0, code: 0, value: isMadeUp ? 1 : 0)
    }

    /// `SYN_DROPPED`.
    package static func overflow(at time: Microseconds) -> InputEvent {
        InputEvent(time: time, type: 0, code: 3, value: 0)
    }

    /// `LED_CAPSL` or `LED_NUML`.
    package static func led(_ lock: Modifiers, isOn: Bool, at time: Microseconds) -> InputEvent {
        InputEvent(time: time, type: 0x11, code: lock == .capsLock ? 1 : 0, value: isOn ? 1 : 0)
    }

    package var endsFrame: Bool { type == 0 && code == 0 }
    package var isOverflow: Bool { type == 0 && code == 3 }
    package var isScan: Bool { type == 4 && code == 4 }
    /// A key or a button.
    package var isKeyOrButton: Bool { type == 1 }
    package var key: KeyCode { KeyCode(rawValue: code) }
    package var keyKind: EventKind { value == 0 ? .up : value == 2 ? .repeat : .down }

    /// The lock whose LED this event sets.
    package var lock: Modifiers? { type != 0x11 || code > 1 ? nil : code == 1 ? .capsLock : .numLock }

    /// False for motion and whatever else the decoder passes over.
    package var isRelevant: Bool { type <= 2 || isScan || type == 5 || (type == 0x11 && code <= 1) }

    /// A cheap test that nearly every event passes. An event that passes has no `flaw`.
    package var isUsual: Bool { type <= 5 && code <= 0x2FF && (type != 1 || (value >= 0 && value <= 2)) }

    /// What is wrong with the event, if no kernel could have sent it.
    package var flaw: String? {
        if type > 0x1F { return "there is no event type \(type)" }
        if code > 0x2FF, type != 0x15, type != 0x17 { return "there is no event code \(code)" }
        if isKeyOrButton, value < 0 || value > 2, key.isKey { return "a key's value is 0, 1 or 2, not \(value)" }
        return nil
    }
}

/// Finds the last key in events that are being discarded, modifiers and locks aside. That shows whether a scan has ended.
package struct LastKey {
    package private(set) var key: KeyCode?
    private var isPress: Bool = false
    /// Whether the events had a scan in them, or were too many for the queue.
    package private(set) var mayHaveScan: Bool = false
    private var pace: ScanPace = ScanPace()

    package init() {}

    package mutating func follow(_ events: some Sequence<InputEvent>) {
        for event in events {
            if event.isOverflow { (key, isPress, mayHaveScan) = (nil, false, true) }
            // A Caps Lock behind an Enter may have begun the next scan, so that Enter is not the last key.
            let isToggle = event.key == .capsLock
            guard event.isKeyOrButton, event.key.isKey, isToggle || !event.key.isModifierOrLock else { continue }
            if event.keyKind == .down, !isToggle { pace.follow(event.key, at: event.time) }
            mayHaveScan = mayHaveScan || pace.hasScan
            // A scanner may release one code's Enter after it has pressed the next code's first key.
            guard event.keyKind == .down || !isPress else { continue }
            key = event.key
            isPress = event.keyKind == .down
        }
    }

    /// A key that is still down went down after any key of which only the release was seen.
    package mutating func follow(held: KeySet) {
        if !isPress, let down = held.first(where: \.isCharacterKey) { key = down }
    }
}

package enum EventKind: UInt8, CaseIterable, Sendable {
    case down, up, `repeat`, attached, detached, ready, lost, paused, resumed, background, foreground, `switch`, turn,
        scan

    package init?(name: String) {
        guard let kind = Self.allCases.first(where: { $0.name.description == name }) else { return nil }
        self = kind
    }

    /// Other modules would compare through a generic function, which is too slow for the event path.
    package static func == (left: EventKind, right: EventKind) -> Bool { left.rawValue == right.rawValue }
    package static func != (left: EventKind, right: EventKind) -> Bool { left.rawValue != right.rawValue }

    package var isKey: Bool { rawValue <= EventKind.repeat.rawValue }
    /// A switch or a dial.
    package var hasValue: Bool { self == .switch || self == .turn }

    /// True for news of a device or of the stream itself.
    package var isNotice: Bool { rawValue > EventKind.repeat.rawValue && rawValue < EventKind.switch.rawValue }

    package var name: StaticString {
        switch self {
        case .down: "down"
        case .up: "up"
        case .repeat: "repeat"
        case .attached: "attached"
        case .detached: "detached"
        case .ready: "ready"
        case .lost: "lost"
        case .paused: "paused"
        case .resumed: "resumed"
        case .background: "background"
        case .foreground: "foreground"
        case .switch: "switch"
        case .turn: "turn"
        case .scan: "scan"
        }
    }
}

/// One item of the stream. It owns no memory, so passing it on costs no allocation and no reference count.
/// The description of an attached or detached device travels beside it.
package struct Event: Equatable, Sendable {
    package var time: Microseconds
    /// 0 where the event concerns no one device.
    package var device: UInt32
    package var flags: Modifiers
    /// The `MSC_SCAN` value, or 0.
    package var scan: UInt32 = 0
    /// For `lost`, how many events are missing, or 0 if that is unknown.
    package var count: UInt32
    /// For `switch` 0 or 1, and for `turn` the steps.
    package var value: Int32 = 0
    package var key: KeyCode
    package var kind: EventKind
    package var isSynthetic: Bool = false
    /// True for a `switch` that gives the state and no change.
    package var isInitial: Bool = false
    /// No client gets this, the next field, or those below `text`.
    package var marks: Marks = Marks()
    /// With a down under Ctrl and Alt, the character that its key has under AltGr, or 0.
    package var thirdLevel: UInt32 = 0
    package var text: KeyText = KeyText()
    /// With a down.
    package var keyClass: KeyClass = .command
    /// With a down whose text depends on a dead key or on Compose.
    package var sequence: Sequence?
    /// With a down that has no text yet, since it is a dead key or a part of a Compose sequence.
    package var isDead: Bool = false
    /// With a down, while another device holds a modifier that this one doesn't.
    package var borrowsModifier: Bool = false
    /// With a down, those of Ctrl, Alt, Shift and Meta that the key itself sets.
    package var ownModifiers: Modifiers = Modifiers(rawValue: 0)

    /// What the service knows of a down beyond the key itself.
    ///
    /// It is no `OptionSet`, whose generic methods cost other modules hundreds of instructions for each key.
    package struct Marks: Equatable, Sendable {
        package private(set) var rawValue: UInt16

        package init(rawValue: UInt16 = 0) { self.rawValue = rawValue }

        package var isEmpty: Bool { rawValue == 0 }
        package func contains(_ marks: Marks) -> Bool { rawValue & marks.rawValue == marks.rawValue }
        package mutating func insert(_ marks: Marks) { rawValue |= marks.rawValue }
        func subtracting(_ marks: Marks) -> Marks { Marks(rawValue: rawValue & ~marks.rawValue) }

        // The history keeps the first nine.

        /// Some client or alert listens for this key of a dedicated device.
        package static var hasListener: Marks { Marks(rawValue: 1 << 0) }
        /// One of those listeners reads the device's lines.
        package static var hasLineReader: Marks { Marks(rawValue: 1 << 1) }
        /// The key ends a line, by its device's own settings.
        package static var endsLine: Marks { Marks(rawValue: 1 << 2) }
        /// A dedicated device sent the key right behind a character, and it ends no line.
        package static var isInScan: Marks { Marks(rawValue: 1 << 3) }
        /// The key has moved an alert's focus, or answers it.
        package static var steersAlert: Marks { Marks(rawValue: 1 << 4) }
        /// A prompt has taken the key.
        package static var isPrompted: Marks { Marks(rawValue: 1 << 5) }
        /// Its dedicated device's Caps Lock may have been in the wrong state for this line.
        package static var isCaseInDoubt: Marks { Marks(rawValue: 1 << 6) }
        /// Its dedicated device has shown that it is set to another layout than the one that it is read in.
        package static var hasOtherLayout: Marks { Marks(rawValue: 1 << 7) }
        /// Caps Lock is on, and another device has turned it on.
        package static var borrowsCapsLock: Marks { Marks(rawValue: 1 << 8) }
        /// The device's lock counts as borrowed only because an earlier scan stopped behind this same key.
        package static var reclaimsCapsLock: Marks { Marks(rawValue: 1 << 9) }
    }

    /// Stands in `thirdLevel` for any dead key. It is a combining accent.
    package static var deadThirdLevel: UInt32 { 0x301 }

    package struct Sequence: Equatable, Sendable {
        package let start: Microseconds
        /// What the key types on its own.
        package let plainScalar: UInt32

        package init(start: Microseconds, plainScalar: UInt32) {
            self.start = start
            self.plainScalar = plainScalar
        }
    }

    package init(
        _ kind: EventKind, time: Microseconds, device: UInt32 = 0, key: KeyCode = KeyCode(rawValue: 0),
        flags: Modifiers = Modifiers(rawValue: 0), count: UInt32 = 0
    ) {
        self.kind = kind
        self.time = time
        self.device = device
        self.key = key
        self.flags = key.isOnKeypad ? flags.union(.keypad) : flags
        self.count = count
    }

    package static func syntheticUp(of key: KeyCode, device: UInt32, flags: Modifiers, at time: Microseconds) -> Event {
        var event = Event(.up, time: time, device: device, key: key, flags: flags)
        event.isSynthetic = true
        return event
    }

    package static func state(of key: KeyCode, isOn: Bool, device: UInt32, at time: Microseconds) -> Event {
        var event = Event(.switch, time: time, device: device, key: key)
        event.value = isOn ? 1 : 0
        event.isInitial = true
        return event
    }

    /// The event with only the fields that clients get. It names those, so that a new hidden field stays hidden.
    package var published: Event {
        var event = Event(kind, time: time, device: device, key: key, flags: flags, count: count)
        event.scan = scan
        event.value = value
        event.isSynthetic = isSynthetic
        event.isInitial = isInitial
        event.text = text
        return event
    }

    /// Stands in for a down that a client may not see. It says only that some key went down.
    package var hidden: Event { Event(.down, time: time, device: device) }
    var isHidden: Bool { key.rawValue == 0 }

    /// Whether this down fits the dead key or the Compose sequence ahead of it. One that doesn't keeps its own text.
    var continuesSequence: Bool { sequence.map { isDead || text.firstScalar != $0.plainScalar } ?? false }

    /// Whether this is a loss that may have taken events of that device.
    package func isLoss(on device: UInt32) -> Bool { kind == .lost && (self.device == 0 || self.device == device) }
}

/// A key on one device: what the stream is balanced by.
package struct DeviceKey: Hashable, Sendable {
    package let device: UInt32
    package let key: KeyCode

    package init(of event: Event) {
        device = event.device
        key = event.key
    }
}

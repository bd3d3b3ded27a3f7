/// One thing that a reader of a dedicated device's lines is told. Most events fit in one entry.
struct HistoryEntry {
    enum Content {
        case event(Event)
        case unseen(Unseen)
    }

    private enum Kind: UInt8 {
        case down, up, `repeat`, attached, detached, lost
        case opening, joining, overflow, grab, sleep
        /// One more scalar of the text of the entry ahead.
        case moreText
        /// The entry ahead follows a dead key. This has what its key types on its own.
        case sequence
        /// The entry ahead has Ctrl and Alt. This has what its key types with AltGr.
        case thirdLevel
    }

    /// Four bits, whose meaning depends on whether the entry is an event or a hole.
    private struct Details: OptionSet {
        let rawValue: UInt8

        static var synthetic: Details { Details(rawValue: 1) }
        static var dead: Details { Details(rawValue: 2) }
        static var modifier: Details { Details(rawValue: 4) }

        static var pastEnd: Details { Details(rawValue: 1) }
        static var hasScan: Details { Details(rawValue: 2) }
        static var coverIsOver: Details { Details(rawValue: 4) }
        static var hidTyping: Details { Details(rawValue: 8) }

        func when(_ condition: Bool) -> Details { condition ? self : [] }
    }

    let time: Microseconds
    let device: UInt32
    var marks: Event.Marks
    private var flags: Modifiers
    private var scalar: UInt32
    private var key: KeyCode
    private var kind: Kind
    private var details: Details

    private init(_ kind: Kind, _ event: Event) {
        self.kind = kind
        time = event.time
        device = event.device
        marks = event.marks
        flags = event.flags
        scalar = event.text.firstScalar
        key = event.key
        details = Details.synthetic.when(event.isSynthetic).union(Details.dead.when(event.isDead))
            .union(Details.modifier.when(!event.ownModifiers.isEmpty))
    }

    /// Gives the entries for an event. There are none for one that plays no part in a line.
    static func pack(_ event: Event, add: (HistoryEntry) -> Void) {
        switch event.kind {
        case .down: add(HistoryEntry(.down, event))
        case .up: add(HistoryEntry(.up, event))
        case .repeat where event.key == .backspace: add(HistoryEntry(.repeat, event))
        case .attached: add(HistoryEntry(.attached, event))
        case .detached: add(HistoryEntry(.detached, event))
        case .lost: add(HistoryEntry(.lost, event))
        default: return
        }
        func addDetail(_ kind: Kind, scalar: UInt32) {
            var entry = HistoryEntry(kind, event)
            entry.scalar = scalar
            add(entry)
        }
        if let sequence = event.sequence { addDetail(.sequence, scalar: sequence.plainScalar) }
        if event.thirdLevel != 0 { addDetail(.thirdLevel, scalar: event.thirdLevel) }
        guard !event.text.isEmpty, event.text.onlyScalar == nil else { return }
        for scalar in event.text.description.unicodeScalars.dropFirst() { addDetail(.moreText, scalar: scalar.value) }
    }

    init(_ unseen: Unseen) {
        self.init(.opening, unseen.lastPress ?? Event(.down, time: unseen.time, device: unseen.device))
        details = Details.pastEnd.when(unseen.isPastEnd).union(Details.hasScan.when(unseen.hasScan))
        switch unseen.cause {
        case .opening: break
        case .overflow, .backlog: kind = .overflow
        case .joining: kind = .joining
        case .sleep(let span):
            kind = .sleep
            scalar = UInt32(min(span / .millisecond, 0x1F_FFFF))
        case .cover(_, let isOver, let hidTyping):
            kind = .grab
            details.formUnion(Details.coverIsOver.when(isOver).union(Details.hidTyping.when(hidTyping)))
            // Of what an alert's grab hid, no character is kept. Any character key can stand for the last one.
            if key.isCharacterKey { (key, flags, scalar) = (.x, [], 0x78) }
        }
    }

    /// Whether a line, or a loss, that this entry completes has reached no reader of lines.
    var isUnread: Bool {
        (kind == .down || kind == .lost) && !marks.contains(.hasLineReader) && !marks.contains(.isPrompted)
    }

    /// Nil for an entry that only adds to the one ahead of it.
    var content: Content? {
        func event(_ kind: EventKind) -> Event {
            var event = Event(kind, time: time, device: device, key: key, flags: flags)
            event.text = KeyText(scalar: scalar)
            event.marks = marks
            return event
        }
        func whole(_ kind: EventKind) -> Content {
            var event = event(kind)
            event.isSynthetic = details.contains(.synthetic)
            event.isDead = details.contains(.dead)
            if details.contains(.modifier) { event.ownModifiers = flags.intersection(.chord) }
            return .event(event)
        }
        func unseen(_ cause: Unseen.Cause) -> Content {
            var unseen = Unseen(cause, device: device, lastPress: key.rawValue == 0 ? nil : event(.down), at: time)
            unseen.isPastEnd = details.contains(.pastEnd)
            unseen.hasScan = details.contains(.hasScan)
            return .unseen(unseen)
        }
        return switch kind {
        case .down: whole(.down)
        case .up: whole(.up)
        case .repeat: whole(.repeat)
        case .attached: whole(.attached)
        case .detached: whole(.detached)
        case .lost: whole(.lost)
        case .opening: unseen(.opening)
        case .overflow: unseen(.overflow)
        case .joining: unseen(.joining)
        case .sleep: unseen(.sleep(Microseconds(scalar) * .millisecond))
        case .grab:
            unseen(.cover(.grab, isOver: details.contains(.coverIsOver), hidTyping: details.contains(.hidTyping)))
        case .moreText, .sequence, .thirdLevel: nil
        }
    }

    /// Adds this entry to the event ahead of it, and says whether it belongs there.
    func complete(_ event: inout Event) -> Bool {
        switch kind {
        case .sequence: event.sequence = Event.Sequence(start: time, plainScalar: scalar)
        case .moreText: event.text = KeyText(event.text.description + KeyText(scalar: scalar).description)
        case .thirdLevel: event.thirdLevel = scalar
        default: return false
        }
        return true
    }
}

// An entry is saved in three words: the time; the device and the flags; and the rest, with 16 bits of a checksum on top.
extension HistoryEntry {
    typealias Words = (UInt64, UInt64, UInt64)

    /// - Parameter number: The entry's number, so that what an earlier entry has left in its place is no good.
    func words(as number: UInt64) -> Words {
        let (first, second) = (UInt64(bitPattern: time), UInt64(device) | UInt64(flags.rawValue) << 32)
        let rest =
            UInt64(scalar & 0x1F_FFFF) | UInt64(key.rawValue & 0x3FF) << 21 | UInt64(kind.rawValue) << 31
            | UInt64(details.rawValue) << 35 | UInt64(marks.rawValue & 0x1FF) << 39
        return (first, second, rest | Self.check((first, second, rest), as: number))
    }

    /// Nil unless `words` has made these for that number.
    init?(_ words: Words, as number: UInt64) {
        let rest = words.2 & (1 << 48 - 1)
        guard words.2 == rest | Self.check((words.0, words.1, rest), as: number), words.0 <= Microseconds.latest,
            let kind = Kind(rawValue: UInt8(rest >> 31 & 15)), rest >> 21 & 0x3FF < KeyCode.limit
        else { return nil }
        self.kind = kind
        time = Microseconds(words.0)
        device = UInt32(truncatingIfNeeded: words.1)
        flags = Modifiers(rawValue: UInt32(words.1 >> 32))
        scalar = UInt32(rest & 0x1F_FFFF)
        key = KeyCode(rawValue: UInt16(rest >> 21 & 0x3FF))
        details = Details(rawValue: UInt8(rest >> 35 & 15))
        marks = Event.Marks(rawValue: UInt16(rest >> 39))
    }

    private static func check(_ words: Words, as number: UInt64) -> UInt64 {
        var checksum = Checksum()
        checksum.add(number)
        checksum.add(words.0)
        checksum.add(words.1)
        checksum.add(words.2)
        return checksum.value & (0xFFFF << 48)
    }
}

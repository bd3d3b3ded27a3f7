/// One thing that a reader of a dedicated device's lines is told, in 24 bytes. Most events fit in one entry.
struct HistoryEntry {
    enum Content {
        case event(Event)
        case unseen(Unseen)
    }

    private enum Kind: UInt8 {
        case down, up, `repeat`, attached, detached, lost
        case opening, joining, overflow, grab
        /// One more scalar of the text of the entry ahead.
        case moreText
        /// The entry ahead follows a dead key. This has what its key types on its own.
        case sequence
    }

    private struct Marks: OptionSet {
        let rawValue: UInt8

        static var synthetic: Marks { Marks(rawValue: 1) }
        static var dead: Marks { Marks(rawValue: 2) }
        static var pastEnter: Marks { Marks(rawValue: 4) }
        static var inScan: Marks { Marks(rawValue: 8) }
        static var coverIsOver: Marks { Marks(rawValue: 16) }
        static var hidTyping: Marks { Marks(rawValue: 32) }

        func when(_ condition: Bool) -> Marks { condition ? self : [] }
    }

    let time: Microseconds
    let device: UInt32
    private var flags: Modifiers
    private var scalar: UInt32
    private var key: KeyCode
    private var kind: Kind
    private var marks: Marks

    private init(_ kind: Kind, _ event: Event) {
        self.kind = kind
        time = event.time
        device = event.device
        flags = event.flags
        scalar = event.text.firstScalar
        key = event.key
        marks = Marks.synthetic.when(event.isSynthetic).union(Marks.dead.when(event.isDead))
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
        guard !event.text.isEmpty, event.text.onlyScalar == nil else { return }
        for scalar in event.text.description.unicodeScalars.dropFirst() { addDetail(.moreText, scalar: scalar.value) }
    }

    init(_ unseen: Unseen) {
        self.init(.opening, unseen.lastPress ?? Event(.down, time: unseen.time, device: unseen.device))
        switch unseen.cause {
        case .opening: break
        case .overflow, .backlog: kind = .overflow
        case .joining(let isPastEnter, let isInScan):
            kind = .joining
            marks = Marks.pastEnter.when(isPastEnter).union(Marks.inScan.when(isInScan))
        case .cover(_, let isOver, let hidTyping):
            kind = .grab
            marks = Marks.coverIsOver.when(isOver).union(Marks.hidTyping.when(hidTyping))
            // Of what an alert's grab hid, all that is kept is whether it ended with Enter or Tab.
            if unseen.lastPress != nil, !key.isEnter, key != .tab { key = .unknown }
            flags = []
            scalar = 0
        }
    }

    /// Nil for an entry that only adds to the one ahead of it.
    var content: Content? {
        func event(_ kind: EventKind) -> Event {
            var event = Event(kind, time: time, device: device, key: key, flags: flags)
            event.text = KeyText(scalar: scalar)
            event.isSynthetic = marks.contains(.synthetic)
            event.isDead = marks.contains(.dead)
            return event
        }
        func unseen(_ cause: Unseen.Cause) -> Content {
            .unseen(Unseen(cause, device: device, lastPress: key.rawValue == 0 ? nil : event(.down), at: time))
        }
        return switch kind {
        case .down: .event(event(.down))
        case .up: .event(event(.up))
        case .repeat: .event(event(.repeat))
        case .attached: .event(event(.attached))
        case .detached: .event(event(.detached))
        case .lost: .event(event(.lost))
        case .opening: unseen(.opening)
        case .overflow: unseen(.overflow)
        case .joining: unseen(.joining(isPastEnter: marks.contains(.pastEnter), isInScan: marks.contains(.inScan)))
        case .grab: unseen(.cover(.grab, isOver: marks.contains(.coverIsOver), hidTyping: marks.contains(.hidTyping)))
        case .moreText, .sequence: nil
        }
    }

    /// Adds this entry to the event ahead of it, and says whether it belongs there.
    func complete(_ event: inout Event) -> Bool {
        if kind == .sequence { event.sequence = Event.Sequence(start: time, plainScalar: scalar) }
        if kind == .moreText { event.text = KeyText(event.text.description + KeyText(scalar: scalar).description) }
        return kind == .sequence || kind == .moreText
    }
}

import KeybusCore

/// What a stream carries, and which of it the reader has asked for.
package struct StreamShape {
    package enum Content {
        case events
        case chords(ChordRequest)
        case lines
        case topAlert
        /// The reader's own alert, which ends with its answer.
        case question(timeout: Microseconds?)
        /// Something that is in force from `ready` until a `lost`, such as a pause.
        case hold
    }

    package let content: Content
    package var hasNotices: Bool
    /// Those of `down`, `up` and `repeat` that pass. Empty for all.
    package var keyKinds: [EventKind] = []
    /// The settings that the reader of lines has given.
    package var lineOptions: LineOptions?
    /// Whether the reader of lines has asked for cursors.
    package var hasCursors: Bool = false
    /// Marks each reply, in a stream of several watches.
    package var watch: Int?

    package init(_ content: Content, hasNotices: Bool = true) {
        self.content = content
        self.hasNotices = hasNotices
    }

    /// False where the replies are states, as of an alert or a pause, and no input.
    package var carriesInput: Bool {
        switch content {
        case .events, .chords, .lines: true
        case .topAlert, .question, .hold: false
        }
    }

    /// A reader of chords hears of a loss in any case. A reader of lines gets a drop for it.
    func passes(notice kind: EventKind) -> Bool {
        guard !hasNotices, case .chords = content else { return hasNotices }
        return kind == .lost
    }
}

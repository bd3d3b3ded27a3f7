import KeybusCore

/// Tells the events of a paste from those that prose quotes, and damage from prose.
///
/// Events are a paste if a header leads them or a frame's end follows them. Until that shows, they are held.
struct Sieve {
    struct Entry {
        var event: InputEvent
        let format: TextFormat
        let line: Int
        /// The width of its margin. Nil where quotation marks or a sentence set it off.
        let depth: Int?
        let hasTime: Bool
        var followsOmission: Bool = false
        var followsBreak: Bool = false
    }

    /// What has come since the last event. Most of it is harmless unless another event follows.
    struct Gap: Equatable {
        /// A blank line, `^C`, a fence or a header.
        var hasBreak: Bool = false
        var hasBorder: Bool = false
        var hasEllipsis: Bool = false
        /// A line of prose right amid a paste.
        var prose: Int?
        /// A line that is neither prose nor an event.
        var junk: Int?
        var mayBeHeading: Bool = false
        var cut: Int?
    }

    /// Events to play, which the caller takes.
    var passed: [Entry] = []
    /// An event that was taken for a quotation, which the caller takes.
    var skipped: Entry?
    var last: Entry?
    var gap: Gap = Gap()
    private var held: [Entry] = []
    /// Held events that prose has followed. If the file has no other recording, they are played, unless one stands
    /// alone.
    private var quotations: [Entry] = []
    private var isInPaste: Bool = false
    /// Whether only blank lines part the held events from a paste. They belong to it unless prose follows.
    private var mayResume: Bool = false
    private var hasPassed: Bool = false
    private var hasProse: Bool = false

    /// Whether no prose stands between here and the last event or header.
    var isInRun: Bool { isInPaste || !held.isEmpty }
    var isBehindEvent: Bool { last != nil && gap == Gap() }
    var isAmidPaste: Bool { isInPaste && isBehindEvent }

    mutating func passBreak() {
        gap.hasBreak = true
        if gap.mayBeHeading { gap.junk = nil }
    }

    /// A fence or a header, which ends a paste for certain.
    mutating func passBorder(opensPaste: Bool = false) {
        endRun()
        gap.hasBreak = true
        gap.hasBorder = true
        gap.prose = nil
        isInPaste = opensPaste
    }

    /// evtest shares its terminal, so any text may stand between its events.
    mutating func passProse(line: Int) {
        if isInPaste || mayResume, !gap.hasBorder, last?.format != .evtest { gap.prose = gap.prose ?? line }
        hasProse = true
        endRun()
    }

    /// - Parameter mayBeHeading: Whether a blank line behind it makes it harmless.
    mutating func passJunk(line: Int, mayBeHeading: Bool) {
        if isInRun, last != nil, !gap.hasBorder, gap.junk == nil {
            gap.junk = line
            gap.mayBeHeading = mayBeHeading
        }
    }

    /// What is left of an event. That is harmless ahead of the first paste, whose top may be cut off.
    mutating func passRemains(line: Int) throws(Damage) {
        try checkCut()
        if isInRun { throw Self.noEvent(line) }
        if hasPassed { gap.junk = line }
    }

    mutating func passCut(line: Int) throws(Damage) {
        if gap.cut != line { try checkCut() }
        if isInRun {
            gap.cut = line
        } else {
            gap.junk = line
            gap.mayBeHeading = true
        }
    }

    mutating func admit(_ found: Entry) throws(Damage) {
        var entry = found
        if !entry.hasTime { entry.event.time = last?.event.time ?? 0 }
        let isInFrame = entry.hasTime && last?.event.endsFrame == false && last?.event.time == entry.event.time
        entry.followsOmission = gap.hasEllipsis && !gap.hasBorder
        entry.followsBreak = gap.hasBreak && !isInFrame
        try checkCut()
        if let line = gap.junk ?? (isInFrame || !gap.hasBreak ? gap.prose : nil) { throw Self.noEvent(line) }
        // A quotation may have nothing to set it off but its marks, or a blank line and its margin.
        if let last, last.depth != entry.depth, !gap.hasBorder {
            if last.depth == nil || entry.depth == nil || (gap.hasBreak && !isInFrame) { endRun() }
        }
        if isInPaste, gap.hasBreak, !gap.hasBorder, last?.event.endsFrame == true {
            isInPaste = false
            mayResume = true
        }
        held.append(entry)
        let endsFrame = entry.event.endsFrame && entry.hasTime && entry.depth != nil
        // Unless every line has a blank one behind it, a lone event ahead of one is no part of this frame.
        if endsFrame, !gap.hasBreak, !mayResume, held.count > 2, held[1].followsBreak {
            let lone = held.removeFirst()
            skipped = skipped ?? lone
        }
        // People quote a few frames at most, so a longer run of events is a recording.
        if isInPaste || endsFrame || held.count > 16 {
            skipped = skipped ?? quotations.first
            passed += held
            held = []
            quotations = []
            isInPaste = true
            hasPassed = true
            mayResume = false
        }
        last = entry
        gap = Gap()
    }

    mutating func finish() {
        if mayResume { passed += exchange(&held, with: []) }
        endRun()
        passed += exchange(&quotations, with: [])
    }

    private mutating func endRun() {
        if hasPassed || (hasProse && held.count == 1) { skipped = skipped ?? held.first } else { quotations += held }
        held = []
        isInPaste = false
        mayResume = false
        gap.junk = nil
        // This many events are no quotation. They are played now, since holding them would take memory without end.
        if quotations.count > 256 { passed += exchange(&quotations, with: []) }
    }

    /// Only the last line can have been cut off.
    private func checkCut() throws(Damage) {
        if let line = gap.cut { throw Damage(line: line, "the line stops short. Mend or delete it") }
    }

    private static func noEvent(_ line: Int) -> Damage {
        Damage(line: line, "this line stands between events, and is none. Mend or delete it")
    }
}

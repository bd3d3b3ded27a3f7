/// One device's line in the making, and what is known of where it began.
struct LineDraft {
    private enum Start: Equatable {
        case certain
        /// Keys may have been missed up to `since`. A line counts only if a clear silence comes first.
        case uncertain(since: Microseconds, silence: Microseconds, LineDoubt)
        /// That silence was long enough for a fast scanner. The line's own pace must show that this is one.
        case plausible(silence: Microseconds, LineDoubt)
        /// What comes up to the next real end is the rest of a line that has been dropped.
        case spoiled(LineDoubt)
    }

    /// A device that was typing a moment ago is still taken to be in that line.
    private static var midLineSilence: Microseconds { 2 * .second }
    private static var lossSilence: Microseconds { 500 * .millisecond }
    private static var openingSilence: Microseconds { 100 * .millisecond }

    let device: DeviceInfo
    private let request: LineRequest
    private var start: Start = .certain
    private var text: LineText = LineText()
    private var cover: Clearance.Cover?
    /// A key's release could not be had, as at a suspend, so what the device typed then is gone.
    private var wasInterrupted: Bool = false
    /// True from a drop's report until its line has ended, so that one line gets one report.
    private var isReported: Bool = false
    private var lastKeyTime: Microseconds = 0
    /// The gap counts from here, and not while that key is held.
    private var lastActive: Microseconds = 0
    private var heldKey: KeyCode?
    private var intervals: [Microseconds] = []
    private var influence: OutsideInfluence = OutsideInfluence()
    private var news: [LineNews] = []

    init(_ device: DeviceInfo, request: LineRequest) { (self.device, self.request) = (device, request) }

    var deadline: Microseconds? {
        guard let gap = request.gap, heldKey == nil else { return nil }
        if case .spoiled = start { return lastActive + gap }
        return text.isEmpty ? nil : lastActive + gap
    }

    mutating func takeNews() -> [LineNews] { exchange(&news, with: []) }

    mutating func advance(to time: Microseconds) {
        guard let deadline, deadline <= time else { return }
        commitAltCode()
        finish()
    }

    mutating func receive(_ event: Event) {
        switch event.kind {
        case .down: press(event)
        case .repeat where event.key == .backspace && request.meaning(of: event) == .backspace: press(event)
        case .up: release(event)
        case .detached: if !text.isEmpty { drop(.unfinished) }
        default: break
        }
    }

    /// - Parameter reports: False where the loss is reported for all devices at once.
    mutating func noteLoss(at time: Microseconds, reports: Bool) {
        (lastKeyTime, lastActive, heldKey, isReported) = (time, time, nil, !reports)
        drop(.lostEvents)
        text = LineText()
        start = .uncertain(since: time, silence: request.gap ?? Self.lossSilence, .lostEvents)
    }

    mutating func note(_ report: Unseen) {
        let unseen = report.cause
        let missed = report.lastPress ?? Event(.down, time: report.time)
        let hasKey = report.lastPress != nil
        let isExact = unseen != .overflow && unseen != .opening
        let meaning = request.meaning(of: missed)
        let hasEnded: Bool? =
            if !hasKey { nil } else if !isExact { request.isEnd(missed.key) } else if case .altDigit = meaning {
                nil
            } else { meaning == .end }
        if hasKey { (lastKeyTime, lastActive) = (missed.time, missed.time) }
        switch unseen {
        case .opening:
            let silence = hasKey && hasEnded != true ? request.gap ?? Self.midLineSilence : 0
            start = .uncertain(since: missed.time, silence: max(silence, Self.openingSilence), .justOpened)
        case .joining(let isPastEnter):
            let isSuffix = if case .stray = meaning { isPastEnter && request.isEnd(.enter) == true } else { false }
            if hasEnded != true, !isSuffix, !request.beginsAtOnce {
                start = .uncertain(since: missed.time, silence: request.gap ?? Self.midLineSilence, .begunEarlier)
            }
        case .overflow, .backlog:
            // A reader that has only just come has had no report of that loss.
            if start == .certain {
                start = .uncertain(since: missed.time, silence: request.gap ?? Self.midLineSilence, .begunEarlier)
            }
            if hasEnded == true { reset() } else if hasEnded == false, isReported { start = .spoiled(.lostEvents) }
        case .cover(let cover, let isOver, let hidTyping):
            (self.cover, heldKey) = (isOver ? nil : cover, nil)
            if hidTyping || !text.isEmpty {
                drop(LineDoubt(cover))
                if hasKey, hasEnded == nil {
                    start = .uncertain(
                        since: missed.time, silence: request.gap ?? Self.midLineSilence, LineDoubt(cover))
                }
            } else if hasKey, start == .certain {
                start = .uncertain(since: missed.time, silence: Self.openingSilence, LineDoubt(cover))
            }
            if hasEnded == true { reset() }
        }
    }

    private mutating func press(_ shared: Event) {
        let event = text.own(shared)
        if event.key == .capsLock { influence.hasOwnCapsLock = true }
        let meaning = request.meaning(of: event)
        guard meaning != .nothing else { return noteActivity(at: event.time) }
        if case .stray = meaning, text.isEmpty { return }
        judgeStart(at: event.time, isEnd: meaning == .end)
        (lastKeyTime, lastActive, heldKey) = (event.time, event.time, event.key)
        if let cover, meaning != .end { drop(LineDoubt(cover)) }
        if wasInterrupted { drop(.lostEvents) }
        let hadDeadKey = exchange(&text.hasDeadKey, with: false)
        if hadDeadKey, meaning == .backspace { return }
        if hadDeadKey ? !event.continuesSequence : event.isDead && event.sequence != nil { drop(.loneDeadKey) }
        if meaning != .end { influence.note(event, meaning: meaning) }
        if case .altDigit(let digit) = meaning {
            text.altCode = text.altCode ?? AltCode()
            return text.altCode?.press(event.key, digit: digit) ?? ()
        }
        commitAltCode()
        apply(meaning)
    }

    private mutating func release(_ event: Event) {
        if event.isSynthetic, !text.isEmpty { wasInterrupted = true }
        if event.key == heldKey { heldKey = nil }
        noteActivity(at: event.time)
        if !event.flags.contains(.alt) { commitAltCode() }
        text.altCode?.release(event.key)
    }

    /// A gap is a silence, and a release or a modifier breaks that too.
    private mutating func noteActivity(at time: Microseconds) { lastActive = max(lastActive, time) }

    private mutating func judgeStart(at time: Microseconds, isEnd: Bool) {
        // After a pause in the typing this may be another scan, which deserves a report of its own.
        if time - lastKeyTime > Self.lossSilence { isReported = false }
        switch start {
        case .uncertain(let since, let silence, let doubt):
            if time - since > silence {
                (start, isReported) = (.plausible(silence: time - since, doubt), false)
            } else {
                drop(doubt)
            }
        case .plausible: if intervals.count < 9 { intervals.append(time - lastKeyTime) }
        case .spoiled(let doubt): if !isEnd { drop(doubt) }
        case .certain: break
        }
    }

    private mutating func commitAltCode() {
        switch text.takeAltCode() {
        case .success(let scalar): apply(request.meaning(of: scalar))
        case .failure(let doubt): drop(doubt)
        case nil: break
        }
    }

    private mutating func apply(_ meaning: LineKey) {
        if case .spoiled = start, meaning != .end { return }
        switch meaning {
        case .end: finish()
        case .backspace: text.erase()
        case .stray(let name): text.noteStray(name)
        case .text(let typed): if let doubt = text.append(typed) { drop(doubt) }
        case .dead: text.hasDeadKey = true
        case .altDigit, .nothing: break
        }
    }

    private mutating func drop(_ doubt: LineDoubt) {
        if !isReported {
            news.append(
                .dropped(
                    LineDrop(doubt, device: device.id, at: lastKeyTime, key: doubt == .strayKey ? text.stray : nil)))
        }
        (start, isReported, wasInterrupted) = (.spoiled(doubt), true, false)
        text.discard()
    }

    private mutating func finish() {
        defer { reset() }
        if text.hasDeadKey { drop(.loneDeadKey) }
        guard !text.scalars.isEmpty else { return }
        if case .plausible(let silence, let doubt) = start, !intervals.isEmpty,
            silence <= 2 * intervals.sorted()[(intervals.count - 1) / 2]
        {
            return drop(doubt)
        }
        guard !wasInterrupted else { return drop(.lostEvents) }
        guard !influence.spoilsScan else { return drop(.borrowedModifier) }
        guard text.scalars.starts(with: request.prefix.unicodeScalars) else { return drop(.noPrefix) }
        let line = String(String.UnicodeScalarView(text.scalars.dropFirst(request.prefix.unicodeScalars.count)))
        guard !line.isEmpty else { return }
        news.append(
            .line(ScannedLine(text: line, device: device, time: lastKeyTime, warning: influence.warning(for: device))))
    }

    private mutating func reset() {
        (start, text, intervals, influence) = (.certain, LineText(), [], OutsideInfluence())
        (isReported, wasInterrupted) = (false, false)
    }
}

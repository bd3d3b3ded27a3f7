/// One device's line in the making, and what is known of where it began. A key costs it no allocation.
///
/// `docs/scanner.md` has the same rules as a table.
struct LineDraft {
    private enum State: Equatable {
        /// The line began right behind the end of the last one.
        case whole
        /// Keys may have been missed, and none has come since. The next key begins a line only if it comes after this
        /// much silence. Otherwise that line is dropped.
        case behindHole(at: Microseconds, needsSilence: Microseconds, LineDoubt)
        /// The line began after such a silence. It counts if the silence was over twice the line's own span from key to
        /// key. Otherwise a slow device may only have been between two keys.
        case onTrial(silence: Microseconds, LineDoubt)
        /// The keys up to the next end are the rest of a line that has been dropped.
        case skipping(LineDoubt)
        /// A long silence has broken that rest. What follows the silence counts only if it fits the prefix or a form.
        case unproven(LineDoubt)
    }

    /// A pause in the typing after which the keys may be another scan.
    private static var lossSilence: Microseconds { 500 * .millisecond }
    private static var openingSilence: Microseconds { 100 * .millisecond }

    let device: DeviceInfo
    /// What there is to tell. The assembler empties it.
    var news: [LineNews] = []
    private let request: LineRequest
    private let givesText: Bool
    private var state: State = .whole
    private var text: LineText = LineText()
    private var rhythm: LineRhythm
    private var repeats: RepeatFilter
    private var influence: OutsideInfluence = OutsideInfluence()
    private var cover: Clearance.Cover?
    /// True if the kernel released a key of this line by itself, as at a suspend. Keys that were typed then are gone.
    private var wasInterrupted: Bool = false
    /// True from a drop's report until its line has ended, so that one line gets one report.
    private var isReported: Bool = false

    init(_ device: DeviceInfo, request: LineRequest, givesText: Bool) {
        self.device = device
        self.request = request.applying(device.setup.lines)
        self.givesText = givesText
        rhythm = LineRhythm(of: device)
        repeats = RepeatFilter(span: self.request.options.ignoreRepeat)
        news.reserveCapacity(4)
    }

    /// Why the line that is under way is being skipped, if it is.
    var skipReason: LineDoubt? { if case .skipping(let doubt) = state { doubt } else { nil } }
    /// When the line that is under way got its first character.
    var unfinishedSince: Microseconds? { text.isEmpty ? nil : text.start }

    // MARK: Silence

    /// When a silence will end the line, or show that a scan has broken off.
    var deadline: Microseconds? {
        guard !text.isEmpty || skipReason != nil else { return nil }
        if let gap = request.gap { return rhythm.silentSince.map { $0 + gap } }
        return rhythm.pace.hasScan && !text.isEmpty ? rhythm.lastPress + ScanPace.longestSilence + 1 : nil
    }

    mutating func reachDeadline() {
        guard request.gap != nil else { return drop(.unfinished) }
        commitAltCode()
        finish()
    }

    /// A press has come after a silence that no scanner makes within a code.
    private mutating func noteLongSilence() {
        if rhythm.pace.hasScan, !text.isEmpty {
            drop(.unfinished)
        } else {
            // This is a person who thinks, unless a scan follows.
            text.markSilence()
        }
        rhythm.pace.endLine()
        if let doubt = skipReason, request.canProveStart { state = .unproven(doubt) }
    }

    // MARK: Holes

    /// - Parameter reports: False where the loss is reported for all devices at once.
    mutating func noteLoss(at time: Microseconds, reports: Bool) {
        rhythm.note(missedPressAt: time)
        rhythm.forgetHeldKey()
        rhythm.endLine()
        isReported = !reports
        drop(.lostEvents)
        text.clear()
        state = .behindHole(at: time, needsSilence: request.gap ?? Self.lossSilence, .lostEvents)
    }

    mutating func note(_ unseen: Unseen) {
        let hasEnded = request.hasLineEnded(in: unseen)
        let hasKey = unseen.lastPress != nil
        if hasKey { rhythm.note(missedPressAt: unseen.time) }
        let midLineSilence = request.gap ?? ScanPace.longestSilence
        func hole(needing silence: Microseconds, _ doubt: LineDoubt) -> State {
            .behindHole(at: unseen.time, needsSilence: silence, doubt)
        }
        switch unseen.cause {
        case .opening:
            state = hole(
                needing: max(hasKey && hasEnded != true ? midLineSilence : 0, Self.openingSilence), .justOpened)
        case .joining where hasEnded == true || device.setup.isScripted: break
        // The rest of a scan that has broken off may come after any silence.
        case .joining(_, isInScan: true) where request.gap == nil && hasEnded == false: state = .skipping(.begunEarlier)
        case .joining: state = hole(needing: midLineSilence, .begunEarlier)
        case .overflow, .backlog:
            // A reader that subscribed after the loss has not been told of it, so its first line is in doubt.
            if state == .whole { state = hole(needing: midLineSilence, .begunEarlier) }
            if hasEnded == true { beginLine() }
            if hasEnded == false, isReported { state = .skipping(.lostEvents) }
        case .cover(let cover, let isOver, let hidTyping):
            self.cover = isOver ? nil : cover
            rhythm.forgetHeldKey()
            if hidTyping || !text.isEmpty {
                drop(LineDoubt(cover))
                if hasKey, hasEnded == nil { state = hole(needing: midLineSilence, LineDoubt(cover)) }
            } else if hasKey, state == .whole {
                state = hole(needing: Self.openingSilence, LineDoubt(cover))
            }
            if hasEnded == true { beginLine() }
        }
    }

    // MARK: Keys

    mutating func receive(_ event: Event) {
        switch event.kind {
        case .down: press(event)
        case .repeat where event.key == .backspace && request.meaning(of: event) == .backspace: press(event)
        case .up: release(event)
        case .detached: if !text.isEmpty { drop(.unfinished) }
        default: break
        }
    }

    private mutating func press(_ shared: Event) {
        let event = text.own(shared)
        if event.key == .capsLock { influence.hasOwnCapsLock = true }
        let meaning = request.meaning(of: event)
        guard meaning != .nothing else { return rhythm.note(activityAt: event.time) }
        if case .stray = meaning, text.isEmpty { return }
        judgeStart(at: event.time, isEnd: meaning == .end)
        rhythm.note(press: event.key, at: event.time)
        if text.isEmpty { text.start = event.time }
        if let cover, meaning != .end { drop(LineDoubt(cover)) }
        if wasInterrupted { drop(.lostEvents) }
        let hadDeadKey = exchange(&text.hasDeadKey, with: false)
        if hadDeadKey, meaning == .backspace { return }
        if hadDeadKey ? !event.continuesSequence : event.isDead && event.sequence != nil { drop(.loneDeadKey) }
        if meaning != .end { influence.note(event, meaning: meaning) }
        if case .altDigit(let digit) = meaning { return text.pressAltDigit(digit, on: event.key) }
        commitAltCode()
        apply(meaning)
    }

    private mutating func release(_ event: Event) {
        if event.isSynthetic, !text.isEmpty { wasInterrupted = true }
        rhythm.note(release: event.key, at: event.time)
        if !event.flags.contains(.alt) { commitAltCode() }
        text.releaseAltDigit(on: event.key)
    }

    /// Moves the state on for a press at that time.
    private mutating func judgeStart(at time: Microseconds, isEnd: Bool) {
        let silence = time - rhythm.lastPress
        // This may be another scan, which deserves a report of its own.
        if silence > Self.lossSilence { isReported = false }
        if silence > ScanPace.longestSilence { noteLongSilence() }
        switch state {
        case .behindHole(let holeTime, let needed, let doubt) where time - holeTime > needed:
            state = .onTrial(silence: time - holeTime, doubt)
            isReported = false
        case .behindHole(_, _, let doubt): drop(doubt)
        case .onTrial: rhythm.sampleInterval(endingAt: time)
        // An end by itself after a pause is no line. With no pause, it ends one that must be reported.
        case .skipping(let doubt): if !isEnd || silence <= Self.lossSilence { drop(doubt) }
        case .whole, .unproven: break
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
        guard skipReason == nil || meaning == .end else { return }
        switch meaning {
        case .end: finish()
        case .backspace: text.erase()
        case .stray(let key, let flags): text.noteStray(Chord(key, modifiers: flags))
        case .text(let typed): if let doubt = text.append(count: typed.count, byte: { typed[$0] }) { drop(doubt) }
        case .mapped(let index):
            let bytes = request.map[index].bytes
            if let doubt = text.append(count: bytes.count, byte: { bytes[$0] }) { drop(doubt) }
        case .dead: text.hasDeadKey = true
        case .altDigit, .nothing: break
        }
    }

    // MARK: Ends

    private mutating func drop(_ doubt: LineDoubt) {
        report(doubt)
        state = .skipping(doubt)
        wasInterrupted = false
        text.discard()
    }

    private mutating func report(_ doubt: LineDoubt) {
        guard !exchange(&isReported, with: true) else { return }
        let key = doubt == .strayKey ? text.stray?.description : nil
        news.append(.dropped(LineDrop(doubt, device: device.id, at: rhythm.lastPress, key: key)))
    }

    private mutating func finish() {
        defer { beginLine() }
        if text.hasDeadKey { drop(.loneDeadKey) }
        guard text.hasCharacters else { return }
        if text.hasSilence, rhythm.pace.hasScan {
            report(.unfinished)
            text.removePartAheadOfSilence()
            state = .unproven(.unfinished)
        }
        if case .onTrial(let silence, let doubt) = state, silence <= 2 * rhythm.usualInterval { return drop(doubt) }
        guard !wasInterrupted else { return drop(.lostEvents) }
        // A person may hold Shift on a pedal, and mean it. Nobody means that for a scan.
        guard !influence.hasBorrowedModifier || !rhythm.pace.hasScan else { return drop(.borrowedModifier) }
        switch (text.withBytes(request.check), state) {
        case (.failure, .unproven(let doubt)): drop(doubt)
        case (.success, .unproven(let doubt)) where !request.canProveStart: drop(doubt)
        case (.failure(let doubt), _): drop(doubt)
        case (.success(let parts), _): give(parts)
        }
    }

    private mutating func give(_ parts: LineParts) {
        guard !parts.text.isEmpty, text.withBytes({ repeats.admits($0, at: rhythm.lastPress) }) else { return }
        var line = ScannedLine(
            text: givesText ? text.string(in: parts.text) : "", device: device, time: rhythm.lastPress)
        line.symbology = parts.symbology.map(text.string)
        line.warning = influence.warning(for: device)
        news.append(.line(line))
    }

    private mutating func beginLine() {
        state = .whole
        text.clear()
        rhythm.endLine()
        influence = OutsideInfluence()
        isReported = false
        wasInterrupted = false
    }
}

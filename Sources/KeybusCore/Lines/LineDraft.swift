/// One device's line in the making. A key costs it no allocation.
///
/// This file follows the keys. `LineDraft+Holes.swift` says where a line begins, and `LineDraft+Verdict.swift` whether it
/// is delivered.
struct LineDraft {
    let device: DeviceInfo
    /// What there is to tell. The assembler empties it.
    var news: [LineNews] = []
    let request: LineRequest
    let givesText: Bool
    /// True for a shared device that the reader has not named. Of all but its scans, the reader hears nothing.
    let onlyScans: Bool
    var start: LineStart = .whole
    var text: LineText
    var rhythm: LineRhythm
    var repeats: RepeatFilter
    var influences: LineInfluences = LineInfluences()
    var cover: Clearance.Cover?
    /// True if the kernel released a key of this line by itself, as at a suspend. Keys that were typed then are gone.
    var wasInterrupted: Bool = false
    /// True from a drop's report until its line has ended, so that one scan gets one report.
    var isReported: Bool = false
    /// True once the rest of a dropped line has had a silence in which someone could have scanned again.
    var mayBeRescan: Bool = false
    /// The key that the line was dropped for, and whether the scan fell silent behind it.
    var blamed: (key: StrayKey, endsScan: Bool)?
    /// When a key last ended a line, or went on with that end.
    var lastEnd: Microseconds?
    /// False from a hole until Alt goes down. An Alt code that is under way then may lack digits.
    var hasSeenAlt: Bool = false
    /// When a Tab moved an alert's focus, if that was the last press.
    private var steeringTab: Microseconds?
    /// When the device last pressed a Caps Lock that was not its own. The next character may begin a line afresh.
    private var borrowedToggle: Microseconds?
    private var unread: UnreadLines
    /// The last character is one that Windows types with a dead key, which a Space completes.
    private var expectsSpace: Bool = false

    init(_ device: DeviceInfo, request: LineRequest, givesText: Bool, onlyScans: Bool) {
        self.device = device
        self.request = request.applying(device.setup.lines)
        self.givesText = givesText
        self.onlyScans = onlyScans && !device.isDedicated
        text = LineText(of: device)
        rhythm = LineRhythm(of: device)
        unread = UnreadLines(of: device)
        repeats = RepeatFilter(span: self.request.options.ignoreRepeat)
        news.reserveCapacity(4)
    }

    /// Why the line that is under way is being skipped, if it is.
    var skipReason: LineDoubt? { if case .skipping(let doubt) = start { doubt } else { nil } }

    /// When the line that is under way got its first character, if its reader may yet be given it.
    var unfinishedSince: Microseconds? { text.isEmpty || (onlyScans && !rhythm.hasScan) ? nil : text.start }

    /// When a silence will end the line, or show that a scan has broken off.
    var deadline: Microseconds? {
        guard !text.isEmpty || skipReason != nil else { return nil }
        if let gap = request.gap { return rhythm.silentSince.map { $0 + gap } }
        return rhythm.hasScan && !text.isEmpty ? rhythm.lastPress + request.patience + 1 : nil
    }

    mutating func reachDeadline() {
        guard request.gap != nil else { return giveUp() }
        commitAltCode(at: rhythm.lastActivity)
        finish()
    }

    mutating func receive(_ event: Event) {
        switch event.kind {
        case .down: press(event)
        case .repeat where event.key == .backspace && request.meaning(of: event) == .backspace: press(event)
        case .up: release(event)
        case .detached: if !text.isEmpty { giveUp() }
        default: break
        }
    }

    /// Takes a press that the reader has had no room for, and says whether that costs it one more line.
    mutating func countsAsUnread(_ press: Event) -> Bool {
        let cutsLine = !text.isEmpty
        if cutsLine { text.clear() }
        return unread.lose(press, under: request, cutsLine: cutsLine, onlyScans: onlyScans)
    }

    private mutating func press(_ shared: Event) {
        let event = text.own(shared)
        let meaning = meaning(of: event)
        guard meaning != .nothing else { return follow(modifier: event) }
        takeBackTab(aheadOf: event, meaning: meaning)
        let isOutside = setAsideIfOutsideLines(event, meaning: meaning)
        guard !isOutside else { return }
        if case .stray(let key) = meaning {
            rhythm.follow(activityAt: event.time)
            commitAltCode(at: event.time)
            return text.add(key)
        }
        judgeStart(at: event.time, isEnd: meaning == .end)
        // The line may have begun afresh, without the dead key that this press would have completed.
        guard onlyScans, text.isEmpty, event.sequence != nil else { return add(event, meaning: meaning) }
        add(text.own(shared), meaning: self.meaning(of: text.own(shared)))
    }

    private mutating func add(_ press: Event, meaning: LineKey) {
        rhythm.follow(press: press.key, at: press.time, isCharacter: meaning.isCharacter)
        reportSkippedScan()
        if text.isEmpty { text.start = press.time }
        if let cover, meaning != .end { drop(LineDoubt(cover)) }
        if wasInterrupted { drop(.lostEvents) }
        let hadDeadKey = text.hasDeadKey
        text.hasDeadKey = false
        if hadDeadKey, meaning == .backspace { return }
        if hadDeadKey ? !press.continuesSequence : press.isDead && press.sequence != nil { drop(.loneDeadKey) }
        if let time = borrowedToggle.take(), press.time - time <= ScanPace.shortestRescan {
            influences.borrowCapsLock()
        }
        influences.follow(press, meaning: meaning)
        switch meaning {
        case .altDigit(let digit): text.altCodes.press(press.key, digit: digit < 16 ? digit : nil)
        case .altPlus: text.altCodes.pressPlus()
        default:
            commitAltCode(at: press.time)
            apply(meaning, by: press)
        }
    }

    private func meaning(of press: Event) -> LineKey {
        let meaning = request.meaning(of: press)
        guard text.altCodes.takesHexDigits, press.flags.contains(.alt), meaning != .nothing else { return meaning }
        return .altDigit(press.hexDigit ?? .max)
    }

    private mutating func follow(modifier press: Event) {
        // Where a hole has taken Alt's press, its release never comes, and two codes would run into one.
        if press.key == .leftAlt || press.key == .rightAlt {
            commitAltCode(at: press.time)
            hasSeenAlt = true
        }
        // A lock key that no character follows, such as the one behind a scan's Enter, says nothing of a later line.
        if text.isEmpty, press.time - rhythm.lastActivity > ScanPace.shortestRescan { influences = LineInfluences() }
        if press.key == .capsLock {
            influences.follow(press, meaning: .nothing)
            borrowedToggle = press.marks.contains(.borrowsCapsLock) ? press.time : nil
        }
        rhythm.follow(activityAt: press.time)
    }

    /// A Tab that seemed to move an alert's focus was the start of a code, if a character follows at once.
    private mutating func takeBackTab(aheadOf next: Event, meaning: LineKey) {
        guard let time = steeringTab else { return }
        steeringTab = nil
        if next.key.isCharacterKey, meaning.isCharacter, next.time - time <= ScanPace.slowestGap {
            press(Event(.down, time: time, device: device.id, key: .tab))
        }
    }

    /// Whether the press has worked an alert, or goes on with the end of the last line.
    private mutating func setAsideIfOutsideLines(_ press: Event, meaning: LineKey) -> Bool {
        if press.marks.contains(.steersAlert) {
            if press.key == .tab, meaning != .end { steeringTab = press.time }
            // An alert that names a scanner is answered by the scan's own Enter.
            let isFluent = rhythm.silence(until: press.time) <= request.longestStall(atPace: rhythm.scanPace ?? 0)
            return !(meaning == .end && isFluent && (!text.isEmpty || start != .whole))
        }
        guard text.isEmpty, press.isNewline, continuesEnd(at: press.time) else { return false }
        lastEnd = press.time
        return true
    }

    private func continuesEnd(at time: Microseconds) -> Bool {
        start == .whole && lastEnd.map { time - $0 <= ScanPace.shortestRescan } == true
    }

    private mutating func release(_ event: Event) {
        if event.isSynthetic, !text.isEmpty {
            wasInterrupted = true
            text.altCodes.abandon()
        }
        rhythm.follow(release: event.key, at: event.time)
        if !event.flags.contains(.alt) { commitAltCode(at: event.time) }
        text.altCodes.release(event.key)
    }

    private mutating func commitAltCode(at time: Microseconds) {
        // What a hole has left of 110 would spell the end of the line, and the rest would pass for a whole one.
        if !hasSeenAlt, start != .whole, text.altCodes.isUnderWay {
            text.altCodes.abandon()
            return drop(skipReason ?? .badAltCode)
        }
        switch text.altCodes.take() {
        case .success(let scalar) where scalar.isNewline && !text.hasCharacters && continuesEnd(at: time):
            beginLine()
            lastEnd = time
        case .success(let scalar): apply(request.meaning(of: scalar), by: Event(.down, time: time))
        case .failure(let doubt): drop(doubt)
        case nil: break
        }
    }

    /// - Parameter press: It has no key where the character was spelt as an Alt code.
    private mutating func apply(_ meaning: LineKey, by press: Event) {
        guard skipReason == nil || meaning == .end else { return }
        let isCompletion = expectsSpace && text.hasCharacters && press.key == .space
        expectsSpace = false
        var doubt: LineDoubt?
        switch meaning {
        case .end:
            finish()
            lastEnd = press.time
        case .backspace: text.erase()
        case .text where isCompletion: break
        case .text(let typed):
            doubt = text.append(typed, digit: press.digitOfDigitRow, isPlain: !press.isShortcut && press.key != .tab)
            expectsSpace =
                request.options.deadKeySpace == true && press.key.isKey && press.sequence == nil
                && typed.isDeadOnWindows
        case .mapped(let index): doubt = text.append(mapped: request.map[index].bytes)
        case .dead: text.hasDeadKey = true
        case .altDigit, .altPlus, .stray, .nothing: break
        }
        if doubt == .strayKey, let key = text.stray { blamed = (key, false) }
        if let doubt { drop(doubt) }
    }
}

extension KeyText {
    /// Windows has a dead key for these in layouts where XKB has a plain one.
    fileprivate var isDeadOnWindows: Bool { onlyScalar == "~" || onlyScalar == "^" || onlyScalar == "`" }
}

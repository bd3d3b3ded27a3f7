// Where a line begins: behind keys that were missed, and behind a silence.

extension LineDraft {
    /// A device that has just become readable is taken to be between two codes once it has been silent for this long.
    private static var openingSilence: Microseconds { ScanPace.slowestGap }

    /// - Parameter reports: False where the loss is reported for all devices at once.
    mutating func lose(at time: Microseconds, reports: Bool) {
        let isSameScan = isReported && time - rhythm.lastPress <= ScanPace.shortestRescan
        rhythm.follow(missedPressAt: time)
        rhythm.forgetHeldKey()
        beginLine()
        hasSeenAlt = false
        isReported = !reports || isSameScan
        report(.lostEvents, isCertain: true)
        start = .behindHole(at: time, needsSilence: request.gap ?? ScanPace.shortestRescan, .lostEvents)
    }

    mutating func receive(_ unseen: Unseen) {
        let hasEnded = request.hasLineEnded(in: unseen, of: device)
        let hasKey = unseen.lastPress != nil
        hasSeenAlt = false
        if hasKey { rhythm.follow(missedPressAt: unseen.time) }
        switch unseen.cause {
        case .opening:
            let silence = hasKey && hasEnded != true ? midLineSilence : 0
            start = .behindHole(at: unseen.time, needsSilence: max(silence, Self.openingSilence), .justOpened)
        case .joining where hasEnded == true || device.setup.isScripted: break
        // The rest of a scan that has broken off may come after any silence.
        case .joining where unseen.hasScan && request.gap == nil && hasEnded == false: start = .skipping(.begunEarlier)
        case .joining: start = midLine(at: unseen.time, .begunEarlier)
        case .overflow, .backlog:
            // A reader that subscribed after the loss has not been told of it, so its first line is in doubt.
            if start == .whole { start = midLine(at: unseen.time, .begunEarlier) }
            if hasEnded == true { beginLine() }
            if hasEnded == false, isReported { start = .skipping(.lostEvents) }
        case .sleep(let span): followSleep(of: span, noticedAt: unseen.time)
        case .cover(let cover, let isOver, let hidTyping):
            self.cover = isOver ? nil : cover
            follow(LineDoubt(cover), in: unseen, hidTyping: hidTyping, hasEnded: hasEnded)
        }
        if hasEnded == true { lastEnd = unseen.time }
    }

    /// Moves `start` on for a press at that time.
    mutating func judgeStart(at time: Microseconds, isEnd: Bool) {
        let silence = rhythm.silence(until: time)
        if text.isEmpty, start == .whole {
            beginAfresh(at: time)
        } else if silence > request.longestStall(atPace: 0) {
            follow(silence: silence)
        }
        switch start {
        case .behindHole(let holeTime, let needed, let doubt) where time - holeTime > needed:
            let wasReported = isReported
            beginLine()
            start = .onTrial(silence: time - holeTime, doubt, wasReported: wasReported)
        case .behindHole(_, _, let doubt): drop(doubt)
        case .onTrial: rhythm.sampleInterval(endingAt: time)
        // An end by itself after a pause is no line. With no pause, it ends one that must be reported.
        case .skipping(let doubt): if !isEnd || silence <= ScanPace.shortestRescan { drop(doubt) }
        case .whole, .unproven: break
        }
    }

    /// Tells of a line that is being skipped, once it has turned out to be a scan that nobody has been told of.
    mutating func reportSkippedScan() {
        guard let doubt = skipReason, rhythm.lastPartHasScan else { return }
        if mayBeRescan { isReported = false }
        mayBeRescan = false
        report(doubt)
    }

    private var midLineSilence: Microseconds { request.gap ?? request.patience }

    private func midLine(at time: Microseconds, _ doubt: LineDoubt) -> LineStart {
        .behindHole(at: time, needsSilence: midLineSilence, doubt)
    }

    /// The line has no character, since it has had none or has lost them all to Backspace.
    private mutating func beginAfresh(at time: Microseconds) {
        if time - rhythm.lastActivity > ScanPace.shortestRescan { influences = LineInfluences() }
        rhythm.endLine()
    }

    /// A press has come after a silence that may break a scan.
    private mutating func follow(silence: Microseconds) {
        if onlyScans, isPersonsTyping(aheadOf: silence) { return beginLine() }
        let breaksScan = rhythm.scanPace.map { silence > request.longestStall(atPace: $0) } == true
        if breaksScan, text.stray != nil { giveUp() }
        guard let doubt = skipReason else {
            text.beginPart()
            return rhythm.beginPart(behind: silence)
        }
        guard silence > ScanPace.shortestRescan else { return }
        let isLong = silence > request.patience
        mayBeRescan = !isLong
        if isLong { isReported = false }
        // A person's typing ends only at a long silence, so its pace is still needed.
        if isLong || rhythm.hasScan { rhythm.endLine() } else { rhythm.beginPart(behind: 0) }
        guard request.hasPrefix || (isLong && request.canProveStart) else { return }
        rhythm.endLine()
        influences = LineInfluences()
        start = .unproven(doubt)
    }

    /// Whether the keys ahead of that silence can't be the start of a scan, and so are no part of the line that follows.
    private func isPersonsTyping(aheadOf silence: Microseconds) -> Bool {
        if case .behindHole = start { return false }
        guard !rhythm.hasScan else { return false }
        let isLong = silence > request.patience
        guard text.hasCharacters, !text.hasPlainCharacter, !text.altCodes.isUnderWay, start == .whole else {
            return isLong && rhythm.wholeLine.endsAtPersonsPace
        }
        // Shortcuts alone. A scanner's prefix may be one too, but no scanner holds its keys as long as a finger does.
        return isLong || rhythm.lastActivity - rhythm.lastPress >= ScanPace.quickGap
    }

    private mutating func followSleep(of span: Microseconds, noticedAt time: Microseconds) {
        rhythm.follow(sleepOf: span, noticedAt: time)
        if text.isEmpty, start == .whole {
            // The start of a code may have come while its device slept.
            start = .behindHole(at: time, needsSilence: Self.openingSilence, .lostEvents)
        } else if request.gap != nil, !text.isEmpty {
            // The gap would deliver both halves.
            drop(.unfinished)
            start = .behindHole(at: time, needsSilence: request.patience, .unfinished)
        }
    }

    private mutating func follow(_ doubt: LineDoubt, in unseen: Unseen, hidTyping: Bool, hasEnded: Bool?) {
        rhythm.forgetHeldKey()
        if hidTyping || !text.isEmpty {
            report(doubt, isCertain: unseen.hasScan)
            drop(doubt)
            // A person may leave a line open for good, so a scan must not have to wait for its end.
            let mayHaveEnded = hasEnded == nil || (onlyScans && !unseen.hasScan && !rhythm.hasScan)
            if unseen.lastPress != nil, mayHaveEnded { start = midLine(at: unseen.time, doubt) }
        } else if let press = unseen.lastPress, start == .whole {
            let silence = press.key.isCharacterKey ? midLineSilence : Self.openingSilence
            start = .behindHole(at: unseen.time, needsSilence: silence, doubt)
        }
        if hasEnded == true { beginLine() }
    }
}

// Whether a line is delivered. It is, only if it is known to be whole and rightly spelt.

extension LineDraft {
    /// The line has reached its end.
    mutating func finish() {
        defer { beginLine() }
        if text.hasDeadKey { drop(.loneDeadKey) }
        guard text.hasCharacters else { return }
        if case .onTrial(let silence, let doubt, let wasReported) = start, silence <= 2 * rhythm.usualInterval {
            isReported = wasReported
            return drop(doubt)
        }
        guard !wasInterrupted else { return drop(.lostEvents) }
        if let key = text.innerStray, rhythm.hasScan {
            blamed = (key, false)
            return drop(.strayKey)
        }
        guard let pace = rhythm.scanPace, rhythm.silences.longest > request.longestStall(atPace: pace) else {
            // What is left of a code on both sides of a suspend can be too short to show a scan.
            guard !device.isDedicated || !rhythm.hasSlept(since: text.start) else { return drop(.unfinished) }
            return check(isScan: rhythm.hasScan, run: rhythm.wholeLine)
        }
        report(.unfinished)
        let silence = rhythm.silences.latest
        guard silence > request.longestStall(atPace: pace),
            request.mayDeliverPart(behind: silence, whereBothPartsHave: text.countOfLastTwoParts)
        else { return }
        text.keepOnlyLastPart()
        start = .unproven(.unfinished)
        if text.hasCharacters { check(isScan: rhythm.lastPartHasScan, run: rhythm.lastPart) }
    }

    /// The line has no end, and will get none.
    mutating func giveUp() {
        guard let key = text.stray, rhythm.hasScan else { return drop(.unfinished) }
        blamed = (key, true)
        drop(.strayKey)
    }

    mutating func drop(_ doubt: LineDoubt) {
        report(doubt)
        start = .skipping(doubt)
        wasInterrupted = false
        text.discard()
    }

    /// - Parameter isCertain: Tells even a reader of scans alone, though no scan has been seen in the line.
    mutating func report(_ doubt: LineDoubt, isCertain: Bool = false) {
        guard !isReported, !onlyScans || isCertain || rhythm.hasScan else { return }
        isReported = true
        var drop = LineDrop(doubt, device: device.id, at: rhythm.lastPress)
        if doubt == .strayKey, let blamed { drop.blame(key: blamed.key.name, endsScan: blamed.endsScan) }
        news.append(.dropped(drop))
    }

    mutating func beginLine() {
        start = .whole
        text.clear()
        rhythm.endLine()
        influences = LineInfluences()
        isReported = false
        mayBeRescan = false
        wasInterrupted = false
        blamed = nil
        lastEnd = nil
    }

    private mutating func check(isScan: Bool, run: CharacterRun) {
        guard !onlyScans || (isScan && run.isOneScan) else { return drop(.partlyTyped) }
        // A code can be too short to show its pace.
        let isScan = isScan || (influences.hasOtherLayout && !run.endsAtPersonsPace && run.isOneScan)
        let readsDigits = isScan && text.isOfDigitRow
        if let doubt = influences.doubt(isScan: isScan, readsDigits: readsDigits) { return dropWholeLine(doubt) }
        switch (text.withBytes(readsDigits: readsDigits, request.check), start) {
        case (.failure, .unproven(let doubt)): drop(doubt)
        case (.failure(let doubt), _): drop(doubt)
        case (.success(let parts), _): give(parts, readsDigits: readsDigits)
        }
    }

    /// The line may follow one that was dropped, and is not the rest of it.
    private mutating func dropWholeLine(_ doubt: LineDoubt) {
        if mayBeRescan { isReported = false }
        drop(doubt)
    }

    private mutating func give(_ parts: LineParts, readsDigits: Bool) {
        let (time, givesText) = (rhythm.lastPress, givesText)
        guard !parts.text.isEmpty else { return }
        let isNew = text.withBytes(readsDigits: readsDigits) { repeats.admits($0, at: time) }
        guard isNew else { return }
        func string(in range: Range<Int>) -> String {
            givesText ? text.withBytes(readsDigits: readsDigits) { String(decoding: $0[range], as: UTF8.self) } : ""
        }
        var line = ScannedLine(text: string(in: parts.text), device: device, time: time)
        line.symbology = parts.symbology.map(string)
        line.warning = influences.warning(for: device)
        news.append(.line(line))
    }
}

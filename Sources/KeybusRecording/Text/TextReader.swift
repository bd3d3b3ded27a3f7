import KeybusCore

/// Finds a recording in text as people save and paste it: splits it, cleans each line, has its format's parser read
/// that, and plays what the sieve lets through.
final class TextReader: FormatReader {
    private let batch: RecordingBatch
    private let libinput: LibinputReader
    private let cleaned: ByteBuffer = ByteBuffer(capacity: 256)
    private var wrapped: WrappedEvent = WrappedEvent()
    private var lines: LineSplitter = LineSplitter()
    private var header: Header = Header()
    private var sieve: Sieve = Sieve()
    /// The format of the first paste.
    private var format: TextFormat?
    /// The error for a file that turns out to have nothing but another tool's output.
    private var refusal: Damage?
    private var wasPadded: Bool = false
    /// True once an event without a comment mark has been read. An event behind such a mark is then commented out.
    private var hasUnmarkedEvent: Bool = false

    init(batch: RecordingBatch) {
        self.batch = batch
        libinput = LibinputReader(batch: batch)
    }

    func consume(_ bytes: UnsafeRawBufferPointer) throws(Damage) -> Int {
        lines.start(on: bytes)
        while true {
            if format == .evemu, sieve.isAmidPaste { readCleanEvents() }
            guard let line = lines.next() else { break }
            try read(line, number: lines.number, isTerminated: true)
        }
        guard lines.rest.count <= Limit.line.value else {
            try? settle()
            throw Damage(
                line: lines.number + 1, "the line is longer than the limit of 64 KiB. Check that this is a recording")
        }
        return bytes.count - lines.rest.count
    }

    func finish(rest: UnsafeRawBufferPointer) throws(Damage) {
        if !rest.isEmpty { try read(Scanner(rest), number: lines.number + 1, isTerminated: false) }
        try settle()
        if format == nil {
            if let refusal { throw refusal }
            let device = header.take(forEvemuEvents: false)
            guard let device else { throw .noRecording }
            batch.add(device)
        }
        if let cut = sieve.gap.cut { batch.markCutOff(line: cut) }
    }

    /// Nearly all of a long file is evemu's events one after another, which need no cleaning and no sieve.
    private func readCleanEvents() {
        guard var last = sieve.last, last.format == .evemu, last.depth == 0 else { return }
        var (taken, lastLine, clean) = (lines, Scanner?.none, CleanEvemuLines())
        batch.addEach {
            var ahead = taken
            guard let line = ahead.next(), let event = clean.event(in: line) else { return nil }
            taken = ahead
            lastLine = line
            last.event = event
            return event
        }
        lines = taken
        sieve.last = last
        wasPadded = lastLine?.hasPaddedValue ?? wasPadded
    }

    private func read(_ raw: Scanner, number: Int, isTerminated: Bool) throws(Damage) {
        let line = PastedLine(raw, number: number, isTerminated: isTerminated, storage: cleaned)
        do throws(Damage) {
            if try !readEvents(line) { try readOther(line) }
            if line.isInterrupted { sieve.passBreak() }
            try play()
        } catch {
            try? settle()
            throw format == nil ? refusal ?? error : error
        }
    }

    /// False if the line has no event.
    private func readEvents(_ line: PastedLine) throws(Damage) -> Bool {
        guard sieve.isAmidPaste || !OtherTool.isOfHIDRecorder(line.text) else { return false }
        let joined = wrapped.join(line.text)
        if joined != nil {
            sieve.gap.cut = nil
            sieve.gap.junk = nil
        }
        guard let tagged = TaggedLine(joined ?? line.text) else { return false }
        // An event may be commented out. But `#` may also be evtest's echo, or start a comment that was wrapped.
        let isOwnComment = line.text.starts(with: "# EV_") || line.text.starts(with: "# ---")
        if line.isComment, tagged.format != .evtest, !isOwnComment { return false }
        let isWrapped = wrapped.isInUse && sieve.isBehindEvent && tagged.lead.plainWords <= 1
        // A report may have a comment mark ahead of every line of evtest's output.
        let hasMarginOfMarks = tagged.lead.equals("# ") && !hasUnmarkedEvent
        let isQuoted = tagged.hasWordsBehind || (tagged.hasWordsAhead && !isWrapped && !hasMarginOfMarks)
        if !isQuoted, !line.isComment, tagged.hasEvent { hasUnmarkedEvent = true }
        // What only starts like an event is left to be judged as prose or as remains.
        guard tagged.hasEvent || (!isQuoted && (tagged.lead.isAtEnd || tagged.format == .evtest)) else { return false }
        if tagged.hasRemainsAhead, !isQuoted { try sieve.passRemains(line: line.number) }
        if isQuoted { passQuotation(tagged, in: line) } else { try take(tagged, in: line, isJoined: joined != nil) }
        return true
    }

    private func take(_ tagged: TaggedLine, in line: PastedLine, isJoined: Bool) throws(Damage) {
        let isSetOff = tagged.isEnclosed || (sieve.gap.hasBreak && !sieve.gap.hasBorder && tagged.hasSentenceInRemark)
        let depth = isJoined ? sieve.last?.depth ?? line.depth : isSetOff ? nil : line.depth
        for (index, piece) in tagged.pieces.enumerated() {
            var parsed = piece.parsed
            if tagged.format == .evemu, parsed.isEvent {
                // `0001` cut to `000` would turn a press into a release.
                let mayBeCut = index == tagged.pieces.count - 1 && (!line.isWhole || index > 0)
                let isShort = mayBeCut ? !piece.text.hasPaddedValue : piece.text.endsInPadding
                if wasPadded, isShort { parsed = .incomplete }
                wasPadded = piece.text.hasPaddedValue
            }
            switch parsed {
            case .event(let event, let hasTime):
                try sieve.admit(
                    .init(event: event, format: tagged.format, line: line.number, depth: depth, hasTime: hasTime))
            case .incomplete: try sieve.passCut(line: isJoined && index == 0 ? wrapped.firstLine : line.number)
            case .invalid(let cause): throw Damage(line: line.number, cause)
            }
        }
        wrapped.keepEnd(of: tagged, line: line.number, isJoined: isJoined)
        if tagged.format == .libinput, line.text.contains("obfuscated") {
            batch.warnOnce("libinput has masked the typing as KEY_A. Record with --show-keycodes", line: line.number)
        }
    }

    /// Judges an event that stands in a sentence. Amid a paste, or with few words around it, it may be damage and no
    /// quotation, so it is never skipped in silence.
    private func passQuotation(_ tagged: TaggedLine, in line: PastedLine) {
        if line.text.isSentence {
            sieve.passProse(line: line.number)
        } else {
            sieve.passJunk(line: line.number, mayBeHeading: true)
        }
        if !line.text.isSentence || (sieve.last != nil && !sieve.gap.hasBreak) || tagged.pieces.count > 2 {
            batch.warnOnce("this event stands among words, so it was taken for a quotation", line: line.number)
        }
    }

    private func readOther(_ line: PastedLine) throws(Damage) {
        if line.text.isAtEnd { return sieve.passBreak() }
        if !line.isWhole, line.text.isStartOfTag, sieve.isInRun { return try sieve.passCut(line: line.number) }
        if line.isFiller || wrapped.endsComment(line.text) { return }
        if line.isEllipsis {
            return format == .libinput && sieve.isInRun ? libinput.markOmission() : (sieve.gap.hasEllipsis = true)
        }
        if line.isFence {
            try endLibinput()
            return sieve.passBorder()
        }
        let role = (format ?? .libinput) == .libinput ? try libinput.read(line) : nil
        if let role {
            return role == .header ? sieve.passBorder(opensPaste: libinput.hasDevices) : ()
        }
        if let tool = OtherTool(printing: line.text), !line.isComment, !sieve.isAmidPaste {
            refusal = refusal ?? tool.refusal(line: line.number)
            header = Header()
            return sieve.passBorder()
        }
        switch try header.read(line) {
        case .field: sieve.passBorder(opensPaste: header.isCertain)
        case .cut: if refusal == nil { try sieve.passCut(line: line.number) }
        // Behind a blank line it may be a heading in Markdown.
        case .comment: if sieve.gap.hasBreak, !header.isCertain { sieve.passBorder() }
        case nil where line.text.looksLikeEvent: try sieve.passRemains(line: line.number)
        case nil where line.text.isProse: sieve.passProse(line: line.number)
        case nil where sieve.last?.format == .evtest: break
        case nil: sieve.passJunk(line: line.number, mayBeHeading: !line.text.isAtDigit && !line.text.ends(inOneOf: "]"))
        }
    }

    private func play() throws(Damage) {
        if let quoted = sieve.skipped {
            sieve.skipped = nil
            let reason = quoted.hasTime ? "stands apart from the others" : "has no time"
            batch.warnOnce("this event \(reason), so it was taken for a quotation and skipped", line: quoted.line)
        }
        for entry in exchange(&sieve.passed, with: []) {
            if format == nil, entry.format != .libinput { try endLibinput() }
            // Only the first tool's output is played. A report that shows the same keys through two tools would press
            // each twice.
            if let format, format != entry.format {
                let cause = "\(entry.format) output after \(format) output was skipped. Give it a file of its own"
                batch.warnOnce(cause, line: entry.line)
                continue
            }
            if !entry.hasTime {
                batch.warnOnce("the time is left out, so the pace of the keys is unknown", line: entry.line)
            }
            if entry.format == .libinput {
                if entry.followsOmission { libinput.markOmission() }
                try libinput.add(entry.event)
            } else {
                let device = header.take(forEvemuEvents: entry.format == .evemu)
                if let device { batch.add(device) }
                if entry.followsOmission, format != nil { batch.addOmission() }
                batch.add(entry.event)
            }
            format = entry.format
        }
    }

    /// Plays all that has been read, at the end of the file or ahead of damage.
    private func settle() throws(Damage) {
        sieve.finish()
        try play()
        try endLibinput()
    }

    private func endLibinput() throws(Damage) {
        if try libinput.deliver() { format = format ?? .libinput }
    }
}

/// When the keys of one device's line came.
struct LineRhythm {
    /// The time of the latest press that meant something.
    private(set) var lastPress: Microseconds = 0
    /// A gap is a silence, which a release or a modifier breaks too.
    private(set) var lastActivity: Microseconds = 0
    /// The pace of the quickest scan in the line. Nil if it has none.
    private(set) var scanPace: Microseconds?
    /// The longest of the silences in the line that may break a scan, and the latest of them.
    private(set) var silences: (longest: Microseconds, latest: Microseconds) = (0, 0)
    private(set) var wholeLine: CharacterRun = CharacterRun()
    /// What has come since the latest of those silences.
    private(set) var lastPart: CharacterRun = CharacterRun()
    private var paceOfLastPart: ScanPace
    private var heldKey: KeyCode?
    /// A suspend, which the clock of the keys doesn't show. It began at some time before `until`.
    private var sleep: (span: Microseconds, until: Microseconds) = (0, .min)
    /// The first few spans from one press of the line to the next, shortest first.
    private var intervals: InlineArray<9, Microseconds> = InlineArray(repeating: 0)
    private var intervalCount: Int = 0

    init(of device: DeviceInfo) { paceOfLastPart = ScanPace(of: device) }

    var hasScan: Bool { scanPace != nil }
    var lastPartHasScan: Bool { paceOfLastPart.hasScan }

    /// When the silence began that may end the line. Nil while its last key is held.
    var silentSince: Microseconds? { heldKey == nil ? lastActivity : nil }

    /// The median of the sampled spans, or 0 if there are none.
    var usualInterval: Microseconds { intervalCount == 0 ? 0 : intervals[(intervalCount - 1) / 2] }

    /// Whether a suspend may have come after that time.
    func hasSlept(since time: Microseconds) -> Bool { time < sleep.until }

    /// The silence from the latest press to that time, with any suspend that may lie in it.
    func silence(until time: Microseconds) -> Microseconds {
        time - lastPress + (hasSlept(since: lastPress) ? sleep.span : 0)
    }

    /// - Parameter isCharacter: Whether the press adds to the line.
    mutating func follow(press key: KeyCode, at time: Microseconds, isCharacter: Bool) {
        if isCharacter {
            wholeLine.addCharacter(after: time - lastPress)
            lastPart.addCharacter(after: time - lastPress)
            paceOfLastPart.follow(character: key, at: time)
            if let pace = paceOfLastPart.pace { scanPace = min(scanPace ?? pace, pace) }
        }
        follow(missedPressAt: time)
        heldKey = key
    }

    mutating func follow(missedPressAt time: Microseconds) {
        lastPress = time
        lastActivity = time
    }

    mutating func follow(release key: KeyCode, at time: Microseconds) {
        if key == heldKey { heldKey = nil }
        follow(activityAt: time)
    }

    mutating func follow(activityAt time: Microseconds) { lastActivity = max(lastActivity, time) }

    mutating func follow(sleepOf span: Microseconds, noticedAt time: Microseconds) { sleep = (span, time) }

    /// For a key whose release will not come.
    mutating func forgetHeldKey() { heldKey = nil }

    /// The next press comes after a silence that may break a scan.
    mutating func beginPart(behind silence: Microseconds) {
        silences = (max(silences.longest, silence), silence)
        lastPart = CharacterRun()
        paceOfLastPart.endLine()
    }

    /// Counts the span from the latest press to this time towards `usualInterval`.
    mutating func sampleInterval(endingAt time: Microseconds) {
        guard intervalCount < intervals.count else { return }
        intervals[intervalCount] = time - lastPress
        var index = intervalCount
        intervalCount += 1
        while index > 0, intervals[index - 1] > intervals[index] {
            intervals.swapAt(index - 1, index)
            index -= 1
        }
    }

    mutating func endLine() {
        beginPart(behind: 0)
        silences = (0, 0)
        wholeLine = CharacterRun()
        scanPace = nil
        intervalCount = 0
    }
}

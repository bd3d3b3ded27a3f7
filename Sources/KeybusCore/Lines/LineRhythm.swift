/// When the keys of one device's line came.
struct LineRhythm {
    /// The time of the latest press that meant something.
    private(set) var lastPress: Microseconds = 0
    var pace: ScanPace
    /// A gap is a silence, which a release or a modifier breaks too.
    private var lastActivity: Microseconds = 0
    private var heldKey: KeyCode?
    /// The first few spans from one press of the line to the next, shortest first.
    private var intervals: InlineArray<9, Microseconds> = InlineArray(repeating: 0)
    private var intervalCount: Int = 0

    init(of device: DeviceInfo) { pace = ScanPace(of: device) }

    /// When the silence began that may end the line. Nil while its last key is held.
    var silentSince: Microseconds? { heldKey == nil ? lastActivity : nil }

    /// The median of the sampled spans, or 0 if there are none.
    var usualInterval: Microseconds { intervalCount == 0 ? 0 : intervals[(intervalCount - 1) / 2] }

    mutating func note(press key: KeyCode, at time: Microseconds) {
        note(missedPressAt: time)
        heldKey = key
        pace.note(key, at: time)
    }

    mutating func note(missedPressAt time: Microseconds) {
        lastPress = time
        lastActivity = time
    }

    mutating func note(release key: KeyCode, at time: Microseconds) {
        if key == heldKey { heldKey = nil }
        note(activityAt: time)
    }

    mutating func note(activityAt time: Microseconds) { lastActivity = max(lastActivity, time) }

    /// For a key whose release will not come.
    mutating func forgetHeldKey() { heldKey = nil }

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
        intervalCount = 0
        pace.endLine()
    }
}

/// Tells a scanner from a person. This is the one place that says what a scan is: a run of characters that no person types.
///
/// - Four or more, under 50 ms apart on average.
/// - Three, under 20 ms apart each, that are not all one key. A contact that bounces is that fast too.
/// - Five at an even pace of up to 100 ms each.
package struct ScanPace: Sendable {
    /// After a silence of this length, the next key is no part of the same run.
    package static var longestSilence: Microseconds { 2 * .second }
    /// Nobody scans again sooner than this.
    package static var shortestRescan: Microseconds { 500 * .millisecond }
    /// Four keys that come within this span are a scan.
    static var shortestSpan: Microseconds { 3 * quickGap }
    static var quickGap: Microseconds { 50 * .millisecond }
    /// A scanner's keys, and the keys of its suffix, come no later than this behind each other.
    package static var slowestGap: Microseconds { 100 * .millisecond }
    private static var burstGap: Microseconds { 20 * .millisecond }

    /// The gap between the characters of the quickest scan since the last long silence, or since the end of the last
    /// line. Nil if there has been none.
    package private(set) var pace: Microseconds?
    /// A script types faster than any finger, but stands for a person.
    private let isScripted: Bool
    /// The gaps ahead of the last four characters, the latest first.
    private var gaps: InlineArray<4, Microseconds> = InlineArray(repeating: 0)
    /// How many characters the run has, up to five.
    private var count: Int = 0
    private var lastTime: Microseconds = 0
    private var lastKey: KeyCode = KeyCode(rawValue: 0)
    /// How many times in a row `lastKey` has come again.
    private var sameKeyCount: Int = 0
    /// Of all runs of four keys or more that end with the latest key: the most by which one is ahead of a person's pace.
    private var lead: Microseconds = 0
    /// A press up to this time is a part of a scan, or of its suffix.
    private var coveredUntil: Microseconds = .min

    package init(of device: DeviceInfo? = nil) { isScripted = device?.setup.isScripted == true }

    package var hasScan: Bool { pace != nil }

    /// Whether gaps from the shortest to the longest are an even pace that is quick enough for a scan.
    static func isEven(from shortest: Microseconds, to longest: Microseconds) -> Bool {
        longest <= slowestGap && 100 * longest <= 115 * shortest
    }

    /// Takes each down of the device.
    package mutating func follow(_ key: KeyCode, at time: Microseconds) {
        if time <= coveredUntil { coveredUntil = time + Self.slowestGap }
        if key.isCharacterKey { follow(character: key, at: time) }
    }

    /// Takes a key that is known to add to a line.
    mutating func follow(character key: KeyCode, at time: Microseconds) {
        guard !isScripted else { return }
        let gap = time - lastTime
        // A recording's clock can step back.
        if gap < 0 || gap > Self.longestSilence { endLine() }
        gaps = [gap, gaps[0], gaps[1], gaps[2]]
        count = min(count + 1, 5)
        sameKeyCount = key == lastKey ? min(sameKeyCount + 1, 2) : 0
        lastKey = key
        lastTime = time
        lead = count < 4 ? -Self.longestSilence : max(Self.shortestSpan - spanOfFour, lead + Self.quickGap - gap)
        guard let found = paceOfLastKeys else { return }
        pace = min(pace ?? found, found)
        coveredUntil = time + Self.slowestGap
    }

    /// A device that has overflowed its queue with characters is a scanner, and its suffix may be yet to come.
    package mutating func expectSuffix(behind time: Microseconds) { coveredUntil = time + Self.slowestGap }

    package mutating func endLine() {
        count = 0
        pace = nil
    }

    /// Whether a press at that time comes from the scanner as a part of a scan, or within 100 ms behind one.
    package func covers(_ time: Microseconds) -> Bool { time <= coveredUntil && time >= coveredUntil - Self.slowestGap }

    private var spanOfFour: Microseconds { gaps[0] + gaps[1] + gaps[2] }

    /// Nil unless the latest key completes a scan.
    private var paceOfLastKeys: Microseconds? {
        if lead > 0 { return min(spanOfFour / 3, Self.quickGap) }
        if count >= 3, max(gaps[0], gaps[1]) < Self.burstGap, sameKeyCount < 2 { return (gaps[0] + gaps[1]) / 2 }
        let (shortest, longest) = (
            min(gaps[0], gaps[1], min(gaps[2], gaps[3])), max(gaps[0], gaps[1], max(gaps[2], gaps[3]))
        )
        return count == 5 && Self.isEven(from: shortest, to: longest) ? (spanOfFour + gaps[3]) / 4 : nil
    }
}

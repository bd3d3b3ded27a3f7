/// Tells a scanner from a person. This is the one place that says what a scan is: four character keys or more, under
/// 50 ms apart on average.
package struct ScanPace: Sendable {
    /// No scanner falls silent for longer than this in the middle of a code.
    package static var longestSilence: Microseconds { 2 * .second }
    /// Four keys that come within this span are a scan.
    static var shortestSpan: Microseconds { 3 * interval }
    private static var interval: Microseconds { 50 * .millisecond }
    private static var suffixDelay: Microseconds { 100 * .millisecond }

    /// Whether there has been a scan since the last long silence, or since the end of the last line.
    package private(set) var hasScan: Bool = false
    /// A script types faster than any finger, but stands for a person.
    private let isScripted: Bool
    /// The times of the last three character keys, the latest first. `count` says how many of them there have been.
    private var times: InlineArray<3, Microseconds> = InlineArray(repeating: 0)
    private var count: Int = 0
    /// Of all runs of four keys or more that end with the latest key: the most by which one is ahead of a person's pace.
    private var lead: Microseconds = 0
    /// A press up to this time is a part of a scan, or of its suffix.
    private var coveredUntil: Microseconds = .min

    package init(of device: DeviceInfo) { isScripted = device.setup.isScripted }

    /// Takes each down of the device.
    package mutating func note(_ key: KeyCode, at time: Microseconds) {
        if time <= coveredUntil { coveredUntil = time + Self.suffixDelay }
        guard key.isCharacterKey, !isScripted else { return }
        // A recording's clock can step back.
        if !(0...Self.longestSilence).contains(time - times[0]) { endLine() }
        if count == 3 {
            let ofLastFour = Self.shortestSpan - (time - times[2])
            lead = max(ofLastFour, lead + Self.interval - (time - times[0]))
        } else {
            count += 1
            lead = -Self.longestSilence
        }
        times[2] = times[1]
        times[1] = times[0]
        times[0] = time
        guard lead > 0 else { return }
        hasScan = true
        coveredUntil = time + Self.suffixDelay
    }

    /// A device that has overflowed its queue with characters is a scanner, and its suffix may be yet to come.
    package mutating func noteLostCharacters(at time: Microseconds) { coveredUntil = time + Self.suffixDelay }

    package mutating func endLine() {
        count = 0
        hasScan = false
    }

    /// Whether a press at that time comes from the scanner as a part of a scan, or within 100 ms behind one.
    package func covers(_ time: Microseconds) -> Bool {
        time <= coveredUntil && time >= coveredUntil - Self.suffixDelay
    }
}

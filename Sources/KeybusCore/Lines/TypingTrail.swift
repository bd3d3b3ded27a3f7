/// What a device's latest presses say of the line that it is in, for those that have not had them.
package struct TypingTrail {
    /// Its latest down, modifiers and locks aside.
    private(set) var lastPress: Event?
    /// Whether its last line has ended by the device's own settings, with nothing but a suffix since.
    private(set) var isPastEnd: Bool = false
    package var pace: ScanPace
    /// The key behind which its latest line last stalled. Keys may be missing there.
    private(set) var stalledBehind: KeyCode?
    private var lineHasScan: Bool = false
    /// Like `isPastEnd`, but a Tab right behind the end is a suffix too, as it is for a reader that names it.
    private var isAtRest: Bool = false
    /// When the kernel dropped keys of its latest line.
    private var lostAt: Microseconds?

    init(of device: DeviceInfo) { pace = ScanPace(of: device) }

    /// False for a key that leaves no trail.
    @discardableResult mutating func follow(_ press: Event) -> Bool {
        guard press.key.isKey, !press.key.isModifierOrLock else { return false }
        let endsLine = press.marks.contains(.endsLine)
        if lostAt != nil, endsLine || !hasLoss(at: press.time) { lostAt = nil }
        if !isAtRest {
            stalledBehind = latestStall(until: press.time)
        } else if !press.mayContinueEnd, press.key != .tab || silence(until: press.time) > ScanPace.slowestGap {
            (stalledBehind, lineHasScan, isAtRest) = (nil, false, false)
        }
        lastPress = press
        if endsLine { isAtRest = true }
        isPastEnd = endsLine || (isPastEnd && press.mayContinueEnd)
        pace.follow(press.key, at: press.time)
        if pace.hasScan { lineHasScan = true }
        if endsLine { pace.endLine() }
        return true
    }

    /// Keys have come that are not known.
    mutating func breakOff() { (isPastEnd, isAtRest) = (false, false) }

    /// What the kernel has dropped may be any part of a scan, so it counts as a stall behind no known key.
    mutating func followLoss(at time: Microseconds) {
        (stalledBehind, lineHasScan, lostAt) = (KeyCode(rawValue: 0), true, time)
    }

    /// Whether a press at that time may be a part of a scan that has lost keys. A scanner with no suffix ends one by resting.
    @inline(never) func hasLoss(at time: Microseconds) -> Bool {
        guard let lostAt else { return false }
        return (lastPress?.time ?? lostAt) <= lostAt || silence(until: time) <= ScanPace.longestSilence
    }

    /// A suspend is a stall that the clock of the keys doesn't show.
    mutating func followSleep() { if !isAtRest { stalledBehind = lastPress?.key } }

    /// What `stalledBehind` would be for a press at that time.
    func latestStall(until time: Microseconds) -> KeyCode? { stall(until: time) ?? stalledBehind }

    /// The last key of a scan that has no end, if a press at that time may begin another.
    func lastKeyOfScan(aheadOf time: Microseconds) -> KeyCode? {
        guard lineHasScan, let key = stall(until: time) else { return nil }
        return key.mayBeSuffix || silence(until: time) >= ScanPace.shortestRescan ? key : nil
    }

    /// Whether the press is the end or the suffix of a scan that has stalled.
    func endsBrokenScan(with press: Event) -> Bool {
        guard lineHasScan, latestStall(until: press.time) != nil else { return false }
        return isAtRest ? silence(until: press.time) < ScanPace.shortestRescan : press.marks.contains(.endsLine)
    }

    /// The last key of a line that has no end, if the silence from there to that time is too long for a scanner.
    private func stall(until time: Microseconds) -> KeyCode? {
        !isAtRest && silence(until: time) > LineRequest.longestStall(atPace: pace.pace ?? 0) ? lastPress?.key : nil
    }

    private func silence(until time: Microseconds) -> Microseconds { time - (lastPress?.time ?? time) }
}

extension KeyCode {
    /// Some reader may have named it as the end of a line.
    package var mayBeSuffix: Bool { self == .tab || !isCharacterKey }
}

/// The pace at which a prompt's text has come. A text that has a scan in it is whole only if it is that one scan.
struct FieldRhythm {
    /// The device that typed the last character, and when.
    private var last: (device: DeviceInfo, time: Microseconds)?
    private var longestGap: Microseconds = 0
    /// The scan's time from key to key, once there is a scan.
    private var pace: Microseconds?
    /// When the first key with no character came behind the last character, as a scanner's suffix does.
    private var suffixTime: Microseconds?
    /// Something that the field doesn't hold, or that the same device didn't type, stands among its characters.
    private var hasSeam: Bool = false

    var hasScan: Bool { pace != nil }

    var hasBrokenScan: Bool {
        guard let pace, let last else { return false }
        let settings = LineRequest.plain.applying(last.device.setup.lines)
        func isStall(_ gap: Microseconds) -> Bool { gap > settings.longestStall(atPace: pace) }
        // Only a scanner that is known to send no suffix may end a code with a silence.
        let hasEnded = settings.gap != nil || suffixTime.map { !isStall($0 - last.time) } == true
        return hasSeam || isStall(longestGap) || !hasEnded
    }

    /// Whether a character came just before this time.
    func isBusy(at time: Microseconds) -> Bool { last.map { time - $0.time <= KeyTrail.machineGap } ?? false }

    mutating func addCharacter(_ press: AlertPress) {
        let gap = last.map { press.event.time - $0.time } ?? 0
        longestGap = max(longestGap, gap)
        if press.isScanned { pace = pace ?? min(gap, KeyTrail.machineGap) }
        if suffixTime != nil || (last?.device ?? press.device) !== press.device { hasSeam = true }
        suffixTime = nil
        last = (press.device, press.event.time)
    }

    mutating func addOtherKey(_ event: Event) {
        guard last?.device.id == event.device, !event.key.mayBeModifier, event.key != .numLock else { return }
        suffixTime = suffixTime ?? event.time
    }

    mutating func addTap() { hasSeam = true }
}

/// An attached device, and the state that its events so far have built up.
package struct DeviceState {
    package let info: DeviceInfo
    /// The flags of its latest key event.
    package private(set) var flags: Modifiers = []
    /// It shows whether the device is in the middle of a line.
    package private(set) var trail: TypingTrail
    /// What the source has missed of this device since its latest press.
    private var unseen: Unseen?
    /// The keys that are down.
    package var held: KeySet = KeySet()
    /// The switches that are on.
    package private(set) var switches: KeySet = KeySet()
    /// The class that each key had at its latest down.
    private var classes: InlineArray<816, KeyClass> = InlineArray(repeating: .command)

    package init(_ info: DeviceInfo) {
        self.info = info
        trail = TypingTrail(of: info)
    }

    /// What a reader of lines that joins now has missed.
    package var joining: Unseen? {
        guard unseen == nil, let press = trail.lastPress else { return unseen }
        var joining = Unseen(.joining, device: info.id, lastPress: press)
        joining.isPastEnd = trail.isPastEnd
        joining.hasScan = trail.pace.hasScan
        return joining
    }

    /// Whether its press at that time is a part of a scan, or of a scan's suffix.
    package func isScanning(at time: Microseconds) -> Bool { trail.pace.covers(time) }

    package mutating func follow(_ event: Event) {
        switch event.kind {
        case .switch: return switches[event.key] = event.value != 0
        case .turn, .scan: return
        case .down:
            classes[Int(event.key.rawValue)] = event.keyClass
            held[event.key] = true
            let leavesTrail = trail.follow(event)
            if leavesTrail, case .some = unseen { unseen = nil }
        case .up: held[event.key] = false
        default: break
        }
        flags = event.flags
    }

    package mutating func follow(_ missed: Unseen) {
        guard !missed.isSleep else { return trail.followSleep() }
        unseen = missed
        trail.breakOff()
        if missed.cause == .overflow, missed.lastPress?.key.isCharacterKey == true {
            trail.pace.expectSuffix(behind: missed.time)
        }
    }

    package mutating func followLoss(at time: Microseconds) { trail.followLoss(at: time) }

    package func keyClass(ofHeld key: KeyCode) -> KeyClass { classes[Int(key.rawValue)] }
}

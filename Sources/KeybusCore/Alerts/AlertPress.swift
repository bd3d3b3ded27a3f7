/// A down or a repeat, with what its device's earlier keys say about it.
struct AlertPress {
    var event: Event
    let device: DeviceInfo
    /// A part of a scan, or of a scan's suffix.
    let isScanned: Bool
    /// The contact has closed again just after it opened.
    let isBounce: Bool
    /// A line has only just ended on its device.
    let isInSuffix: Bool
    /// Its device is in the middle of a text.
    let isAmidTyping: Bool
    /// It came hard on the heels of one of the alert's own character keys, which shows both to be typing.
    var followsOwnCharacter: Bool = false

    init(_ event: Event, on device: DeviceInfo, isScanned: Bool, behind trail: KeyTrail) {
        self.event = event
        self.device = device
        self.isScanned = isScanned
        // A script is faster than any finger, and all of its keys are meant for whoever listens.
        let isScripted = device.setup.isScripted
        isBounce = !isScripted && event.kind == .down && trail.isBounce(event)
        isInSuffix = !isScripted && trail.isInSuffix(at: event.time)
        isAmidTyping = !isScripted && trail.isTyping(at: event.time)
    }

    /// The keys that typing in another window is full of.
    var isTextKey: Bool { event.isCharacter || event.key.isEnter || event.key == .tab }

    /// By how many buttons it moves the focus.
    var focusStep: Int {
        switch (event.key, event.flags.contains(.numLock) ? nil : event.key.keypadDigit) {
        case (.tab, _): event.flags.contains(.shift) ? -1 : 1
        case (.right, _), (.down, _), (_, 6), (_, 2): 1
        case (.left, _), (.up, _), (_, 4), (_, 8): -1
        default: 0
        }
    }
}

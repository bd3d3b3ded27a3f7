/// An attached device, and the state that its events so far have built up.
package struct DeviceState {
    package let info: DeviceInfo
    /// The flags of its latest key event.
    package private(set) var flags: Modifiers = []
    /// Its latest down, modifiers aside. That shows whether the device is in the middle of a line.
    private var lastPress: Event?
    /// What the source has missed of this device since that down.
    private var unseen: Unseen?
    /// Whether only keys with no text have come since its last Enter, as in a scanner's suffix of Enter and Down.
    private var isPastEnter: Bool = false
    private var pace: ScanPace
    /// The switches that are on.
    package private(set) var switches: KeySet = KeySet()
    /// The class that each key had at its latest down.
    private var classes: InlineArray<816, KeyClass> = InlineArray(repeating: .command)

    package init(_ info: DeviceInfo) {
        self.info = info
        pace = ScanPace(of: info)
    }

    /// What a reader of lines that joins now has missed.
    package var joining: Unseen? {
        unseen
            ?? lastPress.map {
                Unseen(.joining(isPastEnter: isPastEnter, isInScan: pace.hasScan), device: info.id, lastPress: $0)
            }
    }

    /// Whether its press at that time is a part of a scan, or of a scan's suffix.
    package func isScanning(at time: Microseconds) -> Bool { pace.covers(time) }

    package mutating func follow(_ event: Event) {
        switch event.kind {
        case .switch: return switches[event.key] = event.value != 0
        case .turn, .scan: return
        case .down:
            classes[Int(event.key.rawValue)] = event.keyClass
            guard event.key.physicalFlag.isEmpty, event.key.isKey else { break }
            lastPress = event
            unseen = nil
            isPastEnter = event.key.isEnter || (isPastEnter && event.key.standsInForCharacter)
            pace.note(event.key, at: event.time)
            if event.key.isEnter { pace.endLine() }
        default: break
        }
        flags = event.flags
    }

    package mutating func follow(_ missed: Unseen) {
        unseen = missed
        isPastEnter = false
        if missed.cause == .overflow, missed.lastPress?.key.isCharacterKey == true {
            pace.noteLostCharacters(at: missed.time)
        }
    }

    package func keyClass(ofHeld key: KeyCode) -> KeyClass { classes[Int(key.rawValue)] }
}

/// An attached device, and what its keys so far have left behind.
package struct DeviceState {
    package let info: DeviceInfo
    /// The flags of its latest key event.
    package private(set) var flags: Modifiers = []
    /// Its latest down, modifiers aside. That shows whether the device is in the middle of a line.
    package private(set) var lastPress: Event?
    /// What the source has missed of this device since that down.
    package private(set) var unseen: Unseen?
    /// Whether only keys with no text have come since its last Enter, as in a scanner's suffix of Enter and Down.
    package private(set) var isPastEnter: Bool = false
    /// The switches that are on.
    package private(set) var switches: KeySet = KeySet()
    /// The class that each key had at its latest down.
    private var classes: InlineArray<816, KeyClass> = InlineArray(repeating: .command)

    package init(_ info: DeviceInfo) { self.info = info }

    package mutating func note(_ event: Event) {
        switch event.kind {
        case .switch: return switches[event.key] = event.value != 0
        case .turn: return
        case .down:
            classes[Int(event.key.rawValue)] = event.keyClass
            guard event.key.physicalFlag.isEmpty, event.key.isKey else { break }
            lastPress = event
            unseen = nil
            isPastEnter = event.key.isEnter || (isPastEnter && event.key.standsInForCharacter)
        default: break
        }
        flags = event.flags
    }

    package mutating func note(_ missed: Unseen) {
        unseen = missed
        isPastEnter = false
    }

    package func keyClass(ofHeld key: KeyCode) -> KeyClass { classes[Int(key.rawValue)] }
}

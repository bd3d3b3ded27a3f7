/// An attached device, and what its keys so far have left behind.
package struct DeviceState {
    package let info: DeviceInfo
    /// The flags of its latest key event.
    package private(set) var flags: Modifiers = []
    /// Its latest down, modifiers aside, or else the latest `unseen`. That shows whether it is in the middle of a line.
    package private(set) var lastPress: Event?
    /// Whether only keys with no text have come since its last Enter, as in a scanner's suffix of Enter and Down.
    package private(set) var isPastEnter: Bool = false
    /// The switches that are on.
    package private(set) var switches: KeySet = KeySet()
    /// The class that each key had at its latest down.
    private var classes: InlineArray<816, KeyClass> = InlineArray(repeating: .command)

    package init(_ info: DeviceInfo) { self.info = info }

    package mutating func note(_ event: Event) {
        switch event.kind {
        case .unseen: return (lastPress, isPastEnter) = (event, false)
        case .switch: return switches[event.key] = event.value != 0
        case .turn: return
        case .down:
            classes[Int(event.key.rawValue)] = event.keyClass
            if event.key.physicalFlag.isEmpty, event.key.isKey {
                (lastPress, isPastEnter) = (event, event.key.isEnter || (isPastEnter && event.key.standsInForCharacter))
            }
        default: break
        }
        flags = event.flags
    }

    package func keyClass(ofHeld key: KeyCode) -> KeyClass { classes[Int(key.rawValue)] }
}

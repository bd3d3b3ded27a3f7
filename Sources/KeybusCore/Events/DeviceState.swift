/// An attached device, and what its keys so far have left behind.
package struct DeviceState {
    package let info: DeviceInfo
    /// The flags of its latest key event.
    package private(set) var flags: Modifiers = []
    /// The class that each key had at its latest down.
    private var classes: InlineArray<816, KeyClass> = InlineArray(repeating: .command)

    package init(_ info: DeviceInfo) { self.info = info }

    package mutating func note(_ event: Event) {
        flags = event.flags
        if case .down = event.kind { classes[Int(event.key.rawValue)] = event.keyClass }
    }

    package func keyClass(ofHeld key: KeyCode) -> KeyClass { classes[Int(key.rawValue)] }
}

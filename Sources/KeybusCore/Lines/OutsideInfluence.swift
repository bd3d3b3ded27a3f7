/// What the other devices have done to a line, through the locks and modifiers that they share with its own.
struct OutsideInfluence {
    var hasOwnCapsLock: Bool = false
    private(set) var hasBorrowedModifier: Bool = false
    private var hasSwappedCase: Bool = false

    mutating func note(_ press: Event, meaning: LineKey) {
        if press.borrowsModifier { hasBorrowedModifier = true }
        guard press.flags.contains(.capsLock), case .text(let typed) = meaning else { return }
        if Unicode.Scalar(typed.firstScalar)?.properties.changesWhenCaseMapped == true { hasSwappedCase = true }
    }

    func warning(for device: DeviceInfo) -> String? {
        if hasSwappedCase, !hasOwnCapsLock, !device.isDedicated {
            "Caps Lock is on, which swaps the case of what device \(device.id) types. 'keybus dedicate' gives a scanner locks of its own."
        } else if hasBorrowedModifier {
            "Another device held a modifier while device \(device.id) typed. 'keybus dedicate' keeps a scanner clear of that."
        } else {
            nil
        }
    }
}

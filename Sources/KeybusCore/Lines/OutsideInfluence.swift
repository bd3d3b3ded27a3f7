/// What the other devices have done to a line, through the locks and modifiers that they share with its own.
struct OutsideInfluence {
    var hasOwnCapsLock: Bool = false
    private var hasSwappedCase: Bool = false
    private var hasBorrowedModifier: Bool = false
    private var presses: (count: Int64, first: Microseconds, last: Microseconds) = (0, 0, 0)

    /// A person may hold Shift on a pedal, and mean it. Nobody means that for a scan, which is told by its pace.
    var spoilsScan: Bool {
        hasBorrowedModifier && presses.count >= 4
            && presses.last - presses.first < (presses.count - 1) * 50 * .millisecond
    }

    mutating func note(_ press: Event, meaning: LineKey) {
        presses = (presses.count + 1, presses.count == 0 ? press.time : presses.first, press.time)
        if press.borrowsModifier { hasBorrowedModifier = true }
        if press.flags.contains(.capsLock), case .text(let typed) = meaning, typed.uppercased() != typed.lowercased() {
            hasSwappedCase = true
        }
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

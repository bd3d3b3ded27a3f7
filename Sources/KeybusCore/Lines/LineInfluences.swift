/// What has acted on a line's spelling besides its own keys: the other devices' locks and modifiers, and what the service
/// has learnt of the device.
struct LineInfluences {
    private var marks: Event.Marks = Event.Marks()
    private var hasBorrowedModifier: Bool = false
    private var hasLetter: Bool = false
    /// The line's last key is the one behind which the scanner left Caps Lock on, so that was a suffix and no break.
    private var hasReclaimedCapsLock: Bool = false

    /// Takes each press of the line, its lock keys and its end too.
    mutating func follow(_ press: Event, meaning: LineKey) {
        marks.insert(meaning == .end ? press.marks.subtracting(.borrowsCapsLock) : press.marks)
        if meaning != .nothing { hasReclaimedCapsLock = press.marks.contains(.reclaimsCapsLock) }
        if press.borrowsModifier, meaning != .end, meaning != .nothing { hasBorrowedModifier = true }
        if !hasLetter, case .text(let typed) = meaning { hasLetter = Self.hasCase(typed.firstScalar) }
    }

    mutating func borrowCapsLock() { marks.insert(.borrowsCapsLock) }

    /// Why the line may be spelt wrongly.
    /// - Parameters:
    ///   - isScan: A person may hold Shift on a pedal, and mean it. Nobody means that for a scan.
    ///   - readsDigits: The line's keys are taken for digits, so neither the layout nor Caps Lock matters.
    func doubt(isScan: Bool, readsDigits: Bool) -> LineDoubt? {
        if isScan, hasBorrowedModifier || hasBorrowedCase { return .borrowedModifier }
        guard !readsDigits else { return nil }
        if isScan, marks.contains(.hasOtherLayout) { return .wrongLayout }
        return hasLetter && marks.contains(.isCaseInDoubt) ? .capsLockUnknown : nil
    }

    var hasOtherLayout: Bool { marks.contains(.hasOtherLayout) }

    func warning(for device: DeviceInfo) -> String? {
        if hasBorrowedCase {
            "Caps Lock is on, which swaps the case of what device \(device.id) types. 'keybus dedicate' gives a scanner locks of its own."
        } else if hasBorrowedModifier {
            "Another device held a modifier while device \(device.id) typed. 'keybus dedicate' keeps a scanner clear of that."
        } else {
            nil
        }
    }

    private var hasBorrowedCase: Bool { hasLetter && marks.contains(.borrowsCapsLock) && !hasReclaimedCapsLock }

    static func hasCase(_ scalar: UInt32) -> Bool {
        scalar < 0x80
            ? (0x61...0x7A).contains(scalar | 0x20) : Unicode.Scalar(scalar)?.properties.changesWhenCaseMapped == true
    }
}

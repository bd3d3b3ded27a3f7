import KeybusCore
import KeybusInput

/// Answers a dedicated device's lock keys with their LEDs. Under a grab the console no longer does.
struct LockLEDs {
    private var shown: EvdevDevice.LEDs?
    /// The layout has no state for Scroll Lock.
    private var hasScrollLock: Bool = false

    /// Takes each event of the device.
    mutating func follow(_ input: InputEvent) {
        if input.isKeyOrButton, input.key == .scrollLock, input.value == 1 { hasScrollLock.toggle() }
        // Another reader of the node may have set it. The kernel passes over a write that changes nothing.
        if let lock = input.lock, shown?.locks.contains(lock) != (input.value != 0) { shown = nil }
    }

    mutating func show(_ locks: Modifiers, on device: EvdevDevice) {
        let wanted = EvdevDevice.LEDs(locks: locks, hasScrollLock: hasScrollLock)
        guard wanted != shown else { return }
        shown = wanted
        device.show(wanted)
    }
}

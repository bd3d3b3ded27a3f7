import KeybusCore
import KeybusInput

/// The layout and the modifiers that keyboards share. A dedicated device has one to itself.
package final class SharedModifiers {
    package let translator: KeyTranslator
    /// How many devices hold each key. The layout hears only of the first down and the last up.
    private let holders: UnsafeMutablePointer<UInt16> = .allocate(capacity: KeyCode.count)
    /// The flags of the held keys themselves. Shift is held for a chord even where it has switched the layout instead.
    private var heldFlags: Modifiers = []
    private var capsLockOwner: CapsLockOwner = CapsLockOwner()
    /// How many keyboards an alert has grabbed, how the locks stood before the first grab, and which of them the desktop has
    /// seen toggled since.
    private var grab: (count: Int, locks: KeyTranslator.Locks, toggled: Modifiers)?

    package init(_ keymap: Keymap) throws(KeybusError) {
        translator = try KeyTranslator(keymap)
        holders.initialize(repeating: 0, count: KeyCode.count)
    }

    deinit { holders.deallocate() }

    var flags: Modifiers { translator.flags.union(heldFlags) }

    /// Whether a modifier is held that is none of these keys.
    func isAnyHeld(besides own: @autoclosure () -> KeySet) -> Bool {
        !heldFlags.isEmpty && !flags(ofHeldBesides: own()).isEmpty
    }

    /// Takes a down that has had its effect, and gives the marks that say whose Caps Lock it came under.
    func capsLockMarks(of down: Event, wasOn: Bool, step: CapsLockStep.Standing, trail: () -> TypingTrail?)
        -> Event.Marks
    {
        let isLockInPlay =
            wasOn || translator.flags.contains(.capsLock) || step.isLost
            || (down.key.mayBeSuffix && capsLockOwner.isClaimed)
        guard isLockInPlay || down.marks.contains(.endsLine), let trail = trail() else { return Event.Marks() }
        return capsLockOwner.follow(down, isOn: wasOn, step: step, trail: trail)
    }

    func lose(eventsOf device: UInt32) { capsLockOwner.lose(eventsOf: device) }

    /// For when a press of the lock may have had no effect, as at a suspend or under a grab.
    func disownCapsLock() { capsLockOwner.disown() }

    /// Takes the state of a lock from an LED.
    @inline(never) func follow(_ lock: Modifiers, isOn: Bool) {
        if lock == .capsLock, isOn, !translator.flags.contains(lock) { capsLockOwner.disown() }
        translator.set(lock, isOn: isOn)
    }

    /// Counts a key as held whose press has had its effect on the locks already.
    func count(_ key: KeyCode) { holders[Int(key.rawValue)] += 1 }

    /// - Parameter isPress: False for a key that was found held. That acts as a modifier, but toggles no lock.
    /// - Returns: Those of Ctrl, Alt, Shift and Meta that the key sets.
    @discardableResult func hold(_ key: KeyCode, isPress: Bool) -> Modifiers {
        holders[Int(key.rawValue)] += 1
        let isFirst = holders[Int(key.rawValue)] == 1
        guard !translator.isModifier(key) else { return hold(modifier: key, isFirst: isFirst) }
        if isFirst, isPress { translator.press(key) }
        return []
    }

    @inline(never) private func hold(modifier key: KeyCode, isFirst: Bool) -> Modifiers {
        if isFirst {
            translator.press(key)
            updateHeldFlags()
        }
        // The key may be a modifier in only one of the layouts.
        return translator.keymap.possibleRole(of: key).intersection(flags).intersection(.chord)
    }

    @inline(never) func release(_ key: KeyCode) {
        holders[Int(key.rawValue)] -= 1
        guard holders[Int(key.rawValue)] == 0 else { return }
        translator.release(key)
        if translator.isModifier(key) { updateHeldFlags() }
    }

    /// Takes a down that has had its effect, of a device that is not grabbed.
    func follow(ungrabbed key: KeyCode) {
        // The layout may give a lock's key another job.
        if let lock = key.lock, translator.heldLocks.contains(lock) { grab?.toggled.formSymmetricDifference(lock) }
    }

    /// Nobody else sees a Caps Lock that is pressed under a grab, so the locks go back to where the desktop has them.
    func setGrabbed(isOn: Bool) {
        // A lock goes off only at its key's release, which the desktop will see of a press that came ahead of the grab.
        for key in [KeyCode.capsLock, .numLock] where grab == nil && !translator.isModifier(key) {
            translator.release(key)
        }
        let (count, locks, toggled) = grab ?? (0, translator.locks, [])
        grab = isOn || count > 1 ? (count + (isOn ? 1 : -1), locks, toggled) : nil
        guard grab == nil else { return }
        let hadCapsLock = translator.flags.contains(.capsLock)
        translator.locks = locks
        for lock in [Modifiers.capsLock, .numLock] where toggled.contains(lock) {
            translator.set(lock, isOn: !translator.flags.contains(lock))
        }
        if hadCapsLock != translator.flags.contains(.capsLock) { disownCapsLock() }
    }

    /// Changes the layout. The locks and the held modifiers carry over.
    func change(to keymap: Keymap) throws(KeybusError) {
        guard keymap.layout != translator.keymap.layout else { return }
        let locks = translator.flags
        try translator.change(to: keymap)
        for key in keymap.modifierKeys where holders[Int(key.rawValue)] > 0 { translator.press(key) }
        for lock in [Modifiers.capsLock, .numLock] { translator.set(lock, isOn: locks.contains(lock)) }
        updateHeldFlags()
    }

    private func updateHeldFlags() { heldFlags = flags(ofHeldBesides: KeySet()) }

    @inline(never) private func flags(ofHeldBesides ignored: KeySet) -> Modifiers {
        let keymap = translator.keymap
        var flags: Modifiers = []
        for key in keymap.modifierKeys.subtracting(ignored) where holders[Int(key.rawValue)] > 0 {
            flags.formUnion(keymap.flags(ofHeld: key))
        }
        return flags
    }
}

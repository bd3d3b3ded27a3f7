import KeybusCore
import KeybusInput

/// The layout and the modifiers that keyboards share. A dedicated device has one to itself.
package final class SharedModifiers {
    let translator: KeyTranslator
    /// How many devices hold each key. The layout hears only of the first down and the last up.
    private let holders: UnsafeMutablePointer<UInt16> = .allocate(capacity: KeyCode.count)
    private var physicalFlags: Modifiers = []

    package init(_ keymap: Keymap) throws(KeybusError) {
        translator = try KeyTranslator(keymap)
        holders.initialize(repeating: 0, count: KeyCode.count)
    }

    deinit { holders.deallocate() }

    var flags: Modifiers { translator.flags.union(physicalFlags) }

    /// - Parameter isPress: False for a key that was found held. That acts as a modifier, but toggles no lock.
    func hold(_ key: KeyCode, isPress: Bool) {
        let count = holders + Int(key.rawValue)
        count.pointee += 1
        guard count.pointee == 1 else { return }
        physicalFlags.formUnion(key.physicalFlag)
        if isPress || translator.isModifier(key) { translator.press(key) }
    }

    func release(_ key: KeyCode) {
        let count = holders + Int(key.rawValue)
        count.pointee -= 1
        guard count.pointee == 0 else { return }
        physicalFlags.subtract(key.physicalFlag)
        translator.release(key)
    }
}

/// What a dedicated device's Caps Lock LED has shown it. That lags behind the lock while the device's keys wait in a queue.
package struct CapsLockLED {
    private var isLit: Bool
    private var lastChange: Microseconds = .min

    package init(isLit: Bool) { self.isLit = isLit }

    package mutating func set(isLit new: Bool, at time: @autoclosure () -> Microseconds) {
        if new != isLit { (isLit, lastChange) = (new, time()) }
    }

    /// Whether a scanner that goes by the LED has had a wrong idea of the lock at this press.
    /// - Parameter isOn: The lock's state, for any press but that of Caps Lock.
    func misleads(at press: Event, isOn: Bool) -> Bool {
        let hasChangedSince = press.time < lastChange
        // It takes that change for the answer to this press, though it was the answer to the last.
        return press.key == .capsLock ? hasChangedSince : (isLit != hasChangedSince) != isOn
    }
}

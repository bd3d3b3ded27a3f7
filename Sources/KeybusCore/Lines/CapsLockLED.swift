/// A dedicated device's Caps Lock LED over time. The LED lags behind the lock while the device's keys wait in a queue.
package struct CapsLockLED {
    private var isLit: Bool
    private var lastChange: Microseconds = .min

    package init(isLit: Bool) { self.isLit = isLit }

    package mutating func set(isLit new: Bool, at time: @autoclosure () -> Microseconds) {
        if new != isLit { (isLit, lastChange) = (new, time()) }
    }

    /// Whether a scanner that goes by the LED has had a wrong idea of the lock at this press.
    /// - Parameter wasOn: How the lock stood ahead of the press.
    func misleads(at press: Event, wasOn: Bool) -> Bool {
        let hasChangedSince = press.time < lastChange
        let wasLit = isLit != hasChangedSince
        // A scanner takes the late answer to its previous toggle for the answer to this one.
        return wasLit != wasOn || (press.key == .capsLock && hasChangedSince)
    }
}

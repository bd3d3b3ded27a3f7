/// A dedicated device's Caps Lock LED over time. The LED lags behind the lock while the device's keys wait in a queue.
package struct CapsLockLED {
    private var isLit: Bool
    private var lastChange: Microseconds = .min
    /// The lock has been repaired, and the LED has not been set since.
    private var owesRepair: Bool = false
    /// Up to this time, a scanner may still go by how the LED stood ahead of the last repair.
    private var staleUntil: Microseconds = .min

    package init(isLit: Bool) { self.isLit = isLit }

    package mutating func set(isLit new: Bool, at time: @autoclosure () -> Microseconds) {
        defer { owesRepair = false }
        guard new != isLit else { return }
        isLit = new
        lastChange = time()
        if owesRepair { staleUntil = lastChange + ScanPace.slowestGap }
    }

    mutating func expectRepair() { owesRepair = true }

    /// Whether a repair, which no scanner waits for, may have changed the lock after the scanner had looked at its LED.
    /// - Parameter wasOn: How the lock stood ahead of the press.
    func mayHideRepair(at press: Event, wasOn: Bool) -> Bool {
        press.time <= staleUntil || (owesRepair && isLit != wasOn)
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

/// Which of the shared devices means the Caps Lock that is on. The letters of any other's scan may have the wrong case.
package struct CapsLockOwner {
    /// 0 for the desktop, or for nobody.
    private var device: UInt32 = 0
    /// The owner's line in which it turned the lock on has not ended.
    private var isInLine: Bool = false
    /// Who had the lock when another device last turned it off.
    private var displaced: (owner: UInt32, by: UInt32, time: Microseconds)?
    /// The devices that have lost events in their present lines. One of two presses of the lock may be among those.
    private var damaged: [UInt32] = []

    package init() {}

    /// Takes a down of a shared device, and says whether it came under a lock that is not that device's own.
    /// - Parameters:
    ///   - isOn: How the lock stood ahead of it.
    ///   - hasBrokenOff: Whether the device's last scan fell silent with no end.
    @inline(never) package mutating func follow(_ down: Event, isOn: Bool, hasBrokenOff: () -> Bool) -> Bool {
        if isOn, isInLine, device == down.device, hasBrokenOff() { device = 0 }
        let isBorrowed = isOn && device != down.device
        if !isOn {
            device = damaged.contains(down.device) ? 0 : down.device
            isInLine = true
        }
        if down.key == .capsLock { toggle(by: down, wasOn: isOn) }
        if down.marks.contains(.endsLine), device == down.device { isInLine = false }
        if down.marks.contains(.endsLine), let index = damaged.firstIndex(of: down.device) { damaged.remove(at: index) }
        return isBorrowed
    }

    package mutating func passToDesktop() { device = 0 }

    package mutating func lose(eventsOf device: UInt32) {
        damaged = damaged.filter { $0 != device }.suffix(Limit.devices.value) + [device]
        if self.device == device { self.device = 0 }
    }

    /// A scanner that turns another's lock off and on again only hands it back.
    private mutating func toggle(by down: Event, wasOn: Bool) {
        if !wasOn, let displaced, displaced.by == down.device, down.time - displaced.time < ScanPace.longestSilence {
            device = displaced.owner
            isInLine = false
        }
        displaced = wasOn && device != down.device ? (device, down.device, down.time) : nil
    }
}

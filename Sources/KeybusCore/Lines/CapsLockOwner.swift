/// Which of the shared devices means the Caps Lock that is on. The letters of any other's scan may have the wrong case.
package struct CapsLockOwner {
    /// 0 for the desktop, or for nobody.
    private var device: UInt32 = 0
    /// The owner's line in which it turned the lock on has not ended.
    private var isInLine: Bool = false
    /// When the lock was last off. A silence ahead of that can't have left it on.
    private var lastOff: Microseconds = 0
    /// Who had the lock when another device last turned it off.
    private var displaced: (owner: UInt32, by: UInt32, time: Microseconds)?
    /// The device that has lost the lock by falling silent behind a key that may be its suffix. Only a reader knows if it is.
    private var claim: (device: UInt32, suffix: KeyCode)?

    package init() {}

    package var isClaimed: Bool { claim != nil }

    /// Takes a down of a shared device, and gives the marks that say whose lock it came under.
    /// - Parameters:
    ///   - isOn: How the lock stood ahead of it.
    ///   - trail: What the device has typed ahead of it.
    @inline(never) package mutating func follow(
        _ down: Event, isOn: Bool, step: CapsLockStep.Standing, trail: TypingTrail
    ) -> Event.Marks {
        if isOn, isInLine, device == down.device, down.time - lastOff > LineRequest.usualStall,
            let key = trail.lastKeyOfScan(aheadOf: down.time)
        {
            device = 0
            claim = key.mayBeSuffix && (trail.stalledBehind ?? key) == key ? (down.device, key) : nil
        }
        var marks = step.isLost || (isOn && device != down.device) ? Event.Marks.borrowsCapsLock : Event.Marks()
        if followClaim(down, trail: trail) { marks.insert(.reclaimsCapsLock) }
        if !isOn {
            // One of two presses of the lock may be among the lost keys.
            device = !step.isKept || trail.hasLoss(at: down.time) ? 0 : down.device
            (isInLine, lastOff) = (true, down.time)
        }
        if down.key == .capsLock { toggle(by: down, wasOn: isOn) }
        // One of two presses of the lock may have fallen into the stall.
        if device == down.device, trail.endsBrokenScan(with: down) { device = 0 }
        if down.marks.contains(.endsLine), device == down.device { isInLine = false }
        return marks
    }

    package mutating func disown() { (device, claim) = (0, nil) }

    package mutating func lose(eventsOf device: UInt32) {
        if self.device == device { self.device = 0 }
        claim = nil
    }

    /// Whether the down is the claim's suffix. Another device's toggle ends the claim, and so does a scan that stops otherwise.
    private mutating func followClaim(_ down: Event, trail: TypingTrail) -> Bool {
        guard let (claimant, suffix) = claim else { return false }
        let isOwn = claimant == down.device
        let stalledBehind = trail.latestStall(until: down.time) ?? suffix
        let isVoid = isOwn ? down.marks.contains(.endsLine) || stalledBehind != suffix : down.key == .capsLock
        if isVoid { claim = nil }
        return isOwn && !isVoid && down.key == suffix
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

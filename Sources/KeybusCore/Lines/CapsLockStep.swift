/// Whether a shared device's presses of Caps Lock have all had their effect. A scanner that has one without effect spells the
/// rest of its code in the wrong case, and then leaves the lock on.
package struct CapsLockStep {
    package enum Standing {
        case kept, mayBeLost, lost

        // These match patterns, since another module's `==` is a generic call that every key would pay for.
        package var isKept: Bool { if case .kept = self { true } else { false } }
        package var isLost: Bool { if case .lost = self { true } else { false } }
    }

    package private(set) var standing: Standing = .kept
    /// A scan goes on only with a key that comes by then.
    private var until: Microseconds = 0
    /// The scan has ended, though a press of the lock may follow its end.
    private var isPastEnd: Bool = false
    /// The latest line has a letter.
    private var hasLetter: Bool = false
    private var hasOddPresses: Bool = false

    package init() {}

    /// A scanner that wakes may have pressed the lock before anybody had it open.
    package mutating func open(at time: Microseconds) {
        (standing, until, isPastEnd, hasLetter) = (.mayBeLost, time + ScanPace.slowestGap, false, false)
    }

    package mutating func beginGrab() { hasOddPresses = false }

    /// The presses of the lock that came under the grab are taken back. Gives whether that puts the device out of step.
    package mutating func endGrab(at time: Microseconds) -> Bool {
        if hasOddPresses { (standing, until) = (.lost, time + ScanPace.shortestRescan) }
        return hasOddPresses
    }

    /// While the step is kept, only the lock's own downs matter.
    package mutating func follow(_ down: Event) {
        if down.key == .capsLock { hasOddPresses.toggle() }
        let endsLine = down.marks.contains(.endsLine)
        let beginsLine = isPastEnd && !endsLine && !down.key.mayBeSuffix
        // A code may have several lines under one press of the lock, but a line with no letter has needed none.
        if down.time > until || (standing == .mayBeLost && beginsLine && !hasLetter) { standing = .kept }
        until = down.time + ScanPace.shortestRescan
        if beginsLine { (isPastEnd, hasLetter) = (false, false) }
        if endsLine { isPastEnd = true }
        if LineInfluences.hasCase(down.text.firstScalar) { hasLetter = true }
    }
}

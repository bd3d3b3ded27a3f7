/// Gathers what a reader of lines has not been given of one device, until the reader can be told.
package struct MissedTyping {
    package let device: DeviceInfo
    package private(set) var clearance: Clearance
    package private(set) var hasCoverChanged: Bool = false
    /// It follows the presses that the reader gets too, since a scan may lie on both sides of a cover's edge.
    private var trail: TypingTrail
    /// Whether the trail's last press was withheld or dropped, and has not been told of.
    private var hasMissedPress: Bool = false
    /// What was known at the start, or what the source itself has missed, if no press has been missed since.
    private var report: Unseen?
    /// The reader came under the cover that is in place, so it has not had the presses that the cover hid before.
    private var hasJoinedUnderCover: Bool
    /// What that cover had hidden by then, for a reader that was there before with its cursor.
    private var hiddenWhileAway: (hasTyped: Bool, hasScanned: Bool) = (false, false)
    private var hasTyped: Bool = false
    private var hasScanned: Bool = false

    package init(joining state: DeviceState, clearance: Clearance) {
        device = state.info
        self.clearance = clearance
        trail = state.trail
        report = state.joining
        hasJoinedUnderCover = clearance.cover != nil
    }

    /// For a reader that the history has told all that came before.
    package mutating func forgetPast() { report = nil }

    /// For a reader that comes back by its cursor during a grab. The history learns what a grab hid only at its end.
    package mutating func takeOverHidden(of log: MissedTyping) { hiddenWhileAway = (log.hasTyped, log.hasScanned) }

    /// Takes a press that the reader gets.
    package mutating func pass(_ press: Event) { trail.follow(press) }

    package mutating func miss(_ press: Event) {
        guard press.kind == .down else { return }
        let leavesTrail = trail.follow(press)
        guard leavesTrail else { return }
        hasMissedPress = true
        report = nil
        // What a prompt has taken is not lost, and an end by itself is no typing.
        guard press.keyClass != .command, !press.marks.contains(.isPrompted), !trail.isPastEnd else { return }
        hasTyped = true
        hasScanned = hasScanned || trail.pace.hasScan
    }

    package mutating func receive(_ unseen: Unseen) {
        report = unseen
        hasMissedPress = false
        trail.breakOff()
    }

    package mutating func follow(_ new: Clearance) {
        if new.cover != clearance.cover { hasCoverChanged = true }
        clearance = new
        guard hasJoinedUnderCover, new.cover == nil else { return }
        hasJoinedUnderCover = false
        // The history has left such a reader in the line that the cover cut, whose end it must now hear of.
        if trail.isPastEnd || hiddenWhileAway.hasTyped { hasMissedPress = true }
        // To tell this sooner would show a reader that comes again and again when something was typed.
        hasTyped = hasTyped || hiddenWhileAway.hasTyped
        hasScanned = hasScanned || hiddenWhileAway.hasScanned
    }

    /// Makes the next report tell of a cover that was in place before the reader knew of the device.
    package mutating func includeStandingCover() {
        if clearance.cover != nil { hasCoverChanged = true }
    }

    package mutating func takeReport() -> Unseen? {
        guard hasMissedPress || report != nil || hasCoverChanged else { return nil }
        defer {
            hasMissedPress = false
            report = nil
            hasCoverChanged = false
            hasTyped = false
            hasScanned = false
        }
        let lastPress = hasMissedPress ? trail.lastPress : nil
        let isCovered = hasCoverChanged || lastPress.map(clearance.allows) == false
        if !isCovered, let report { return report }
        let cover = Unseen.Cause.cover(
            clearance.latestCover, isOver: clearance.cover == nil, hidTyping: hasTyped || report != nil)
        var unseen = Unseen(
            isCovered ? cover : .backlog, device: device.id, lastPress: lastPress ?? report?.lastPress,
            at: report?.time ?? 0)
        unseen.isPastEnd = hasMissedPress && trail.isPastEnd
        unseen.hasScan = hasScanned
        return unseen
    }
}

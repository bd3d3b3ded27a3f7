/// Gathers what a reader of lines has not been given of one device, until the reader can be told.
package struct MissedTyping {
    package let device: DeviceInfo
    package private(set) var clearance: Clearance
    package private(set) var hasCoverChanged: Bool = false
    /// The latest press that was withheld or dropped.
    private var lastPress: Event?
    /// What was known at the start, or what the source itself has missed, if no press has been missed since.
    private var report: Unseen?
    private var hasTyped: Bool = false

    package init(joining state: DeviceState, clearance: Clearance) {
        device = state.info
        self.clearance = clearance
        report = state.joining
    }

    /// For a reader that the history has told all that came before.
    package mutating func forgetPast() { report = nil }

    package mutating func miss(_ press: Event) {
        guard press.kind == .down, press.key.physicalFlag.isEmpty, !press.key.isControl else { return }
        lastPress = press
        report = nil
        if press.keyClass != .command { hasTyped = true }
    }

    package mutating func receive(_ unseen: Unseen) {
        report = unseen
        lastPress = nil
    }

    package mutating func follow(_ new: Clearance) {
        if new.cover != clearance.cover { hasCoverChanged = true }
        clearance = new
    }

    /// Makes the next report tell of a cover that was in place before the reader knew of the device.
    package mutating func includeStandingCover() {
        if clearance.cover != nil { hasCoverChanged = true }
    }

    package mutating func takeReport() -> Unseen? {
        guard lastPress != nil || report != nil || hasCoverChanged else { return nil }
        defer {
            lastPress = nil
            report = nil
            hasCoverChanged = false
            hasTyped = false
        }
        guard hasCoverChanged || lastPress.map(clearance.allows) == false else {
            return report ?? Unseen(.backlog, device: device.id, lastPress: lastPress)
        }
        let cover = Unseen.Cause.cover(
            clearance.latestCover, isOver: clearance.cover == nil, hidTyping: hasTyped || report != nil)
        return Unseen(cover, device: device.id, lastPress: lastPress ?? report?.lastPress, at: report?.time ?? 0)
    }
}

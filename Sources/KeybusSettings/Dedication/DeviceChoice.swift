import KeybusCore

/// Chooses the device that `dedicate` takes: one that makes a scan, or one that is no full keyboard and is pressed.
///
/// A press of a keyboard never counts. It may only be the Alt+Tab that brings the terminal to the front.
package struct DeviceChoice {
    private struct Candidate {
        let device: DeviceInfo
        var pace: ScanPace
        /// The downs and ups since its last line, or since its last long silence.
        var keys: [Event] = []
        var hasLoss: Bool = false
    }

    /// `BTN_LEFT`, `BTN_RIGHT` and `BTN_MIDDLE`. A click doesn't choose the mouse, since the user may only be focusing
    /// the terminal.
    private static var clicks: ClosedRange<UInt16> { 0x110...0x112 }

    /// The keyboard whose press was passed over last.
    package private(set) var passedOver: DeviceInfo?
    package private(set) var wasScan: Bool = false
    private let takesAnyPress: Bool
    private let lines: LineRequest
    private var candidates: [UInt32: Candidate] = [:]
    private var chosenID: UInt32?

    /// - Parameters:
    ///   - takesAnyPress: True where the user has named the device.
    ///   - lines: Says where a scan ends.
    package init(takesAnyPress: Bool, lines: LineRequest = .plain) {
        self.takesAnyPress = takesAnyPress
        self.lines = lines
    }

    private var chosen: Candidate? { chosenID.flatMap { candidates[$0] } }
    package var device: DeviceInfo? { chosen?.device }
    package var keys: [Event] { chosen?.keys ?? [] }
    package var hasLoss: Bool { chosen?.hasLoss == true }

    package mutating func receive(_ event: Event, device: DeviceInfo?) {
        if event.kind == .attached, let device {
            candidates[device.id] = Candidate(device: device, pace: ScanPace(of: device))
        }
        for id in candidates.keys where event.isLoss(on: id) { candidates[id]?.hasLoss = true }
        guard event.kind == .down || event.kind == .up, (chosenID ?? event.device) == event.device,
            var candidate = candidates[event.device]
        else { return }
        // With the only reference to its keys, adding one copies none.
        candidates[event.device] = nil
        defer { candidates[event.device] = candidate }
        if chosenID == nil, event.kind == .down, let last = candidate.keys.last(where: { $0.kind == .down }),
            lines.ends(last) || event.time - last.time > ScanPace.longestSilence
        {
            candidate = Candidate(device: candidate.device, pace: ScanPace(of: candidate.device))
        }
        if candidate.keys.count < 8 * Limit.line.value { candidate.keys.append(event) }
        guard event.kind == .down, !Self.clicks.contains(event.key.rawValue) else { return }
        candidate.pace.follow(event.key, at: event.time)
        if candidate.pace.hasScan { wasScan = true }
        if wasScan || takesAnyPress || !isPartOfKeyboard(candidate.device) {
            chosenID = event.device
        } else {
            passedOver = candidate.device
        }
    }

    /// A keyboard often has its media keys on a node of their own.
    private func isPartOfKeyboard(_ node: DeviceInfo) -> Bool {
        node.isFullKeyboard
            || candidates.values.contains {
                $0.device.isFullKeyboard && DedicationRule.isOneDevice($0.device.identity, node.identity)
            }
    }
}

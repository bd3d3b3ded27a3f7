/// An event node that is not read, or not read as it was set up to be, and why.
package struct NodeReport: Equatable, Sendable {
    package enum Reason: String, CaseIterable, Sendable {
        case noKeys = "no_keys"
        case notSelected = "not_selected"
        case otherSeat = "other_seat"
        case ignored
        case notPermitted = "not_permitted"
        case notGrabbed = "not_grabbed"
        case noGroup = "no_group"
        case waitsForUdev = "waits_for_udev"
        case absoluteAxes = "absolute_axes"
        case failed

        /// False where skipping the node is what was meant to happen.
        package var isFault: Bool { ![.noKeys, .notSelected, .otherSeat, .ignored, .absoluteAxes].contains(self) }
    }

    package var identity: DeviceIdentity
    package var reason: Reason
    /// The cause, and the command that mends it.
    package var advice: String
    /// True for a node that has no keys, but has buttons, switches or dials.
    package var hasControls: Bool

    package init(identity: DeviceIdentity, reason: Reason, advice: String, hasControls: Bool = false) {
        self.identity = identity
        self.reason = reason
        self.advice = advice
        self.hasControls = hasControls
    }

    package static var controlsAdvice: String {
        "its buttons are not keys, nor are switches and dials. --controls reads them."
    }

    /// Fails if there are keyboards, and permissions keep this process from all of them.
    package static func requireAccess(devices: [DeviceInfo], skipped: [NodeReport]) throws(KeybusError) {
        guard devices.isEmpty, let node = skipped.first(where: { $0.reason == .notPermitted }) else { return }
        throw KeybusError(.notPermitted, node.sentence)
    }

    package var sentence: String { "\(identity.path ?? "A device") (\(identity.name)): \(advice)" }
}

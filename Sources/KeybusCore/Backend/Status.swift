package struct ServiceStatus: Sendable {
    package struct Listener: Sendable {
        package var pid: Int64
        package var uid: Int64
        package var command: String
        package var seesTyping: Bool
        package var isPausing: Bool
        package var lost: Int64
        /// The devices whose typing it sees through their group.
        package var devices: [UInt32] = []
        package var grants: [String] = []
        package var unit: String?
        package var isInBackground: Bool = false

        package init(pid: Int64, uid: Int64, command: String, seesTyping: Bool, isPausing: Bool, lost: Int64) {
            (self.pid, self.uid, self.command) = (pid, uid, command)
            (self.seesTyping, self.isPausing, self.lost) = (seesTyping, isPausing, lost)
        }
    }

    package let version: String
    package let layout: String
    package let isPaused: Bool
    package let alerts: Int64
    package var listeners: [Listener]
    package let warnings: [String]

    package init(
        version: String, layout: String, isPaused: Bool, alerts: Int64, listeners: [Listener], warnings: [String]
    ) {
        (self.version, self.layout, self.isPaused) = (version, layout, isPaused)
        (self.alerts, self.listeners, self.warnings) = (alerts, listeners, warnings)
    }
}

/// An event node that is not read, or not read as it was set up to be, and why.
package struct NodeReport: Equatable, Sendable {
    package enum Reason: String, Sendable {
        case noKeys = "no_keys"
        case notSelected = "not_selected"
        case otherSeat = "other_seat"
        case ignored
        case notPermitted = "not_permitted"
        case notGrabbed = "not_grabbed"
        case noGroup = "no_group"
        case waitsForUdev = "waits_for_udev"
        case failed

        /// False where skipping the node is what was meant to happen.
        package var isFault: Bool { ![.noKeys, .notSelected, .otherSeat, .ignored].contains(self) }
    }

    package let identity: DeviceIdentity
    package let reason: Reason
    /// The cause, and the command that mends it.
    package let advice: String

    package init(identity: DeviceIdentity, reason: Reason, advice: String) {
        (self.identity, self.reason, self.advice) = (identity, reason, advice)
    }

    package static var controlsAdvice: String {
        "its buttons are not keys, nor are switches and dials. --controls reads them."
    }
    package var hasControls: Bool { advice.hasSuffix(Self.controlsAdvice) }

    package var sentence: String { "\(identity.path ?? "A device") (\(identity.name)): \(advice)" }
}

/// A device that has a blocked key, and that the filter leaves open.
package struct UnfilteredDevice: Equatable, Sendable {
    /// Programs read the text. Later versions may add reasons.
    package struct Reason: Equatable, Sendable {
        package let text: String

        package init(_ text: String) { self.text = text }

        package static var skip: Reason { Reason("skip") }
        package static var builtIn: Reason { Reason("built_in") }
        package static var ignored: Reason { Reason("ignored") }
        package static var notSelected: Reason { Reason("not_selected") }
        package static var otherSeat: Reason { Reason("other_seat") }
        package static var limit: Reason { Reason("limit") }

        var explanation: String {
            switch self {
            case .skip: "a skip line names it"
            case .builtIn: "it is the machine's own touch screen or switch"
            case .ignored: "a udev rule gives it KEYBUS_IGNORE"
            case .notSelected: "no --device pattern names it"
            case .otherSeat: "it belongs to another seat"
            case .limit: "the service reads at most \(Limit.devices.value) devices"
            default: text
            }
        }
    }

    package var identity: DeviceIdentity
    package var reason: Reason

    package init(_ identity: DeviceIdentity, reason: Reason) {
        self.identity = identity
        self.reason = reason
    }

    package var sentence: String {
        "\(identity.path ?? "A device") (\(identity.name)): \(reason.explanation) (\(reason.text))."
    }
}

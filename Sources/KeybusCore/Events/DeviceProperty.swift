/// The udev properties that keybus reads. The service, `check`, `dedicate` and the manual page all go by this list.
package enum DeviceProperty: String, CaseIterable, Sendable {
    case dedicated = "KEYBUS_DEDICATED"
    case group = "KEYBUS_GROUP"
    case layout = "KEYBUS_LAYOUT"
    case lines = "KEYBUS_LINES"
    case optional = "KEYBUS_OPTIONAL"
    case ignore = "KEYBUS_IGNORE"

    package static var prefix: String { "KEYBUS_" }

    package var name: String { rawValue }

    package var example: String {
        switch self {
        case .dedicated, .optional, .ignore: "1"
        case .group: "till"
        case .layout: "de"
        case .lines: "accept=gtin"
        }
    }

    package var meaning: String {
        switch self {
        case .dedicated: "The device is grabbed, has its own modifiers, and answers only alerts that name it."
        case .group: "Members of that group see all that the device types."
        case .layout: "A dedicated device's layout. Without it, that is the system's first Latin layout, or us."
        case .lines:
            "The flags of 'keybus lines' that hold for every reader of the device. 'keybus dedicate' writes it."
        case .optional: "The dedicated device may be away, as a scanner that sleeps is. That is then no finding."
        case .ignore:
            "The device is never opened. Yubico's keys are ignored by default, though filtered, and 0 overrides that."
        }
    }
}

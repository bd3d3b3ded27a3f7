extension Status {
    /// A device that has a blocked key, and that the filter leaves open.
    public struct Unfiltered: Hashable, Sendable, CustomStringConvertible {
        /// Why a device is left open. Later versions may add reasons.
        public struct Reason: Hashable, Sendable, CustomStringConvertible {
            /// The reason's name on the bus, such as `built_in`.
            public let description: String

            package init(_ name: String) { description = name }

            /// A `skip` line names it.
            public static let skip: Reason = Reason("skip")
            /// It is the machine's own touch screen or switch.
            public static let builtIn: Reason = Reason("built_in")
            /// A udev rule gives it `KEYBUS_IGNORE`.
            public static let ignored: Reason = Reason("ignored")
            /// No pattern of `serve --device` names it.
            public static let notSelected: Reason = Reason("not_selected")
            /// It belongs to another seat.
            public static let otherSeat: Reason = Reason("other_seat")
            /// The service reads as many devices as it can.
            public static let limit: Reason = Reason("limit")

            fileprivate var explanation: String {
                switch self {
                case .skip: "a skip line names it"
                case .builtIn: "it is the machine's own touch screen or switch"
                case .ignored: "a udev rule gives it KEYBUS_IGNORE"
                case .notSelected: "no --device pattern names it"
                case .otherSeat: "it belongs to another seat"
                case .limit: "the service reads at most \(Limit.devices.value) devices"
                default: description
                }
            }
        }

        package var identity: DeviceIdentity
        /// Why it is left open.
        public package(set) var reason: Reason

        /// Creates one, as a test would. Each parameter sets the property of its name.
        public init(name: String, path: String? = nil, reason: Reason) {
            self.init(DeviceIdentity(name: name, path: path), reason: reason)
        }

        package init(_ identity: DeviceIdentity, reason: Reason) {
            self.identity = identity
            self.reason = reason
        }

        /// The device's name.
        public var name: String { identity.name }
        /// Its event node.
        public var path: String? { identity.path }
        /// The device and the reason, in a sentence.
        public var description: String { "\(path ?? "A device") (\(name)): \(reason.explanation) (\(reason)).".visible }
    }
}

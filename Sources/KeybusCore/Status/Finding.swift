package typealias Finding = Status.Finding

extension Status {
    /// Something that is wrong. All that `keybus status` complains of is one list of these.
    public struct Finding: Hashable, Sendable, CustomStringConvertible {
        /// What programs read, such as `device_missing` or `no_reader`. Later versions may add codes.
        public package(set) var code: String
        /// What is wrong.
        public package(set) var description: String
        /// A shell's command that mends it, where one can.
        public package(set) var command: String?

        /// Creates a finding, as a test would. Each parameter sets the property of its name.
        public init(code: String, description: String, command: String? = nil) {
            self.code = code
            self.description = description
            self.command = command
        }
    }
}

extension Finding {
    /// How bad it is, and which field of the JSON shows it.
    package enum Class: Sendable {
        /// The service's own set-up is wrong. It is in `warnings` and in `problems`.
        case setup
        /// The service can't be asked, or a device can't be read. It is in `problems`.
        case fault
        /// The box can't do its job, though the service itself is well. It is in `findings`.
        case obstacle
        /// The same, but it may pass by itself, so only `status --strict` fails for it. It is in `findings`.
        case hint
    }

    /// Programs read the text, which is the finding's code. Later versions may add codes.
    package struct Kind: Hashable, Sendable {
        package let text: String

        package init(_ text: String) { self.text = text }

        package static var badSetup: Kind { Kind("bad_setup") }
        package static var serviceUnavailable: Kind { Kind("service_unavailable") }
        package static var deviceNotRead: Kind { Kind("device_not_read") }
        package static var deviceMissing: Kind { Kind("device_missing") }
        package static var deviceNotDedicated: Kind { Kind("device_not_dedicated") }
        package static var filter: Kind { Kind("filter") }
        package static var noLEDRight: Kind { Kind("no_led_right") }
        package static var capsLockUnknown: Kind { Kind("caps_lock_unknown") }
        package static var readerStalled: Kind { Kind("reader_stalled") }
        package static var noReader: Kind { Kind("no_reader") }
        package static var clientRefused: Kind { Kind("client_refused") }

        /// The class of each code.
        package static var classes: [Kind: Class] {
            [
                badSetup: .setup,
                serviceUnavailable: .fault,
                deviceNotRead: .fault,
                deviceMissing: .obstacle,
                deviceNotDedicated: .obstacle,
                filter: .obstacle,
                noLEDRight: .obstacle,
                capsLockUnknown: .obstacle,
                readerStalled: .obstacle,
                noReader: .hint,
                clientRefused: .hint,
            ]
        }

        /// A code of a later version counts as an obstacle.
        package var `class`: Class { Self.classes[self] ?? .obstacle }
        /// Whether the field `findings` shows it.
        package var isListed: Bool { self.class == .obstacle || self.class == .hint }
    }

    package var kind: Kind { Kind(code) }

    package init(_ kind: Kind, _ description: String, command: String? = nil) {
        self.init(code: kind.text, description: description, command: command)
    }
}

// The three fields of the JSON.
extension [Finding] {
    package var warnings: [String] { filter { $0.kind.class == .setup }.map(\.description) }
    package var problems: [String] { filter { !$0.kind.isListed }.map(\.description) }
    package var listed: [Finding] { filter(\.kind.isListed) }
}

/// Something that is wrong. All that `status` complains of is one list of these.
package struct Finding: Equatable, Sendable {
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

    /// Programs read the text. Later versions may add codes.
    package struct Code: Hashable, Sendable {
        package let text: String

        package init(_ text: String) { self.text = text }

        package static var badSetup: Code { Code("bad_setup") }
        package static var serviceUnavailable: Code { Code("service_unavailable") }
        package static var deviceNotRead: Code { Code("device_not_read") }
        package static var deviceMissing: Code { Code("device_missing") }
        package static var deviceNotDedicated: Code { Code("device_not_dedicated") }
        package static var filter: Code { Code("filter") }
        package static var noLEDRight: Code { Code("no_led_right") }
        package static var capsLockUnknown: Code { Code("caps_lock_unknown") }
        package static var readerStalled: Code { Code("reader_stalled") }
        package static var noReader: Code { Code("no_reader") }
        package static var clientRefused: Code { Code("client_refused") }

        /// The class of each code.
        package static var classes: [Code: Class] {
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

    package var code: Code
    /// What is wrong.
    package var message: String
    /// A shell's command that mends it, where one can.
    package var command: String?

    package init(_ code: Code, _ message: String, command: String? = nil) {
        self.code = code
        self.message = message
        self.command = command
    }
}

// The three fields of the JSON.
extension [Finding] {
    package var warnings: [String] { filter { $0.code.class == .setup }.map(\.message) }
    package var problems: [String] { filter { !$0.code.isListed }.map(\.message) }
    package var listed: [Finding] { filter(\.code.isListed) }
}

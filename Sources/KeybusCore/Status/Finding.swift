/// Something that keeps the box from doing its job, though the service itself is well.
package struct Finding: Equatable, Sendable {
    /// Programs read this. Later versions may add codes.
    package struct Code: Hashable, Sendable {
        package let text: String

        package init(_ text: String) { self.text = text }

        package static var deviceMissing: Code { Code("device_missing") }
        package static var deviceNotDedicated: Code { Code("device_not_dedicated") }
        package static var noReader: Code { Code("no_reader") }
        package static var clientRefused: Code { Code("client_refused") }
        package static var filter: Code { Code("filter") }
        package static var capsLockLED: Code { Code("caps_lock_led") }
        package static var all: [Code] {
            [deviceMissing, deviceNotDedicated, noReader, clientRefused, filter, capsLockLED]
        }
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

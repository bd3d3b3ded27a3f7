/// A failure, with its cause and the next step in `description`.
public struct KeybusError: Error, Equatable, Sendable, CustomStringConvertible {
    /// The kind of a failure. Later versions may add kinds.
    public struct Code: Hashable, Sendable, CustomStringConvertible {
        /// The name of the kind.
        public let description: String

        /// A key, chord, pattern or alert is not valid.
        public static let invalidArgument: Code = Code(description: "invalidArgument")
        /// No service listens on the socket, or it went away.
        public static let serviceUnavailable: Code = Code(description: "serviceUnavailable")
        /// The process must be in another group.
        public static let notPermitted: Code = Code(description: "notPermitted")
        /// One of the service's limits was reached.
        public static let limitExceeded: Code = Code(description: "limitExceeded")
        /// A recording is missing, damaged or in no known format.
        public static let badRecording: Code = Code(description: "badRecording")
        /// The recording ended before the alert was answered.
        public static let recordingEnded: Code = Code(description: "recordingEnded")
        /// The keyboard layout is not installed.
        public static let unknownLayout: Code = Code(description: "unknownLayout")
        /// A system call failed, or the service's reply made no sense.
        public static let system: Code = Code(description: "system")
    }

    /// The kind of failure.
    public let code: Code
    /// What failed, and what to do about it.
    public let description: String

    /// The rule that turned a request down, for a bus to give in its own form.
    package var refusal: Refusal?

    package init(_ code: Code, _ description: String) {
        self.code = code
        self.description = description
    }

    /// The same error, marked as the fault of that parameter, so that a bus can name the parameter.
    package func blaming(_ parameter: String) -> KeybusError {
        var error = self
        error.refusal = refusal ?? .invalidParameter(parameter, advice: description)
        return error
    }
}

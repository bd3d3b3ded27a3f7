import KeybusCore

extension Alert {
    /// How an alert ended.
    public struct Answer: Hashable, Sendable, CustomStringConvertible {
        /// What ended an alert. Later versions may add reasons.
        public struct Reason: Hashable, Sendable, CustomStringConvertible {
            /// The reason's name on the bus, such as `enter`.
            public let description: String

            /// Enter chose the button with the focus.
            public static let enter: Reason = Reason(description: "enter")
            /// Esc chose the cancel button, or none.
            public static let escape: Reason = Reason(description: "escape")
            /// The time ran out.
            public static let timeout: Reason = Reason(description: "timeout")
            /// Another program ended it, through `DismissAlert`.
            public static let dismissed: Reason = Reason(description: "dismissed")
            /// One of a button's own keys chose it.
            public static let key: Reason = Reason(description: "key")
        }

        /// The chosen button's index, or -1 if none was chosen.
        public let index: Int
        /// The chosen button's label.
        public let button: String?
        /// What ended the alert.
        public let reason: Reason
        /// A prompt's text, with a button other than cancel.
        public let text: String?
        /// The id of the alert's answerer, where it was that user who ended it.
        public var by: UInt32?

        /// Creates an answer, as a test would. Each parameter sets the property of its name.
        public init(index: Int, button: String? = nil, reason: Reason, text: String? = nil) {
            self.index = index
            self.button = button
            self.reason = reason
            self.text = text
        }

        init(_ answer: AlertAnswer) {
            self.init(
                index: answer.index, button: answer.button, reason: Reason(description: answer.reason.rawValue),
                text: answer.text?.string)
            by = answer.by
        }

        /// The button and the reason, and never a prompt's text.
        public var description: String { "\(button?.visible ?? "no button") (\(reason))" }
    }

    /// An alert that is open, with what it takes to draw it.
    public struct Snapshot: Identifiable, Hashable, Sendable, CustomStringConvertible {
        /// The kind of a prompt's field.
        public enum Field: Hashable, Sendable {
            /// Its text is shown.
            case text
            /// Its text is drawn as dots.
            case secret
        }

        /// The alert's number on the bus.
        public let id: Int64
        /// The title.
        public let title: String
        /// The text under the title.
        public let message: String?
        /// The buttons' labels.
        public let buttons: [String]
        /// The index of the cancel button, if there is one.
        public let cancelIndex: Int?
        /// The index of the button that Enter would choose.
        public let focus: Int
        /// False while another alert covers it.
        public var isTop: Bool = true
        /// For an alert that grabs, whether the grab is in place. A field is live only then.
        public var isGrabbed: Bool?
        /// The time that was left until its timeout when it last changed.
        public var remaining: Duration?
        /// The keys that choose a button, each with that button's index.
        public var keys: [KeyCode: Int] = [:]
        /// For a prompt, its field.
        public var field: Field?
        /// How many characters the field holds, if the process may see that typing.
        public var length: Int?
        /// What the field holds: for the prompt's owner alone, and never a secret.
        public var text: String?
        /// For a prompt, the most characters that its field takes.
        public var maxLength: Int?
        /// True for a prompt that takes only digits.
        public var takesDigits: Bool = false
        /// The indexes of the buttons to draw as a warning.
        public var destructiveIndexes: [Int] = []
        /// The id of another user who may end it.
        public var answerer: UInt32?
        /// False while no device that is plugged in may answer it.
        public var isAnswerable: Bool = true

        /// Creates a snapshot, as a test or a preview would. Each parameter sets the property of its name.
        public init(
            id: Int64, title: String, message: String? = nil, buttons: [String], cancelIndex: Int? = nil, focus: Int
        ) {
            self.id = id
            self.title = title
            self.message = message
            self.buttons = buttons
            self.cancelIndex = cancelIndex
            self.focus = focus
        }

        init(_ state: AlertState) {
            self.init(
                id: state.id, title: state.title, message: state.message, buttons: state.buttons,
                cancelIndex: state.cancel < 0 ? nil : state.cancel, focus: state.focus)
            isTop = state.isTop
            isGrabbed = state.isGrabbed
            remaining = state.remaining.map { .microseconds($0) }
            keys = state.keys
            field = state.field.map { $0 == .secret ? .secret : .text }
            length = state.length
            text = state.text
            maxLength = state.maxLength
            takesDigits = state.takesDigits
            destructiveIndexes = state.destructive
            answerer = state.answerer
            isAnswerable = state.isAnswerable
        }

        /// The title and the buttons.
        public var description: String { "\(title) [\(buttons.joined(separator: ", "))]".visible }
    }
}

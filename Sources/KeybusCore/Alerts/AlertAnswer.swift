/// How an alert ended. Applications know it as `Alert.Answer`.
public struct AlertAnswer: Hashable, Sendable, CustomStringConvertible {
    /// What ended an alert. Later versions may add reasons.
    public struct Reason: Hashable, Sendable, CustomStringConvertible {
        /// The reason's name on the bus, such as `enter`.
        public let description: String

        package init(_ name: String) { description = name }

        /// Enter chose the button with the focus.
        public static let enter: Reason = Reason("enter")
        /// Esc chose the cancel button, or none.
        public static let escape: Reason = Reason("escape")
        /// The time ran out.
        public static let timeout: Reason = Reason("timeout")
        /// Another program ended it, through `DismissAlert`.
        public static let dismissed: Reason = Reason("dismissed")
        /// One of a button's own keys chose it.
        public static let key: Reason = Reason("key")

        package static var all: [Reason] { [enter, escape, timeout, dismissed, key] }
    }

    /// The chosen button's index, or -1 if none was chosen.
    public package(set) var index: Int
    /// The chosen button's label.
    public package(set) var button: String?
    /// What ended the alert.
    public package(set) var reason: Reason
    /// The text in the one place that is wiped afterwards. The service reads only this.
    package var typedText: TypedText?
    /// The id of the alert's answerer, where it was that user who ended it.
    public var by: UInt32?

    /// Creates an answer, as a test would. Each parameter sets the property of its name.
    public init(index: Int, button: String? = nil, reason: Reason, text: String? = nil) {
        self.index = index
        self.button = button
        self.reason = reason
        typedText = text.map { TypedText($0) }
    }

    /// A prompt's text, with a button other than cancel.
    public var text: String? { typedText?.string }

    /// The button and the reason, and never a prompt's text.
    public var description: String { "\(button?.visible ?? "no button") (\(reason))" }
}

/// An open alert, with what it takes to draw it. Applications know it as `Alert.Snapshot`.
public struct AlertState: Identifiable, Hashable, Sendable, CustomStringConvertible {
    /// The kind of a prompt's field.
    public enum Field: String, CaseIterable, Sendable {
        /// Its text is shown.
        case text
        /// Its text is drawn as dots.
        case secret
    }

    /// The alert's number on the bus.
    public package(set) var id: Int64
    /// The title.
    public package(set) var title: String
    /// The text under the title.
    public package(set) var message: String?
    /// The buttons' labels.
    public package(set) var buttons: [String]
    /// The index of the cancel button, if there is one.
    public package(set) var cancelIndex: Int?
    /// The index of the button that Enter would choose.
    public package(set) var focus: Int
    /// False while another alert covers it.
    public var isTop: Bool = true
    /// For an alert that grabs, whether the grab is in place. A field is live only then.
    public var isGrabbed: Bool?
    package var timeLeft: Microseconds?
    /// For how long presses are ignored once it is on top.
    public var arm: Duration = .zero
    /// The patterns of the devices that may answer it. Empty for every shared device.
    public var devices: [String] = []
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
    /// True when a prompt's text was in doubt and has been cleared. Say "Type it again".
    public var retry: Bool = false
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

    /// The time that was left until its timeout when it last changed.
    public var remaining: Duration? {
        get { timeLeft.map { .microseconds($0) } }
        set { timeLeft = newValue.map(Microseconds.init(clamping:)) }
    }

    /// In bytes.
    package var textSize: Int {
        ([title, message ?? "", text ?? ""] + buttons + devices).reduce(0) { $0 + $1.utf8.count }
    }

    /// The title and the buttons.
    public var description: String { "\(title) [\(buttons.joined(separator: ", "))]".visible }
}

import KeybusCore

/// A question that Enter or Esc answers. keybus handles the keys, and the application draws it.
public struct Alert {
    /// How an alert ended.
    public typealias Answer = AlertAnswer
    /// An alert that is open, with what it takes to draw it.
    public typealias Snapshot = AlertState

    /// One of an alert's choices.
    public struct Button {
        /// What a button does. It runs in the context that presented the alert, and `present` waits for it.
        public typealias Action = nonisolated(nonsending) () async throws -> Void

        /// The text on the button.
        public let label: String
        /// True for the button that Esc chooses.
        public private(set) var isCancel: Bool = false
        /// The keys and buttons whose whole press chooses it. The process must be allowed to see them.
        public var keys: [KeyCode]
        /// True for a button that is drawn as a warning. It has the focus at first only if ``Alert/focus`` says so.
        public var isDestructive: Bool = false
        let action: Action?

        /// Creates a button. The action runs if it is chosen.
        public init(_ label: String, keys: [KeyCode] = [], action: Action? = nil) {
            self.label = label
            self.keys = keys
            self.action = action
        }

        /// Creates the button that Esc chooses.
        public static func cancel(_ label: String, keys: [KeyCode] = [], action: Action? = nil) -> Button {
            var button = Button(label, keys: keys, action: action)
            button.isCancel = true
            return button
        }

        /// Creates a button that is drawn as a warning.
        public static func destructive(_ label: String, keys: [KeyCode] = [], action: Action? = nil) -> Button {
            var button = Button(label, keys: keys, action: action)
            button.isDestructive = true
            return button
        }
    }

    /// The title.
    public var title: String
    /// The text under the title.
    public var message: String?
    /// The choices. Without any, they are Cancel and OK.
    public var buttons: [Button]
    /// The index of the button that has the focus at first. Without it, the last that is not destructive has.
    public var focus: Int?
    /// Presses that begin this soon after the alert comes to the top are ignored.
    public var armingDelay: Duration?
    /// How long to wait for an answer.
    public var timeout: Duration?
    /// Globs for the devices that may answer. Without any, all may but the dedicated ones.
    public var devices: [String]
    /// Keeps the keys from the desktop and from every subscriber. The timeout is then 60 s unless given, and 600 s at most.
    public var grabs: Bool
    /// The id of a user who may end the alert too, once it is on top and armed. A tap on that user's page can then answer it.
    public var answerer: UInt32?
    /// Hears of the alert's presentation and dismissal.
    public weak var delegate: (any AlertDelegate)?

    /// Creates an alert. Each parameter sets the property of its name.
    public init(
        _ title: String, message: String? = nil, buttons: [Button] = [], focus: Int? = nil,
        armingDelay: Duration? = nil, timeout: Duration? = nil, devices: [String] = [], grabs: Bool = false,
        answerer: UInt32? = nil, delegate: (any AlertDelegate)? = nil
    ) {
        self.title = title
        self.message = message
        self.buttons = buttons
        self.focus = focus
        self.armingDelay = armingDelay
        self.timeout = timeout
        self.devices = devices
        self.grabs = grabs
        self.answerer = answerer
        self.delegate = delegate
    }

    var options: AlertRequest.Options {
        var options = AlertRequest.Options(title: title)
        options.message = message
        options.buttons = buttons.map(\.label)
        options.cancel = buttons.firstIndex(where: \.isCancel)
        options.focus = focus
        options.arm = armingDelay.map(Self.span)
        options.timeout = timeout.map(Self.span)
        options.devices = devices
        let keys = buttons.enumerated().flatMap { index, button in button.keys.map { ($0, index) } }
        options.keys = Dictionary(keys) { first, _ in first }
        options.grabs = grabs
        options.destructive = buttons.indices.filter { buttons[$0].isDestructive }
        options.answerer = answerer
        return options
    }

    /// A negative span stays negative, so that it is refused.
    private static func span(_ duration: Duration) -> Microseconds {
        duration < .zero ? -1 : Microseconds(clamping: duration)
    }
}

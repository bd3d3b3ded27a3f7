/// The state of the service, or of a keyboard that has none.
public struct Status: Hashable, Sendable, CustomStringConvertible {
    /// The version of keybus.
    public package(set) var version: String
    /// The XKB layout, such as `de(nodeadkeys)`.
    public package(set) var layout: String
    /// True while typing is withheld from everyone.
    public package(set) var isPaused: Bool
    /// How many alerts are open.
    public package(set) var alertCount: Int
    /// Who listens.
    public package(set) var listeners: [Listener]
    /// All that the service knows to be wrong, of every class.
    package var allFindings: [Finding]
    /// How many lines the readers have lost because they had stopped reading. Nil if the process may see no typing.
    public var unreadLineCount: Int?
    /// For each dedicated device whose typing the process may see.
    public var figures: [Figures] = []
    /// The devices whose keys reach the desktop through the filter.
    public var filtered: [Device.ID] = []
    /// The devices that have a blocked key, and that the filter leaves open.
    public var unfiltered: [Unfiltered] = []
    /// True while the filter is lifted.
    public var isUnblocked: Bool = false
    /// The devices that another program had when a grab was last tried.
    public var heldByOthers: [Device.ID] = []

    /// Creates a status, as a test would. Each parameter sets the property of its name.
    public init(
        version: String, layout: String, isPaused: Bool = false, alertCount: Int = 0, listeners: [Listener] = [],
        warnings: [String] = []
    ) {
        self.version = version
        self.layout = layout
        self.isPaused = isPaused
        self.alertCount = alertCount
        self.listeners = listeners
        allFindings = warnings.map { Finding(.badSetup, $0) }
    }

    /// What is wrong with the set-up, and how to mend it.
    public var warnings: [String] { allFindings.warnings }

    /// What keeps the box from doing its job.
    public var findings: [Finding] {
        get { allFindings.listed }
        set { allFindings = allFindings.filter { !$0.kind.isListed } + newValue }
    }

    /// The version and the layout.
    public var description: String { "keybus \(version), layout \(layout)\(isPaused ? ", paused" : "")" }
}

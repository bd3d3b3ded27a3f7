import KeybusCore

/// The state of the service, or of a keyboard that has none.
public struct Status: Hashable, Sendable, CustomStringConvertible {
    /// A client that subscribes, or holds a pause.
    public struct Listener: Hashable, Sendable, CustomStringConvertible {
        /// Its process id.
        public let pid: Int
        /// Its user id.
        public let uid: Int
        /// The name of its program.
        public let command: String
        /// The systemd service that it runs in.
        public let unit: String?
        /// True if it may see all typing.
        public let seesTyping: Bool
        /// The devices whose typing it sees through their group.
        public let deviceIDs: [Device.ID]
        /// What it is granted, as the grants file spells it.
        public let grants: [String]
        /// True if it holds a pause.
        public let isPausing: Bool
        /// True while another user's session is in front of its own.
        public let isInBackground: Bool
        /// How many events it has lost by being slow.
        public let lostCount: Int
        /// What it has asked for. Only root and its own user are told.
        public let watches: [ListenerWatch]

        /// Creates a listener, as a test would. Each parameter sets the property of its name.
        public init(
            pid: Int, uid: Int, command: String, unit: String? = nil, seesTyping: Bool = false,
            deviceIDs: [Device.ID] = [],
            grants: [String] = [], isPausing: Bool = false, isInBackground: Bool = false, lostCount: Int = 0,
            watches: [ListenerWatch] = []
        ) {
            self.pid = pid
            self.uid = uid
            self.command = command
            self.unit = unit
            self.lostCount = lostCount
            self.seesTyping = seesTyping
            self.deviceIDs = deviceIDs
            self.grants = grants
            self.isPausing = isPausing
            self.isInBackground = isInBackground
            self.watches = watches
        }

        /// Its program and process id.
        public var description: String { "\(command.visible) (\(pid))" }
    }

    /// Something that keeps the box from doing its job, though the service itself is well.
    public struct Finding: Hashable, Sendable, CustomStringConvertible {
        /// What programs read, such as `device_missing` or `no_reader`. Later versions may add codes.
        public let code: String
        /// What is wrong.
        public let description: String
        /// A shell's command that mends it, where one can.
        public let command: String?

        /// Creates a finding, as a test would. Each parameter sets the property of its name.
        public init(code: String, description: String, command: String? = nil) {
            self.code = code
            self.description = description
            self.command = command
        }
    }

    /// What one dedicated device has typed since the service started, in numbers.
    public struct Figures: Hashable, Sendable {
        /// The device's name.
        public let name: String
        /// Its id while it is plugged in.
        public let deviceID: Device.ID?
        /// How many whole lines it has typed.
        public let lineCount: Int
        /// How many lines were dropped, by the code of the reason.
        public let dropCounts: [String: Int]
        /// How often the kernel's queue for it has overflowed.
        public let overflowCount: Int
        /// The time of its last line, counted from 1970.
        public let lastLineTime: Duration?

        /// Creates figures, as a test would. Each parameter sets the property of its name.
        public init(
            name: String, deviceID: Device.ID? = nil, lineCount: Int = 0, dropCounts: [String: Int] = [:],
            overflowCount: Int = 0,
            lastLineTime: Duration? = nil
        ) {
            self.name = name
            self.deviceID = deviceID
            self.lineCount = lineCount
            self.dropCounts = dropCounts
            self.overflowCount = overflowCount
            self.lastLineTime = lastLineTime
        }
    }

    /// The version of keybus.
    public let version: String
    /// The XKB layout, such as `de(nodeadkeys)`.
    public let layout: String
    /// True while typing is withheld from everyone.
    public let isPaused: Bool
    /// How many alerts are open.
    public let alertCount: Int
    /// Who listens.
    public let listeners: [Listener]
    /// What is wrong with the set-up, and how to mend it.
    public let warnings: [String]
    /// What keeps the box from doing its job.
    public var findings: [Finding] = []
    /// For each dedicated device whose typing the process may see.
    public var figures: [Figures] = []
    /// How many lines the readers have lost because they had stopped reading.
    public var unreadLineCount: Int = 0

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
        self.warnings = warnings
    }

    init(_ status: ServiceStatus) {
        let listeners = status.listeners.map {
            Listener(
                pid: Int(clamping: $0.pid), uid: Int(clamping: $0.uid), command: $0.command, unit: $0.unit,
                seesTyping: $0.seesTyping,
                deviceIDs: $0.devices, grants: $0.grants, isPausing: $0.isPausing, isInBackground: $0.isInBackground,
                lostCount: Int(clamping: $0.lost), watches: $0.watches)
        }
        self.init(
            version: status.version, layout: status.layout, isPaused: status.isPaused,
            alertCount: Int(clamping: status.alerts),
            listeners: listeners, warnings: status.findings.warnings)
        findings = status.findings.listed.map {
            Finding(code: $0.code.text, description: $0.message, command: $0.command)
        }
        unreadLineCount = Int(clamping: status.unreadLines ?? 0)
        figures = status.figures.map {
            Figures(
                name: $0.identity.name, deviceID: $0.device, lineCount: Int(clamping: $0.lines),
                dropCounts: $0.drops.mapValues(Int.init(clamping:)),
                overflowCount: Int(clamping: $0.overflows), lastLineTime: $0.lastLineTime.map { .microseconds($0) })
        }
    }

    /// The version and the layout.
    public var description: String { "keybus \(version), layout \(layout)\(isPaused ? ", paused" : "")" }
}

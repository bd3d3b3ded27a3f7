package struct ServiceStatus: Sendable {
    package struct Listener: Sendable {
        package var pid: Int64
        package var uid: Int64
        package var command: String
        package var seesTyping: Bool
        package var isPausing: Bool
        package var lost: Int64
        /// The devices whose typing it sees through their group.
        package var devices: [UInt32] = []
        package var grants: [String] = []
        package var unit: String?
        package var isInBackground: Bool = false
        /// Only root and the listener's own user are told.
        package var watches: [ListenerWatch] = []

        package init(pid: Int64, uid: Int64, command: String, seesTyping: Bool, isPausing: Bool, lost: Int64) {
            self.pid = pid
            self.uid = uid
            self.command = command
            self.seesTyping = seesTyping
            self.isPausing = isPausing
            self.lost = lost
        }
    }

    package var version: String
    package var layout: String
    package var isPaused: Bool
    package var alerts: Int64
    package var listeners: [Listener]
    /// All that the service knows to be wrong, of every class.
    package var findings: [Finding] = []
    /// How many lines the readers have lost by not reading. Nil for a caller who may see no typing.
    package var unreadLines: Int64?
    package var figures: [DeviceFigures] = []
    /// The devices whose keys reach the desktop through the filter.
    package var filtered: [UInt32] = []
    package var unfiltered: [UnfilteredDevice] = []
    package var isUnblocked: Bool = false
    /// The devices that another program had when a grab was last tried.
    package var heldByOthers: [UInt32] = []

    package init(
        version: String, layout: String, isPaused: Bool, alerts: Int64, listeners: [Listener]
    ) {
        self.version = version
        self.layout = layout
        self.isPaused = isPaused
        self.alerts = alerts
        self.listeners = listeners
    }
}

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

        package init(pid: Int64, uid: Int64, command: String, seesTyping: Bool, isPausing: Bool, lost: Int64) {
            (self.pid, self.uid, self.command) = (pid, uid, command)
            (self.seesTyping, self.isPausing, self.lost) = (seesTyping, isPausing, lost)
        }
    }

    package let version: String
    package let layout: String
    package let isPaused: Bool
    package let alerts: Int64
    package var listeners: [Listener]
    package let warnings: [String]
    package var findings: [Finding] = []
    package var figures: [DeviceFigures] = []
    /// The devices whose keys reach the desktop through the filter.
    package var filtered: [UInt32] = []
    package var isUnblocked: Bool = false
    /// The devices that another program had when a grab was last tried.
    package var heldByOthers: [UInt32] = []

    package init(
        version: String, layout: String, isPaused: Bool, alerts: Int64, listeners: [Listener], warnings: [String]
    ) {
        (self.version, self.layout, self.isPaused) = (version, layout, isPaused)
        (self.alerts, self.listeners, self.warnings) = (alerts, listeners, warnings)
    }
}

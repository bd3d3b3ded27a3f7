extension Status {
    /// A client that subscribes, or holds a pause.
    public struct Listener: Hashable, Sendable, CustomStringConvertible {
        /// Its process id.
        public package(set) var pid: Int
        /// Its user id.
        public package(set) var uid: Int
        /// The name of its program.
        public package(set) var command: String
        /// The systemd service that it runs in.
        public package(set) var unit: String?
        /// True if it may see all typing.
        public package(set) var seesTyping: Bool
        /// The devices whose typing it sees through their group.
        public package(set) var deviceIDs: [Device.ID]
        /// What it is granted, as the grants file spells it.
        public package(set) var grants: [String]
        /// True if it holds a pause.
        public package(set) var isPausing: Bool
        /// True while another user's session is in front of its own.
        public package(set) var isInBackground: Bool
        /// How many events it has lost by being slow.
        public package(set) var lostCount: Int
        /// What it has asked for. Only root and its own user are told.
        public package(set) var watches: [ListenerWatch]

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
}

package struct Group: Equatable, Sendable {
    package static var members: String { "keybus" }
    package static var typing: String { "keybus-typing" }

    package let name: String
    package let id: UInt32

    package init(name: String, id: UInt32) {
        self.name = name
        self.id = id
    }
}

/// A client, by the credentials that the kernel gives for its connection.
package struct Client: Sendable {
    /// Where a process got its groups, which decides how it can get new ones.
    package enum Origin: Sendable {
        case login
        /// A service of the system's systemd.
        case systemUnit
        /// Anything under a user's own systemd, which can outlive a logout.
        case userManager
    }

    package let pid: Int32
    package let uid: UInt32
    package let groups: [UInt32]
    package let command: String
    /// True for root, the service's own user and group `keybus-typing`.
    package let seesAllTyping: Bool
    /// The systemd service that it runs in.
    package var unit: String?
    package var origin: Origin = .login
    /// Nil where the local accounts don't have this user.
    package var userName: String?

    /// The client behind the service's own stages. Only an alert's grab or a pause hides a key from it.
    package static var service: Client { Client(pid: 0, uid: 0, groups: [], command: "", seesAllTyping: true) }

    package init(pid: Int32, uid: UInt32, groups: [UInt32], command: String, seesAllTyping: Bool) {
        self.pid = pid
        self.uid = uid
        self.groups = groups
        self.command = command
        self.seesAllTyping = seesAllTyping
    }
}

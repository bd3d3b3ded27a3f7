import Glibc
import KeybusCore

/// The ids of keybus's own groups, and the names of the local users.
///
/// A lookup may wait for a directory server, so no connection makes one.
package struct KnownGroups {
    private let members: UInt32? = Group(named: Group.members)?.id
    private let typing: UInt32? = Group(named: Group.typing)?.id
    private let accounts: Accounts = Accounts()
    private let fileInodes: [UInt64?] = Self.currentInodes

    package init() {}

    /// Making a group or a user replaces the file that lists them.
    package var isOutdated: Bool {
        let now = Self.currentInodes
        return now[0] != fileInodes[0] || ((members == nil || typing == nil) && now[1] != fileInodes[1])
    }

    private static var currentInodes: [UInt64?] { ["/etc/passwd", "/etc/group"].map(Files.inode) }

    package func isMember(_ client: Client) -> Bool { Self.has(members, uid: client.uid, groups: client.groups) }

    package func client(pid: Int32, uid: UInt32, groups: [UInt32]) -> Client {
        Client(
            process: pid, uid: uid, groups: groups, seesAllTyping: Self.has(typing, uid: uid, groups: groups),
            userName: accounts.userName(of: uid))
    }

    /// The process at the other end, as it was when it connected.
    package func client(on socket: Int32) throws(SystemFailure) -> Client {
        let peer = try PeerCredentials(of: socket)
        return client(pid: peer.pid, uid: peer.uid, groups: peer.groups)
    }

    /// What a new process of that user would be, with the groups that its account has now.
    /// - Parameter addsOwnGroups: Where that user runs this process, adds its groups. A unit can give some that the account lacks.
    package func client(ofUser name: String, addsOwnGroups: Bool) -> Client? {
        guard let user = User(named: name) else { return nil }
        let groups = user.groups + (addsOwnGroups && user.id == geteuid() ? Self.ownGroups : [])
        var client = Client(
            pid: 0, uid: user.id, groups: groups, command: "",
            seesAllTyping: user.id == 0 || typing.map(groups.contains) == true)
        client.userName = user.name
        return client
    }

    private static var ownGroups: [UInt32] {
        var groups = [UInt32](repeating: 0, count: Int(max(0, getgroups(0, nil))))
        return getgroups(Int32(groups.count), &groups) < 0 ? [] : groups
    }

    /// Root and the service's own user count as members of every group.
    private static func has(_ group: UInt32?, uid: UInt32, groups: [UInt32]) -> Bool {
        uid == 0 || uid == geteuid() || group.map(groups.contains) == true
    }
}

private import CKeybusLinux
import Glibc
import KeybusCore

extension Group {
    package init?(named name: String) {
        var buffer = [CChar](repeating: 0, count: 1024)
        while true {
            var (entry, found) = (group(), UnsafeMutablePointer<group>?.none)
            let code = getgrnam_r(name, &entry, &buffer, buffer.count, &found)
            if code == ERANGE, buffer.count < 1 << 24 {
                buffer = [CChar](repeating: 0, count: buffer.count * 4)
                continue
            }
            guard code == 0, found != nil else { return nil }
            self.init(name: name, id: entry.gr_gid)
            return
        }
    }
}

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
        var peer = peer_credentials()
        var size = socklen_t(MemoryLayout<peer_credentials>.size)
        try checked { getsockopt(socket, SOL_SOCKET, socket_peer_credentials, &peer, &size) }
        // SO_PEERCRED has only the primary group. SO_PEERGROUPS has the others, and a first call with no room gives
        // their size.
        size = 0
        getsockopt(socket, SOL_SOCKET, socket_peer_groups, nil, &size)
        var groups = [UInt32](repeating: peer.gid, count: Int(size) / MemoryLayout<UInt32>.size)
        if size > 0 { try checked { getsockopt(socket, SOL_SOCKET, socket_peer_groups, &groups, &size) } }
        return client(pid: peer.pid, uid: peer.uid, groups: groups + [peer.gid])
    }

    /// Root and the service's own user count as members of every group.
    private static func has(_ group: UInt32?, uid: UInt32, groups: [UInt32]) -> Bool {
        uid == 0 || uid == geteuid() || group.map(groups.contains) == true
    }
}

extension Client {
    package static var thisProcess: Client {
        Client(
            process: getpid(), uid: geteuid(), groups: [], seesAllTyping: true,
            userName: Accounts().userName(of: geteuid()))
    }

    /// Reads the rest from `/proc`.
    package init(process pid: Int32, uid: UInt32, groups: [UInt32], seesAllTyping: Bool, userName: String?) {
        self.init(
            pid: pid, uid: uid, groups: groups, command: Files.text(at: "/proc/\(pid)/comm") ?? "",
            seesAllTyping: seesAllTyping)
        self.userName = userName
        let path = (Files.text(at: "/proc/\(pid)/cgroup") ?? "").utf8.split { $0 == 0x2F }.compactMap { String($0) }
        unit = path.last?.hasSuffix(".service") == true ? path.last : nil
        if path.contains("user@\(uid).service") {
            origin = .userManager
        } else if unit != nil, Files.text(at: "/proc/\(pid)/loginuid") != String(uid) {
            // A login that sshd or cron has made may sit in their unit, but restarting that would not change its groups.
            origin = .systemUnit
        }
    }
}

extension KnownGroups {
    /// What a new process of that user would be, with the groups that its account has now.
    /// - Parameter addsOwnGroups: Where that user runs this process, adds its groups. A unit can give some that the account lacks.
    package func client(ofUser name: String, addsOwnGroups: Bool) -> Client? {
        guard let account = (getpwnam(name) ?? UInt32(name).flatMap { getpwuid($0) })?.pointee else { return nil }
        let uid = account.pw_uid
        var groups = [UInt32](repeating: 0, count: 65_536)
        var count = Int32(groups.count)
        guard getgrouplist(account.pw_name, account.pw_gid, &groups, &count) >= 0 else { return nil }
        groups.removeLast(groups.count - Int(count))
        if addsOwnGroups, uid == geteuid() { groups += Self.ownGroups }
        var client = Client(
            pid: 0, uid: uid, groups: groups, command: "",
            seesAllTyping: uid == 0 || typing.map(groups.contains) == true)
        client.userName = String(cString: account.pw_name)
        return client
    }

    private static var ownGroups: [UInt32] {
        var groups = [UInt32](repeating: 0, count: Int(max(0, getgroups(0, nil))))
        return getgroups(Int32(groups.count), &groups) < 0 ? [] : groups
    }
}

package func userID(named name: String) -> UInt32? { getpwnam(name)?.pointee.pw_uid }

private import CLinux
import Glibc
import KeybusCore

extension Group {
    /// Asks the system each time, so that a group made after the service started counts.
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

extension Client {
    package init(pid: Int32, uid: UInt32, groups: [UInt32]) {
        self.init(
            pid: pid, uid: uid, groups: groups, command: Files.text(at: "/proc/\(pid)/comm") ?? "",
            seesAllTyping: Self.isMember(of: Group.typing, uid: uid, groups: groups))
    }

    /// The process at the other end, as it was when it connected.
    package init(peerOf socket: Int32) throws(SystemFailure) {
        var peer = peer_credentials()
        var size = socklen_t(MemoryLayout<peer_credentials>.size)
        try checked { getsockopt(socket, SOL_SOCKET, socket_peer_credentials, &peer, &size) }
        // SO_PEERCRED has only the primary group. A call with no room gives the size of the others.
        size = 0
        getsockopt(socket, SOL_SOCKET, socket_peer_groups, nil, &size)
        var groups = [UInt32](repeating: peer.gid, count: Int(size) / MemoryLayout<UInt32>.size)
        if size > 0 { try checked { getsockopt(socket, SOL_SOCKET, socket_peer_groups, &groups, &size) } }
        self.init(pid: peer.pid, uid: peer.uid, groups: groups + [peer.gid])
    }

    package static var thisProcess: Client { Client(pid: getpid(), uid: geteuid(), groups: []) }

    package func isMember(of group: String) -> Bool { Self.isMember(of: group, uid: uid, groups: groups) }

    /// Root and the service's own user count as members of every group.
    private static func isMember(of name: String, uid: UInt32, groups: [UInt32]) -> Bool {
        uid == 0 || uid == geteuid() || Group(named: name).map { groups.contains($0.id) } == true
    }
}

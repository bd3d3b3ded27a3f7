private import CKeybusLinux
import Glibc

/// The process at the other end of a Unix socket, as it was when it connected.
struct PeerCredentials {
    let pid: Int32
    let uid: UInt32
    let groups: [UInt32]

    init(of socket: Int32) throws(SystemFailure) {
        var peer = peer_credentials()
        var size = socklen_t(MemoryLayout<peer_credentials>.size)
        try checked { getsockopt(socket, SOL_SOCKET, socket_peer_credentials, &peer, &size) }
        // SO_PEERCRED has only the primary group. SO_PEERGROUPS has the others, and a first call with no room gives
        // their size.
        size = 0
        getsockopt(socket, SOL_SOCKET, socket_peer_groups, nil, &size)
        var others = [UInt32](repeating: peer.gid, count: Int(size) / MemoryLayout<UInt32>.size)
        if size > 0 { try checked { getsockopt(socket, SOL_SOCKET, socket_peer_groups, &others, &size) } }
        pid = peer.pid
        uid = peer.uid
        groups = others + [peer.gid]
    }
}

import CKeybusLinux
import Glibc
import KeybusCore
import KeybusSystem

/// A TCP socket that listens on 127.0.0.1.
final class Loopback {
    let socket: Descriptor
    let port: UInt16

    /// Takes the socket that systemd has passed, if there is one. The port 0 means any that is free.
    init(port wanted: UInt16) throws(KeybusError) {
        let isPassed = environment("LISTEN_PID") == String(getpid()) && environment("LISTEN_FDS") != nil
        let socket = isPassed ? Descriptor(adopting: 3) : try Self.listen(on: wanted)
        guard let address = Self.address(of: socket.number, getsockname),
            address.sin_addr.s_addr == INADDR_LOOPBACK.bigEndian, fcntl(socket.number, F_SETFL, O_NONBLOCK) == 0
        else { throw KeybusError(.system, "The socket isn't on loopback. Give its unit ListenStream=127.0.0.1:PORT.") }
        port = UInt16(bigEndian: address.sin_port)
        self.socket = socket
    }

    /// The user who owns the other end of a connection, as the kernel says. Nil once that end is closed.
    static func peerUser(of connection: Int32) throws(SystemFailure) -> UInt32? {
        guard let near = address(of: connection, getsockname), let far = address(of: connection, getpeername) else {
            return nil
        }
        var question = (header: nlmsghdr(), body: inet_diag_req_v2())
        let size = MemoryLayout.size(ofValue: question)
        question.header.nlmsg_len = UInt32(size)
        question.header.nlmsg_type = UInt16(SOCK_DIAG_BY_FAMILY)
        question.header.nlmsg_flags = UInt16(NLM_F_REQUEST)
        question.body.sdiag_family = UInt8(AF_INET)
        question.body.sdiag_protocol = UInt8(IPPROTO_TCP)
        question.body.id = inet_diag_sockid(
            idiag_sport: far.sin_port, idiag_dport: near.sin_port, idiag_src: (far.sin_addr.s_addr, 0, 0, 0),
            idiag_dst: (near.sin_addr.s_addr, 0, 0, 0), idiag_if: 0, idiag_cookie: (.max, .max))
        let kernel = try Descriptor { Glibc.socket(AF_NETLINK, Int32(SOCK_DGRAM.rawValue), NETLINK_SOCK_DIAG) }
        let number = kernel.number
        var answer = (header: nlmsghdr(), body: inet_diag_msg())
        try checked { withUnsafeBytes(of: question) { send(number, $0.baseAddress, size, 0) } }
        try checked {
            withUnsafeMutableBytes(of: &answer) { recv(number, $0.baseAddress, $0.count, Int32(MSG_DONTWAIT)) }
        }
        _ = consume kernel
        guard answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY else { return listedUser(of: far, connectedTo: near) }
        // A closed socket has no inode and reads as root's. For one that is gone, a listener on its port may answer.
        return answer.body.idiag_inode != 0 && answer.body.id.idiag_dport == near.sin_port ? answer.body.idiag_uid : nil
    }

    /// The slower way, for a kernel that lacks the module tcp_diag.
    private static func listedUser(of far: sockaddr_in, connectedTo near: sockaddr_in) -> UInt32? {
        let ends = [far, near].map {
            "\($0.sin_addr.s_addr.hex(8)):\(UInt16(bigEndian: $0.sin_port).hex(4))".uppercased()
        }
        for line in Files.text(at: "/proc/self/net/tcp")?.utf8.split(separator: 0x0A) ?? [] {
            let fields = line.split(separator: 0x20).map { String(decoding: $0, as: UTF8.self) }
            // The fields are the two addresses, the user and the inode.
            if fields.count > 9, fields[1...2].elementsEqual(ends), fields[9] != "0" { return UInt32(fields[7]) }
        }
        return nil
    }

    private static func listen(on port: UInt16) throws(KeybusError) -> Descriptor {
        try attempting("listen on 127.0.0.1:\(port)", next: "Stop what has that port, or choose another with --port.") {
            () throws(SystemFailure) in
            let socket = try Descriptor {
                Glibc.socket(AF_INET, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
            }
            let number = socket.number
            var (isOn, address) = (Int32(1), sockaddr_in())
            address.sin_family = sa_family_t(AF_INET)
            address.sin_port = port.bigEndian
            address.sin_addr.s_addr = INADDR_LOOPBACK.bigEndian
            setsockopt(number, SOL_SOCKET, SO_REUSEADDR, &isOn, 4)
            try checked { address.withGeneric { bind(number, $0, $1) } }
            try checked { Glibc.listen(number, SOMAXCONN) }
            return socket
        }
    }

    static func address(
        of socket: Int32, _ call: (Int32, UnsafeMutablePointer<sockaddr>, UnsafeMutablePointer<socklen_t>) -> Int32
    ) -> sockaddr_in? {
        var address = sockaddr_in()
        let result = address.withGeneric { pointer, size in
            var size = size
            return call(socket, pointer, &size)
        }
        return result == 0 && address.sin_family == AF_INET ? address : nil
    }
}

extension sockaddr_in {
    mutating func withGeneric<Value>(_ body: (UnsafeMutablePointer<sockaddr>, socklen_t) -> Value) -> Value {
        withUnsafeMutablePointer(to: &self) {
            $0.withMemoryRebound(to: sockaddr.self, capacity: 1) { body($0, socklen_t(MemoryLayout<sockaddr_in>.size)) }
        }
    }
}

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

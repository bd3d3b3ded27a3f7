private import CKeybusLinux
import Glibc
import KeybusCore

/// Stream sockets in the file system. None of them blocks.
package enum UnixSocket {
    package static var defaultPath: String { environment("KEYBUS_SOCKET") ?? "/run/keybus/io.keybus.Service" }

    private static var flags: Int32 { Int32(SOCK_CLOEXEC.rawValue | SOCK_NONBLOCK.rawValue) }

    package static func connect(to path: String) throws(SystemFailure) -> Descriptor {
        try open(path) { Glibc.connect($0, $1, $2) }
    }

    /// Makes the socket with mode 0660, with no moment in which it is wider.
    package static func listen(at path: String) throws(SystemFailure) -> Descriptor {
        // The file gets the socket's own mode, less the umask. Changing the umask would affect the other threads too.
        let socket = try open(path) { fchmod($0, 0o660) == 0 ? bind($0, $1, $2) : -1 }
        try checked { chmod(path, 0o660) }
        try checked { Glibc.listen(socket.number, SOMAXCONN) }
        return socket
    }

    package static func accept(from listener: borrowing Descriptor) throws(SystemFailure) -> Descriptor {
        let number = listener.number
        return try Descriptor { accept4(number, nil, nil, flags) }
    }

    /// Sends what the socket has room for, and says how much that was.
    package static func send(_ bytes: UnsafeRawBufferPointer, to socket: Int32) throws(SystemFailure) -> Int {
        let count = Glibc.send(socket, bytes.baseAddress, bytes.count, Int32(MSG_NOSIGNAL))
        guard count < 0 else { return count }
        guard errno == EAGAIN || errno == EINTR else { throw SystemFailure(code: errno) }
        return 0
    }

    private static func open(_ path: String, _ call: (Int32, UnsafePointer<sockaddr>, socklen_t) -> Int32)
        throws(SystemFailure) -> Descriptor
    {
        var address = sockaddr_un()
        address.sun_family = sa_family_t(AF_UNIX)
        guard !path.isEmpty else { throw SystemFailure(code: ENOENT) }
        guard path.utf8.count < MemoryLayout.size(ofValue: address.sun_path) else {
            throw SystemFailure(code: ENAMETOOLONG)
        }
        withUnsafeMutableBytes(of: &address.sun_path) { $0.copyBytes(from: path.utf8) }
        let socket = try Descriptor { Glibc.socket(AF_UNIX, Int32(SOCK_STREAM.rawValue) | flags, 0) }
        let number = socket.number
        try checked {
            withUnsafePointer(to: address) {
                $0.withMemoryRebound(to: sockaddr.self, capacity: 1) {
                    call(number, $0, socklen_t(MemoryLayout<sockaddr_un>.size))
                }
            }
        }
        return socket
    }
}

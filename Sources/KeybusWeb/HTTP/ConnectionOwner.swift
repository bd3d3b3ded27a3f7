import Glibc
import KeybusCore
import KeybusSystem

/// Finds the user who owns the other end of a loopback connection, in the kernel's tables of TCP sockets.
///
/// Every kernel has these tables, while `sock_diag` needs a module that small kernels leave out.
enum ConnectionOwner {
    /// A table that changes while it is read can leave a row out, so a miss is tried again.
    private static var attempts: Int { 3 }

    /// Nil once the other end is closed.
    static func user(of connection: Int32) throws(SystemFailure) -> UInt32? {
        guard let near = Loopback.address(of: connection, getsockname),
            let far = Loopback.address(of: connection, getpeername)
        else { return nil }
        // A client's IPv6 socket reaches 127.0.0.1 as ::ffff:127.0.0.1, and is listed in the other table.
        let mapped = String(repeating: "0", count: 16) + UInt32(0xFFFF).bigEndian.hex(8)
        for _ in 0..<attempts {
            for (table, prefix) in [("tcp", ""), ("tcp6", mapped)] {
                let ends = [far, near].map { " " + prefix + column(for: $0) }.joined().uppercased() + " "
                if let user = try user(ofRow: ends, in: "/proc/self/net/" + table) { return user }
            }
        }
        return nil
    }

    private static func column(for address: sockaddr_in) -> String {
        address.sin_addr.s_addr.hex(8) + ":" + UInt16(bigEndian: address.sin_port).hex(4)
    }

    private static func user(ofRow ends: String, in path: String) throws(SystemFailure) -> UInt32? {
        guard let table = fopen(path, "re") else {
            // A kernel without IPv6 has no second table.
            if errno == ENOENT, path.hasSuffix("6") { return nil }
            throw SystemFailure(code: errno)
        }
        defer { fclose(table) }
        var row = [CChar](repeating: 0, count: 512)
        while fgets(&row, Int32(row.count), table) != nil {
            guard strstr(row, ends) != nil else { continue }
            let fields = String(decoding: row.prefix { $0 != 0 }.map(UInt8.init), as: UTF8.self).split(separator: " ")
            // The eighth field is the user, and the tenth the inode. A closed socket has no inode, and reads as root's.
            if fields.count > 9, fields[9] != "0" { return UInt32(fields[7]) }
        }
        return nil
    }
}

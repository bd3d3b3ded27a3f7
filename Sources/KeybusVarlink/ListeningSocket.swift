import Glibc
import KeybusCore
import KeybusSystem

/// The service's socket: systemd's, or one that it makes and later removes.
package final class ListeningSocket {
    let descriptor: Descriptor
    private let made: (path: String, inode: UInt64?)?

    package init(adopting socket: consuming Descriptor) {
        _ = fcntl(socket.number, F_SETFL, O_NONBLOCK)
        descriptor = socket
        made = nil
    }

    package init(path: String) throws(KeybusError) {
        if path.hasPrefix("/run/keybus/") { mkdir("/run/keybus", 0o755) }
        try Self.removeStaleSocket(at: path)
        descriptor = try attempting(
            "listen on \(path)", next: "Give --socket a short path in a folder that you may write to."
        ) {
            () throws(SystemFailure) in try UnixSocket.listen(at: path)
        }
        made = (path, Files.inode(of: path))
        // This fails for a user outside the group, whose socket then stays their own.
        if let group = Group(named: Group.members) { _ = lchown(path, uid_t.max, group.id) }
    }

    deinit {
        if let made, Files.inode(of: made.path) == made.inode { unlink(made.path) }
    }

    private static func removeStaleSocket(at path: String) throws(KeybusError) {
        var status = stat()
        guard lstat(path, &status) == 0 else { return }
        guard status.st_mode & S_IFMT == S_IFSOCK else {
            throw KeybusError(.system, "\(path) exists, and is no socket. Move it away, or give --socket another path.")
        }
        do {
            _ = try UnixSocket.connect(to: path)
        } catch  where error.code == ECONNREFUSED {
            unlink(path)
            return
        } catch {}
        throw KeybusError(
            .system, "A service is already listening on \(path). Use that one, or give --socket another path.")
    }
}

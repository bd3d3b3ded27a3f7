import Glibc
import KeybusCore

extension Files {
    /// Saves a file that everyone may read, and makes its folders. No reader ever sees half of it.
    package static func replace(_ path: String, with bytes: [UInt8]) throws(KeybusError) {
        let mask = umask(0o022)
        defer { umask(mask) }
        // udev and systemd read no file with this ending.
        let draft = path + ".new"
        try attempting("write \(path)", next: "Check that its folder is writable, and has room.") {
            () throws(SystemFailure) in
            for slash in path.indices.dropFirst() where path[slash] == "/" { mkdir(String(path[..<slash]), 0o755) }
            let file = try Descriptor(opening: draft, O_WRONLY | O_CREAT | O_TRUNC, mode: 0o644)
            defer { unlink(draft) }
            let written = try checked { write(file.number, bytes, bytes.count) }
            guard written == bytes.count else { throw SystemFailure(code: ENOSPC) }
            try checked { fsync(file.number) }
            try checked { rename(draft, path) }
        }
    }
}

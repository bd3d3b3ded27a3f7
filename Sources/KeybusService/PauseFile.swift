import Glibc
import KeybusCore
import KeybusEngine
import KeybusSystem

/// Says who holds a pause, for the next run of the service. It exists only while someone does.
package struct PauseFile {
    private let path: String

    /// systemd gives the service a folder in memory. A service that is started by hand has only its socket's.
    package init(socket: String?) {
        let folder = environment("RUNTIME_DIRECTORY")?.split(separator: ":").first { $0.hasSuffix("/keybus-pauses") }
        path = folder.map { String($0) + "/pauses" } ?? (socket ?? UnixSocket.defaultPath) + ".pauses"
    }

    /// Puts the pauses of the last run in force, and follows them from now on.
    func keep(_ pauses: Pauses, warn: @escaping (String) -> Void) {
        var hasWarned = false
        pauses.onChange = { owners in
            do throws(SystemFailure) { try save(owners) } catch {
                if !hasWarned {
                    warn(error.error("write \(path)", next: "A pause won't outlast a restart.").description)
                }
                hasWarned = true
            }
        }
        pauses.awaitReturn(of: load())
    }

    private func load() -> [Pauses.Owner] {
        (Files.text(at: path) ?? "").split(separator: "\n").compactMap { line in
            let words = line.split(separator: " ")
            guard words.count == 2, let pid = Int32(words[0]), let uid = UInt32(words[1]) else { return nil }
            return Pauses.Owner(pid: pid, uid: uid)
        }
    }

    private func save(_ owners: [Pauses.Owner]) throws(SystemFailure) {
        guard !owners.isEmpty else {
            unlink(path)
            return
        }
        // A crash must find the old file or the new one whole, and a link in a shared folder must not be followed.
        let (draft, text) = (path + ".new", owners.map { "\($0.pid) \($0.uid)\n" }.joined())
        unlink(draft)
        let file = try Descriptor(opening: draft, O_WRONLY | O_CREAT | O_EXCL, mode: 0o600)
        _ = try checked { write(file.number, text, text.utf8.count) }
        _ = try checked { rename(draft, path) }
    }
}

import Glibc
import KeybusCore
import KeybusEngine
import KeybusSystem

/// Small files that tell the next run of the service who holds a pause, and how long the wait after a wrong PIN is.
/// Each exists only while it has something to say.
package struct HandoverFiles {
    private let pathPrefix: String

    /// systemd gives the service a folder in memory. A service that is started by hand has only its socket's.
    package init(socket: String?) {
        let folder = environment("RUNTIME_DIRECTORY")?.split(separator: ":").first { $0.hasSuffix("/keybus-pauses") }
        pathPrefix = folder.map { String($0) + "/" } ?? (socket ?? UnixSocket.defaultPath) + "."
    }

    /// Puts in force what the last run has left, and follows the engine from now on.
    func keep(_ engine: Engine, warn: @escaping (String) -> Void) {
        let savePauses = writer(of: "pauses", consequence: "A pause won't outlast a restart.", warn: warn)
        engine.pauses.onChange = { owners in savePauses(owners.map { (Int64($0.pid), Int64($0.uid)) }) }
        engine.pauses.awaitReturn(
            of: rows(of: "pauses").compactMap { pid, uid in
                Int32(exactly: pid).flatMap { pid in UInt32(exactly: uid).map { Pauses.Owner(pid: pid, uid: $0) } }
            })

        let saveWait = writer(of: "pin-wait", consequence: "A restart will end the wait after a wrong PIN.", warn: warn)
        engine.pinLock = PINLock(lastFailure: rows(of: "pin-wait").first, at: engine.router.timeline.now)
        engine.onPINLockChange = { lock in saveWait(lock.lastFailure.map { [$0] } ?? []) }
    }

    private func rows(of name: String) -> [(Int64, Int64)] {
        (Files.text(at: pathPrefix + name) ?? "").split(separator: "\n").compactMap { line in
            let words = line.split(separator: " ")
            guard words.count == 2, let first = Int64(words[0]), let second = Int64(words[1]) else { return nil }
            return (first, second)
        }
    }

    /// The function that it gives saves a file's rows, and warns of the first failure.
    private func writer(of name: String, consequence: String, warn: @escaping (String) -> Void)
        -> ([(Int64, Int64)]) -> Void
    {
        let path = pathPrefix + name
        var hasWarned = false
        return { rows in
            do throws(SystemFailure) { try Self.save(rows, at: path) } catch {
                if !hasWarned { warn(error.error("write \(path)", next: consequence).description) }
                hasWarned = true
            }
        }
    }

    private static func save(_ rows: [(Int64, Int64)], at path: String) throws(SystemFailure) {
        guard !rows.isEmpty else {
            unlink(path)
            return
        }
        // A crash must find the old file or the new one whole, and a link in a shared folder must not be followed.
        let (draft, text) = (path + ".new", rows.map { "\($0) \($1)\n" }.joined())
        unlink(draft)
        let file = try Descriptor(opening: draft, O_WRONLY | O_CREAT | O_EXCL, mode: 0o600)
        _ = try checked { write(file.number, text, text.utf8.count) }
        _ = try checked { rename(draft, path) }
    }
}

import Glibc
import KeybusClient
import KeybusCore
import KeybusSystem

/// A `keybus serve --replay` of our own, with its socket in a private folder. A signal to stop ends the loop.
final class Demo {
    private let folder: PrivateFolder
    private let signals: Signals
    private var service: pid_t?

    var socket: String { folder.path + "/socket" }
    private var recording: String { folder.path + "/demo.yml" }

    init(loop: EventLoop) throws(KeybusError) {
        signals = try attempting("catch signals") { () throws(SystemFailure) in try Signals(loop: loop) }
        signals.handle(Signals.stopping) { _ in loop.stop() }
        folder = try PrivateFolder()
        do { try start(on: loop) } catch {
            end()
            throw error
        }
    }

    func end() {
        if let service {
            kill(service, SIGTERM)
            _ = ChildProcess.collect(service, waits: true)
        }
    }

    private func start(on loop: EventLoop) throws(KeybusError) {
        try attempting("write \(recording)") { () throws(SystemFailure) in
            let file = try Descriptor(opening: recording, O_WRONLY | O_CREAT, mode: 0o600)
            let text = DemoRecording.text
            guard write(file.number, text, text.utf8.count) == text.utf8.count else {
                throw SystemFailure(code: ENOSPC)
            }
        }
        let words = ["serve", "--socket", socket, "--replay", recording, "--layout", "us", "--no-dbus"]
        let child = try ChildProcess.start([Self.keybus] + words + ["--dedicated", DemoRecording.scanner])
        service = child
        while (try? RemoteBackend(socket: socket, loop: loop).checkConnection()) == nil {
            let ended = ChildProcess.collect(child)
            guard ended == nil else {
                service = nil
                throw KeybusError(.system, "The demo's service ended. Its own message above says why.")
            }
            usleep(10_000)
        }
    }

    private static var keybus: String {
        guard let own = realpath("/proc/self/exe", nil) else { return "keybus" }
        defer { free(own) }
        let beside = String(cString: own).split(separator: "/").dropLast().map { "/" + $0 }.joined() + "/keybus"
        return access(beside, X_OK) == 0 ? beside : "keybus"
    }
}

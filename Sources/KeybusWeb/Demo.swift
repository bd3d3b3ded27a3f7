import CKeybusLinux
import Glibc
import KeybusClient
import KeybusCore
import KeybusSystem

/// A `keybus serve --replay` of our own, with its socket in a private folder. A signal to stop ends the loop.
final class Demo {
    private let folder: String
    private let signals: Descriptor
    private var watch: EventLoop.Watch?
    private var service: pid_t = 0

    var socket: String { folder + "/socket" }
    private var recording: String { folder + "/demo.yml" }

    init(loop: EventLoop) throws(KeybusError) {
        var stopping = sigset_t()
        for number in [SIGINT, SIGTERM, SIGHUP] { sigaddset(&stopping, number) }
        sigprocmask(SIG_BLOCK, &stopping, nil)
        signals = try attempting("catch signals") { () throws(SystemFailure) in
            try Descriptor { signalfd(-1, &stopping, Int32(SFD_CLOEXEC)) }
        }
        var template = Array(((environment("TMPDIR") ?? "/tmp") + "/keybus-web.XXXXXX").utf8CString)
        guard
            let made = template.withUnsafeMutableBufferPointer({
                $0.baseAddress.flatMap(mkdtemp).map { String(cString: $0) }
            })
        else { throw SystemFailure(code: errno).error("make a folder", next: "Set TMPDIR to one that you may write.") }
        folder = made
        do { try start(on: loop) } catch {
            end()
            throw error
        }
    }

    func end() {
        if service > 0, kill(service, SIGTERM) == 0 { waitpid(service, nil, 0) }
        for name in Files.names(in: folder) { unlink(folder + "/" + name) }
        rmdir(folder)
    }

    private func start(on loop: EventLoop) throws(KeybusError) {
        try attempting("write \(recording)") { () throws(SystemFailure) in
            watch = try loop.watch(signals.number, for: .readable) { _ in loop.stop() }
            let file = try Descriptor(opening: recording, O_WRONLY | O_CREAT, mode: 0o600)
            let text = DemoRecording.text
            guard write(file.number, text, text.utf8.count) == text.utf8.count else {
                throw SystemFailure(code: ENOSPC)
            }
        }
        let words = ["serve", "--socket", socket, "--replay", recording, "--layout", "us", "--no-dbus"]
        let list = ([Self.keybus] + words + ["--dedicated", DemoRecording.scanner]).map { (word: String) in strdup(word)
        }
        defer { for word in list { free(word) } }
        var (attributes, noSignals) = (posix_spawnattr_t(), sigset_t())
        posix_spawnattr_init(&attributes)
        posix_spawnattr_setsigmask(&attributes, &noSignals)
        posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGMASK))
        let code = posix_spawnp(&service, Self.keybus, nil, &attributes, list + [nil], process_environment())
        guard code == 0 else {
            throw SystemFailure(code: code).error("run keybus", next: "Install it beside keybus-web, or on the PATH.")
        }
        while (try? RemoteBackend(socket: socket, loop: loop).checkConnection()) == nil {
            guard waitpid(service, nil, WNOHANG) == 0 else {
                service = 0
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

private import CLinux
import Glibc
import KeybusClient
import KeybusCore
import KeybusSystem

extension Command {
    static let pause: Command = Command(
        name: "pause", summary: "Withhold typing from every client",
        details:
            "The pause lasts until it is interrupted, or while the command runs, whose status it then exits with. Command keys and "
            + "dedicated devices carry on.",
        operands: Operands(synopsis: "[-- COMMAND...]", count: 0...Int.max, endOptions: true), options: [.socket]
    ) { arguments throws(KeybusError) in
        let session = try Session()
        let backend = RemoteBackend(socket: arguments.value(.socket) ?? UnixSocket.defaultPath, loop: session.loop)
        var child: pid_t?
        var childStatus: Int32?
        session.onStop = { signal in
            // The pause must outlast the command. A terminal sends these two to it as well.
            guard let child else {
                return arguments.operands.isEmpty ? session.finish(.done) : session.stop(by: signal)
            }
            if signal != SIGINT, signal != SIGQUIT { kill(child, signal) }
        }
        session.catchSignals()
        session.signals?.handle([SIGCHLD]) { _ in
            var status: Int32 = 0
            guard let child, waitpid(child, &status, WNOHANG) == child else { return }
            childStatus = status & 0x7F == 0 ? status >> 8 & 0xFF : 128 + status & 0x7F
            session.finish(.done)
        }
        let ticket = try backend.pause { result in
            do throws(KeybusError) {
                guard try result.get() else {
                    return warn("The service went away. The pause resumes as soon as it is back.")
                }
                if arguments.operands.isEmpty {
                    warn("Typing is withheld. Ctrl+C ends the pause.")
                } else if child == nil {
                    child = try spawn(arguments.operands)
                }
            } catch {
                session.fail(error)
            }
        }
        let status = try session.run(backend, keeping: ticket)
        if let childStatus { exit(childStatus) }
        return status
    }

    private static func spawn(_ words: [String]) throws(KeybusError) -> pid_t {
        let pointers = words.map { (word: String) in strdup(word) }
        var (child, attributes, ignored) = (pid_t(0), posix_spawnattr_t(), sigset_t())
        defer {
            posix_spawnattr_destroy(&attributes)
            for pointer in pointers { free(pointer) }
        }
        // The signals that we ignore would stay ignored in the command.
        sigemptyset(&ignored)
        for signal in [SIGPIPE, SIGXFSZ] { sigaddset(&ignored, signal) }
        posix_spawnattr_init(&attributes)
        posix_spawnattr_setsigdefault(&attributes, &ignored)
        posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGDEF))
        let code = posix_spawnp(&child, words[0], nil, &attributes, pointers + [nil], process_environment())
        guard code == 0 else {
            throw SystemFailure(code: code).error("run \(words[0])", next: "Check its name, and your PATH.")
        }
        return child
    }
}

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
            guard let child, let ended = ChildProcess.collect(child) else { return }
            childStatus = ended.status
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
                    child = try ChildProcess.start(arguments.operands)
                }
            } catch {
                session.fail(error)
            }
        }
        let status = try session.run(backend, keeping: ticket)
        if let childStatus { exit(childStatus) }
        return status
    }
}

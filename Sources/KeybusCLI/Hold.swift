import Glibc
import KeybusAPI
import KeybusClient
import KeybusCore
import KeybusSystem

/// Keeps something in force on the service, such as a pause: until an interrupt, or for as long as a command runs.
struct Hold {
    /// What to say once it is in force, where no command is given.
    let announcement: String
    /// What to say when the service has gone away.
    let lapse: String

    static var operands: Command.Operands {
        Command.Operands(synopsis: "[-- COMMAND...]", count: 0...Int.max, endOptions: true)
    }

    func run(_ call: some StreamCall, _ arguments: Arguments) throws(KeybusError) -> ExitStatus {
        let session = try Session()
        let backend = RemoteBackend(socket: arguments.value(.socket) ?? UnixSocket.defaultPath, loop: session.loop)
        var child: pid_t?
        var childStatus: Int32?
        session.runsUntilStopped = arguments.operands.isEmpty
        session.onStop = { signal in
            guard let child else { return session.stop(by: signal) }
            // The hold must outlast the command, so the signal goes to the command. A terminal sends it these two itself.
            if signal != SIGINT, signal != SIGQUIT { kill(child, signal) }
        }
        session.catchSignals()
        session.signals?.handle([SIGCHLD]) { _ in
            guard let child, let ended = ChildProcess.collect(child) else { return }
            childStatus = ended.status
            session.finish(.done)
        }
        let reader = Relay(to: session) { reply in
            guard let isInForce = reply.item.isInForce else { return }
            guard isInForce else { return warn(lapse) }
            guard !arguments.operands.isEmpty else { return warn(announcement) }
            guard child == nil else { return }
            do throws(KeybusError) { child = try ChildProcess.start(arguments.operands) } catch { session.fail(error) }
        }
        let status = try session.run(backend, keeping: try backend.open(call, for: reader))
        guard let childStatus else { return status }
        Warnings.finish()
        exit(childStatus)
    }
}

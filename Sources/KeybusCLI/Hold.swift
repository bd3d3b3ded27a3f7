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

    static var operands: Command.Operands { Companion.operands }

    func run(_ call: some StreamCall, _ arguments: Arguments) throws(KeybusError) -> ExitStatus {
        let session = try Session()
        let backend = RemoteBackend(socket: arguments.value(.socket) ?? UnixSocket.defaultPath, loop: session.loop)
        let companion = Companion(arguments.operands, in: session)
        let reader = Relay(to: session) { reply in
            guard let isInForce = reply.item.isInForce else { return }
            guard isInForce else { return warn(lapse) }
            guard !arguments.operands.isEmpty else { return warn(announcement) }
            do throws(KeybusError) { try companion.start() } catch { session.fail(error) }
        }
        return try companion.exit(or: session.run(backend, keeping: backend.open(call, for: reader)))
    }
}

import KeybusCore
import KeybusEngine
import KeybusService
import KeybusSettings
import KeybusSystem
import KeybusVarlink

/// `keybus serve --test`.
enum ServeTest {
    static let flag: Option = Option(name: "test", help: "Serve a keyboard and a scanner that 'keybus send' drives")
    private static let member: Option = Option(
        name: "member",
        help: "Give the clients of --test only the rights of a member in the scanner's group, and --grants")
    /// The flags that only a test service takes.
    static let options: [Option] = [member] + Option.lineOptions

    static func run(_ arguments: Arguments, grants: String?, usesDBus: Bool) throws(KeybusError) -> ExitStatus {
        guard arguments.has(member) || grants == nil else {
            throw usageError("--grants has no effect here, since your own clients have every right. Add --member.")
        }
        let session = try Session()
        let companion = Companion(arguments.operands, in: session)
        return try companion.exit(
            or: serve(arguments, grants: grants, usesDBus: usesDBus, in: session, beside: companion))
    }

    /// Fails if the command line has something that only a test service takes.
    static func refuseOptions(in arguments: Arguments) throws(KeybusError) {
        guard let word = options.first(where: arguments.has)?.flag ?? arguments.operands.first else { return }
        throw usageError("'\(word)' is for a test service. Add --test, or leave it out.")
    }

    /// The socket and its folder are gone by the time that this returns.
    private static func serve(
        _ arguments: Arguments, grants: String?, usesDBus: Bool, in session: Session, beside companion: Companion
    ) throws(KeybusError) -> ExitStatus {
        // As for a recording, the layout is us unless another is given.
        let desk = try TestDesk(
            keymap: Source.replay([]).keymap(arguments), scanner: arguments.lineRequest().options,
            member: arguments.has(member) ? .thisUser(grants: grants) : nil, loop: session.loop)
        let folder = arguments.has(.socket) ? nil : try PrivateFolder()
        let path = folder.map { $0.path + "/socket" } ?? arguments.value(.socket) ?? ""
        let service = try TestService(
            desk: desk, socket: ListeningSocket(path: path), usesDBus: usesDBus, loop: session.loop, warn: warn)
        if arguments.operands.isEmpty {
            session.print(line: path)
        } else {
            try companion.start(variables: ["KEYBUS_SOCKET": path])
        }
        return try session.run(nil, keeping: service, folder, cleanUp: service.stop)
    }
}

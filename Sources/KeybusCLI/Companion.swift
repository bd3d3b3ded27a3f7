import Glibc
import KeybusCore
import KeybusSystem

/// The command that the user has given behind `--`. The session lasts as long as it runs, and exits with its status.
final class Companion {
    static var operands: Command.Operands {
        Command.Operands(synopsis: "[-- COMMAND...]", count: 0...Int.max, endOptions: true)
    }

    private let words: [String]
    private var child: pid_t?
    private var status: Int32?

    /// - Parameter words: With none, the session runs until it is stopped.
    init(_ words: [String], in session: Session) {
        self.words = words
        if words.isEmpty { session.takeStopAsUsualEnd() }
        session.onStop = { [self, unowned session] signal in
            guard let child else { return session.stop(by: signal) }
            // The session must outlast the command, so the signal goes to the command. A terminal sends it these two itself.
            if signal != SIGINT, signal != SIGQUIT { kill(child, signal) }
        }
        session.catchSignals()
        session.signals?.handle([SIGCHLD]) { [self, unowned session] _ in
            guard let child, let ended = ChildProcess.collect(child) else { return }
            status = ended.status
            session.finish(.done)
        }
    }

    /// Only the first call counts.
    func start(variables: [String: String] = [:]) throws(KeybusError) {
        if child == nil { child = try ChildProcess.start(words, variables: variables) }
    }

    /// Ends the process with the command's status, if the command has run.
    func exit(or ownStatus: ExitStatus) -> ExitStatus {
        guard let status else { return ownStatus }
        Warnings.finish()
        Glibc.exit(status)
    }
}

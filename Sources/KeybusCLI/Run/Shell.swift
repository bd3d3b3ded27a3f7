import Glibc
import KeybusBindings
import KeybusCore
import KeybusSystem

/// Starts the commands of bindings, as the user who runs `keybus run` or as another.
struct Shell {
    private var words: [String] = ["/bin/sh", "-c", "--"]
    private var variables: [String: String] = [:]

    /// - Parameter name: The user to run the commands as. `run` itself keeps its rights, which it needs to connect again.
    init(as name: String?) throws(KeybusError) {
        guard let name else { return }
        guard let user = User(named: name) else {
            throw usageError("There is no user '\(name)'. Correct --commands-as.")
        }
        guard user.id != geteuid() else { return }
        guard geteuid() == 0 else {
            throw usageError("Only root can run commands as \(user.name). Run this with sudo.")
        }
        // In a session of its own, a command can't type into root's terminal.
        let drop = ["--reuid=\(user.id)", "--regid=\(user.primaryGroup)", "--init-groups", "--inh-caps=-all"]
        words = ["/usr/bin/setpriv"] + drop + ["--", "/usr/bin/setsid"] + words
        variables = ["HOME": user.home, "USER": user.name, "LOGNAME": user.name]
    }

    func start(_ job: Job) throws(KeybusError) -> Int32 {
        try ChildProcess.start(
            words + [job.action.command], variables: job.variables.merging(variables) { $1 }, inheritsInput: false)
    }
}

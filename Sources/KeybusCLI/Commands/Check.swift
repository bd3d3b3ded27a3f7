import KeybusAPI
import KeybusBindings
import KeybusClient
import KeybusCore
import KeybusInput
import KeybusSettings
import KeybusSystem

extension Command {
    private static let root: Option = Option(
        name: "root", value: "DIR", completion: .file, help: "Check the system in this folder, such as an image")

    static let check: Command = Command(
        name: "check", summary: "Check the files of settings",
        details:
            "It reads the grants, the filter, the bindings in /etc/keybus and the udev rules that set keybus's properties. It names "
            + "every bad line, and then exits with 2. It needs no service.",
        options: [root]
    ) { arguments throws(KeybusError) in
        let given = arguments.value(root) ?? "/"
        guard Files.isFolder(given + "/etc"), !given.isEmpty else {
            throw usageError("'\(given)' holds no system, since it has no folder etc. Give --root the top of one.")
        }
        try throwLast(of: SettingsCheck(root: String(given.reversed().drop { $0 == "/" }.reversed())).faults)
        return .done
    }

    static let reload: Command = Command(
        name: "reload", summary: "Make the service read its files again",
        details:
            "The service applies each good file. If the grants or the filter have a bad line, this names it and exits with 2. "
            + "'systemctl reload keybus' runs this.",
        options: [.socket]
    ) { arguments throws(KeybusError) in
        let backend = RemoteBackend(socket: arguments.value(.socket) ?? UnixSocket.defaultPath, loop: try EventLoop())
        try throwLast(of: try backend.ask(Reload()).map(usageError))
        return .done
    }
}

private struct SettingsCheck {
    /// Empty for the running system.
    let root: String

    var faults: [KeybusError] {
        var grants = GrantFiles(path: nil, root: root)
        return grants.read().faults + filterFaults + bindingFaults + ruleFaults
    }

    private var filterFaults: [KeybusError] {
        let filter = FilterFile(path: nil, root: root)
        guard filter.faults.isEmpty, filter.rules.blocksAnything else { return filter.faults }
        let unit = ServiceUnit(root: root)
        guard !unit.mayMakeTwins else { return [] }
        let fact = "The filter has rules, but the service can apply them only with the package keybus-filter."
        guard !unit.isInstalled else { return [usageError(fact + " Install it, or no key is blocked.")] }
        // With no unit, the service may be started in some other way, and have the rights from there.
        warn(fact)
        return []
    }

    private var bindingFaults: [KeybusError] {
        let folder = root + "/etc/keybus"
        do {
            guard Files.mayExist(folder) else { return [] }
            return try Files.paths(in: folder, endingIn: [".bindings"]).flatMap { path in
                do throws(KeybusError) {
                    let bindings = try Bindings(paths: [path])
                    bindings.warnings.forEach(warn)
                    return bindings.faults + bindings.skippedFaults
                } catch {
                    return [error]
                }
            }
        } catch {
            return [error]
        }
    }

    private var ruleFaults: [KeybusError] {
        let accounts = Accounts(root: root)
        let files = RuleFiles(root: root)
        return (files.rules + files.misnamed).flatMap { rule in
            rule.faults(
                groupExists: { root.isEmpty ? Group(named: $0) != nil : accounts.groupID(named: $0) != nil },
                checkLayout: { name throws(KeybusError) in _ = try Keymap(Layout(name)) })
        }
    }
}

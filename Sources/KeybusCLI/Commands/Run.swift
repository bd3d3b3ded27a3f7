import Glibc
import KeybusAPI
import KeybusBindings
import KeybusCore
import KeybusSystem

extension Command {
    private static let checkOnly: Option = Option(
        name: "check", help: "Only read the files, and say all that is wrong with them")

    private static let user: Option = Option(
        name: "user", value: "NAME", help: "With --check, fail if the service would refuse a binding to this user")

    private static let commandsAs: Option = Option(
        name: "commands-as", value: "NAME", help: "Run the commands as this user, as thd --user does; it needs root")

    static let runBindings: Command = Command(
        name: "run", summary: "Run commands for chords and scans",
        details:
            "Each line of a file has a chord, or 'line' for each scan, and then a command for /bin/sh. 'device PATTERN' and "
            + "'debounce S' apply to the lines below them. Of a folder it reads *.conf and *.bindings, and triggerhappy's lines work "
            + "too. Commands run one at a time, in order, so end a long one with &. They get KEYBUS_CHORD, KEYBUS_TEXT, KEYBUS_SYMBOLOGY, "
            + "KEYBUS_DEVICE and KEYBUS_VALUE. SIGHUP reads the files again.",
        operands: Operands(synopsis: "FILE...", completion: .file),
        options: [checkOnly, user, commandsAs] + Option.sourceOptions.filter { $0 != .device }
    ) { arguments throws(KeybusError) in
        func read() throws(KeybusError) -> Bindings {
            let bindings = try Bindings(paths: arguments.operands)
            for warning in bindings.warnings + bindings.skippedFaults.map(\.description) { warn(warning) }
            try throwLast(of: bindings.faults)
            if bindings.sections.isEmpty {
                warn(
                    "\(arguments.operands.joined(separator: " ")) has no bindings. Add a line such as 'f13 echo hello'."
                )
            }
            return bindings
        }
        let judged = try arguments.value(user).map { name throws(KeybusError) in
            guard arguments.has(checkOnly) else {
                throw usageError("--user goes with --check. To run the commands as that user, give --commands-as.")
            }
            guard let client = KnownGroups().client(ofUser: name, addsOwnGroups: true) else {
                throw usageError("There is no user '\(name)'. Correct --user.")
            }
            return client
        }
        let shell = try Shell(as: arguments.value(commandsAs))
        let bindings = try read()
        guard !arguments.has(checkOnly) else {
            let isRefused = try BindingsCheck(bindings: bindings, user: judged).findsRefusal(arguments)
            return bindings.skippedFaults.isEmpty && !(isRefused && judged != nil) ? .done : .usage
        }
        if geteuid() == 0, !arguments.has(commandsAs), arguments.operands.contains(where: isTriggerhappys) {
            warn("These commands will run as root, where triggerhappy runs them as nobody. Add --commands-as nobody.")
        }
        let session = try Session()
        let source = try Source(arguments)
        // With nothing to listen for, nothing would play a recording to its end.
        guard !source.isReplay || !bindings.sections.isEmpty else { return .done }
        let wantsControls = try bindings.watches().contains { !$0.filter.controls.isEmpty }
        let backend = try session.open(source, arguments, controls: wantsControls)
        var dispatcher = Dispatcher(bindings)
        dispatcher.queue.skipsRepeats = !source.isReplay || arguments.has(.speed)
        return try Runner(dispatcher, session: session, backend: backend, shell: shell, reading: read).run()
    }

    private static func isTriggerhappys(_ path: String) -> Bool { path.hasPrefix("/etc/triggerhappy/") }
}

import KeybusAPI
import KeybusCore
import KeybusSetup

extension Command {
    private static let check: Option = Option(
        name: "check", help: "Only read the files, and say all that is wrong with them")

    static let runBindings: Command = Command(
        name: "run", summary: "Run commands for chords and scans",
        details:
            "Each line of a file has a chord, or 'line' for each scan, and then a command for /bin/sh. 'device PATTERN' and "
            + "'debounce S' apply to the lines below them. Of a folder it reads *.conf and *.bindings, and triggerhappy's lines work "
            + "too. Commands run one at a time, in order, so end a long one with &. They get KEYBUS_CHORD, KEYBUS_TEXT, KEYBUS_SYMBOLOGY, "
            + "KEYBUS_DEVICE and KEYBUS_VALUE. SIGHUP reads the files again.",
        operands: Operands(synopsis: "FILE...", completion: .file),
        options: [check] + Option.sourceOptions.filter { $0 != .device }
    ) { arguments throws(KeybusError) in
        func read() throws(KeybusError) -> Bindings {
            let bindings = try Bindings(paths: arguments.operands)
            for warning in bindings.warnings + bindings.skippedFaults.map(\.description) { warn(warning) }
            for fault in bindings.faults.dropLast() { warn(fault.description) }
            if let last = bindings.faults.last { throw last }
            if bindings.sections.isEmpty {
                warn(
                    "\(arguments.operands.joined(separator: " ")) has no bindings. Add a line such as 'f13 echo hello'."
                )
            }
            return bindings
        }
        let bindings = try read()
        guard !arguments.has(check) else { return bindings.skippedFaults.isEmpty ? .done : .usage }
        let session = try Session()
        let source = try Source(arguments)
        // With nothing to listen for, nothing would play a recording to its end.
        guard !source.isReplay || !bindings.sections.isEmpty else { return .done }
        let wantsControls = try bindings.watches().contains { !$0.filter.controls.isEmpty }
        let backend = try session.open(source, arguments, controls: wantsControls)
        return try Runner(session: session, backend: backend, isReplay: source.isReplay).run(bindings, reading: read)
    }
}

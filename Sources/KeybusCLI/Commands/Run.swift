import KeybusCore
import KeybusSystem

extension Command {
    private static let check: Option = Option(name: "check", help: "Only read the file, and say what is wrong with it")

    static let runBindings: Command = Command(
        name: "run", summary: "Run commands for chords and scans",
        details:
            "Each line of the file has a chord, or 'line' for each scan, and then a command for /bin/sh. 'device PATTERN' narrows "
            + "the lines below it. Lines of triggerhappy's work too. Commands run one at a time, in order, so end a long one with &. They "
            + "get KEYBUS_CHORD, KEYBUS_TEXT, KEYBUS_DEVICE and KEYBUS_VALUE. SIGHUP reads the file again.",
        operands: Operands(synopsis: "FILE", count: 1...1, completion: .file),
        options: [check] + Option.sourceOptions.filter { $0 != .device }
    ) { arguments throws(KeybusError) in
        let bindings = try Bindings(Files.settings(at: arguments.operands[0]))
        if bindings.sections.isEmpty { warn("\(bindings.file) has no bindings. Add a line such as 'f13 echo hello'.") }
        guard !arguments.has(check) else { return .done }
        let (session, source) = (try Session(), try Source(arguments))
        // With nothing to listen for, nothing would play a recording to its end.
        guard !source.isReplay || !bindings.sections.isEmpty else { return .done }
        let backend = try session.open(source, arguments, controls: !bindings.deviceFilter.keys.isEmpty)
        return try Runner(session: session, backend: backend, isReplay: source.isReplay).run(bindings)
    }
}

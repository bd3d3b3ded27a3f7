import KeybusAPI
import KeybusCore

extension Command {
    private static let null: Option = Option(name: "null", help: "End each line with a NUL, for codes of several lines")
    private static let lineCount: Option = Option(name: "count", value: "N", help: "Stop after this many lines")

    static let lines: Command = Command(
        name: "lines", summary: "Print what a scanner or card reader types, a line at a time",
        details:
            "Enter, Ctrl+J or Ctrl+M ends a line, and devices never mix. A line in any doubt is dropped, with a warning that says "
            + "what would mend it. The TEXT of --map may have \\n, \\t, \\xNN and \\\\. It needs the device's group, or group keybus-typing.",
        options: Option.lineOptions + [
            null, lineCount, .timeout, .json.saying("Print time, device, text and info as JSON"),
        ]
            + Option.sourceOptions
    ) { arguments throws(KeybusError) in
        let call = WatchLines(try arguments.lineRequest(), devices: arguments.values(.device))
        let terminator = arguments.has(null) ? "\0" : "\n"
        var linesLeft = try arguments.count(lineCount)
        let session = try Session()
        let backend = try session.open(Source(arguments), arguments)
        // The end of a recording is the usual end, unless a line is still waited for.
        if linesLeft != nil { session.statusAtEnd = .noAnswer }
        let timer = session.end(after: try arguments.span(.timeout), on: backend, with: .noAnswer)
        let reader = Relay(to: session) { reply in
            guard !session.isOver else { return }
            if case .dropped(let drop) = reply.item { warn(drop.sentence) }
            guard case .line(let line) = reply.item else { return }
            line.warning.map(warn)
            // A barcode can hold terminal controls. A pipe gets them, since GS1's separator is one.
            let plain = session.output.isTerminal ? line.text.visible : line.text
            let json = JSON(["time": line.time, "device": line.device.id, "text": line.text, "info": line.device])
            session.print(line: arguments.has(.json) ? json.text : plain, terminator: terminator)
            linesLeft? -= 1
            if linesLeft == 0 { session.finish(.done) }
        }
        let stream = try backend.open(call, for: reader)
        session.onStop = { _ in session.finish(.done) }
        return try session.run(backend, keeping: stream, timer, session.watchForClosedPipe())
    }
}

import KeybusAPI
import KeybusCore

extension Command {
    private static let null: Option = Option(name: "null", help: "End each line with a NUL, for codes of several lines")
    private static let lineCount: Option = Option(name: "count", value: "N", help: "Stop after this many lines")
    private static let cursorFile: Option = Option(
        name: "cursor-file", value: "FILE", completion: .file,
        help: "Go on where the last reader with this file stopped")

    static let lines: Command = Command(
        name: "lines", summary: "Print what a scanner or card reader types, a line at a time",
        details:
            "Enter, Ctrl+J or Ctrl+M ends a line, and devices never mix. With no --device it gives the lines of dedicated devices, "
            + "and of the others only scans. A line in any doubt is dropped, with a warning that says "
            + "what would mend it. The TEXT of --map and of --prefix may have \\n, \\r, \\t, \\xNN and \\\\. A flag replaces the setting of the same name that "
            + "'keybus dedicate' has given a scanner. It needs the device's group, or group keybus-typing.",
        options: Option.lineOptions + [
            cursorFile, null, lineCount, .timeout, .json.saying("Print time, device, text, info and symbology as JSON"),
        ] + Option.sourceOptions
    ) { arguments throws(KeybusError) in
        let request = try arguments.lineRequest()
        let terminator = arguments.has(null) ? "\0" : "\n"
        let count = try arguments.count(lineCount)
        let place = try arguments.value(cursorFile).map(CursorFile.init)
        let session = try Session()
        let backend = try session.open(Source(arguments), arguments)
        // The end of a recording gives status 0, unless `--count` still waits for a line.
        if count != nil { session.statusAtEnd = .noAnswer }
        if count == nil { session.takeStopAsUsualEnd() }
        let timer = session.end(after: try arguments.span(.timeout), on: backend, with: .noAnswer)
        let printer = LinePrinter(session: session, place: place, count: count) { line in
            // A barcode can hold terminal controls, so they are spelt out on a terminal. A pipe gets them unchanged,
            // since GS1's separator is a control character.
            let plain = session.output.isTerminal ? line.text.visible : line.text
            return (arguments.has(.json) ? line.json.text : plain) + terminator
        }
        let pipeWatch = try session.watchForClosedPipe(printer.handleClosedPipe)
        let call = WatchLines(request, devices: arguments.values(.device), after: place?.cursor)
        let stream = try backend.open(call, for: printer)
        return try session.run(backend, keeping: stream, timer, pipeWatch, cleanUp: printer.finish)
    }
}

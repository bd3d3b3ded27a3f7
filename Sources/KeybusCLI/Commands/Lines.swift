import KeybusCore
import KeybusWire

extension Command {
    private static let gap: Option = Option(name: "gap", value: "S", help: "Also end a line after this long a silence")

    static let lines: Command = Command(
        name: "lines", summary: "Print what a scanner or card reader types, a line at a time",
        details:
            "Enter, Ctrl+J or Ctrl+M ends a line, and devices never mix. A line that lost events, overlapped a pause or was never "
            + "finished is dropped, with a warning. It needs group keybus-typing, or the device's KEYBUS_GROUP.",
        options: [gap, .json.saying("Print time, device and text as JSON")] + Option.sourceOptions
    ) { arguments throws(KeybusError) in
        let gap = try arguments.span(gap)
        guard gap != 0 else { throw usageError("--gap takes seconds above 0, such as 0.1.") }
        let session = try Session()
        let backend = try session.open(Source(arguments), arguments)
        let request = LineRequest(devices: arguments.values(.device), gap: gap)
        let ticket = try backend.watchLines(request, for: session) { news in
            switch news {
            case .line(let text, let device, let time) where arguments.has(.json):
                session.print(line: JSON(["time": time, "device": device.id, "text": text]).text)
            // A barcode can hold terminal controls. A pipe gets them, since GS1's separator is one.
            case .line(let text, _, _): session.print(line: session.output.isTerminal ? text.visible : text)
            case .dropped(let drop): warn(drop.sentence)
            case nil: break
            }
        }
        session.onStop = { _ in session.finish(.done) }
        return try session.run(backend, keeping: ticket, session.watchForClosedPipe())
    }
}

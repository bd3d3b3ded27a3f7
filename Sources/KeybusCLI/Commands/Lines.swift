import KeybusCore
import KeybusWire

extension Command {
    private static let gap: Option = Option(name: "gap", value: "S", help: "Also end a line after this long a silence")
    private static let end: Option = Option(
        name: "end", value: "CHORD", completion: .key, repeats: true,
        help: "What ends a line in place of Enter, such as tab or ctrl+c; none leaves it to --gap")
    private static let map: Option = Option(
        name: "map", value: "KEY=TEXT", completion: .key, repeats: true,
        help: "What a key with no text stands for; TEXT may have \\n, \\t, \\xNN and \\\\")
    private static let prefix: Option = Option(
        name: "prefix", value: "TEXT", help: "Take this off each line, and drop a line without it")
    private static let null: Option = Option(name: "null", help: "End each line with a NUL, for codes of several lines")
    private static let lineCount: Option = Option(name: "count", value: "N", help: "Stop after this many lines")

    static let lines: Command = Command(
        name: "lines", summary: "Print what a scanner or card reader types, a line at a time",
        details:
            "Enter, Ctrl+J or Ctrl+M ends a line, and devices never mix. A line in any doubt is dropped, with a warning that says "
            + "what would mend it. A line has at most 65,536 characters. It needs the device's group, or group keybus-typing.",
        options: [
            end, gap, map, prefix, null, lineCount, .timeout, .json.saying("Print time, device, text and info as JSON"),
        ]
            + Option.sourceOptions
    ) { arguments throws(KeybusError) in
        guard try arguments.span(gap) != 0 else { throw usageError("--gap takes seconds above 0, such as 0.1.") }
        guard arguments.has(gap) || arguments.values(end) != ["none"] else {
            throw usageError("--end none needs --gap, such as --gap 0.1.")
        }
        let request = try LineRequest(
            devices: arguments.values(.device), gap: arguments.span(gap), end: arguments.values(end),
            map: arguments.pairs(map).map { pair throws(KeybusError) in (pair.name, try unescaped(pair.value, for: map))
            },
            prefix: arguments.value(prefix) ?? "")
        let terminator = arguments.has(null) ? "\0" : "\n"
        var linesLeft = try arguments.count(lineCount)
        let session = try Session()
        let backend = try session.open(Source(arguments), arguments)
        // The end of a recording is the usual end, unless a line is still waited for.
        if linesLeft != nil { session.statusAtEnd = .noAnswer }
        let timer = session.end(after: try arguments.span(.timeout), on: backend, with: .noAnswer)
        let ticket = try backend.watchLines(request, for: session) { news in
            guard !session.isOver else { return }
            if case .dropped(let drop) = news { warn(drop.sentence) }
            guard case .line(let line) = news else { return }
            line.warning.map(warn)
            // A barcode can hold terminal controls. A pipe gets them, since GS1's separator is one.
            let plain = session.output.isTerminal ? line.text.visible : line.text
            let json = JSON(["time": line.time, "device": line.device.id, "text": line.text, "info": line.device])
            session.print(line: arguments.has(.json) ? json.text : plain, terminator: terminator)
            linesLeft? -= 1
            if linesLeft == 0 { session.finish(.done) }
        }
        session.onStop = { _ in session.finish(.done) }
        return try session.run(backend, keeping: ticket, timer, session.watchForClosedPipe())
    }
}

/// Reads `\n`, `\r`, `\t`, `\xNN` and `\\`.
func unescaped(_ text: String, for option: Option) throws(KeybusError) -> String {
    var (result, rest) = (String.UnicodeScalarView(), text.unicodeScalars[...])
    while let scalar = rest.popFirst() {
        guard scalar == "\\" else {
            result.append(scalar)
            continue
        }
        let letter = rest.popFirst()
        if let escape = letter.flatMap({
            (["n": "\n", "r": "\r", "t": "\t", "\\": "\\"] as [Unicode.Scalar: Unicode.Scalar])[$0]
        }) {
            result.append(escape)
        } else if letter == "x", rest.prefix(2).count(where: \.properties.isASCIIHexDigit) == 2,
            let code = UInt8(String(rest.prefix(2)), radix: 16)
        {
            result.append(Unicode.Scalar(code))
            rest = rest.dropFirst(2)
        } else {
            throw usageError("\(option.flag) has a bad escape in '\(text)'. Write \\n, \\t, \\xNN or \\\\.")
        }
    }
    return String(result)
}

import KeybusAPI
import KeybusCore

extension Command {
    static let monitor: Command = Command(
        name: "monitor", summary: "Print events",
        details:
            "The output is an aligned table, JSON lines or 64-byte records. It carries on when the service restarts.",
        options: Monitor.options + Option.sourceOptions
    ) { arguments throws(KeybusError) in
        let monitor = try Monitor(arguments)
        let source = try Source(arguments)
        let backend = try monitor.session.open(source, arguments, controls: monitor.wantsControls)
        if !source.isReplay, try backend.devices(matching: arguments.values(.device)).isEmpty {
            monitor.mentionControls(of: backend)
        }
        return try monitor.run(on: backend, isReplay: source.isReplay) { reader throws(KeybusError) in
            try backend.open(Subscribe(monitor.filter), for: reader)
        }
    }
}

/// The filters and formats that `monitor` and `replay` share.
struct Monitor {
    static let raw: Option = Option(name: "raw", help: "Write the 64-byte records")
    static let key: Option = Option(
        name: "key", value: "KEY", completion: .key, repeats: true, help: "Only this key, chord or control")
    static let kind: Option = Option(
        name: "kind", value: "KIND", completion: .words(["down", "up", "repeat"]), repeats: true,
        help: "Only these key events: down, up or repeat")
    static let count: Option = Option(name: "count", value: "N", help: "Stop after this many key events")
    static let scanCodes: Option = Option(
        name: "scan-codes", help: "Show scan codes in hex, also those that come with no key")
    static let options: [Option] = [.json, raw, key, kind, .controls, scanCodes, count]

    let session: Session
    let filter: EventFilter
    private let limit: Int?
    private let format: StreamWriter.Format

    init(_ arguments: Arguments) throws(KeybusError) {
        guard !arguments.has(.json) || !arguments.has(Self.raw) else {
            throw usageError("--json and --raw are two formats. Give only one.")
        }
        var filter = EventFilter(devices: arguments.values(.device))
        filter.wantsAllControls = arguments.has(.controls)
        filter.wantsScanCodes = arguments.has(Self.scanCodes)
        for text in arguments.values(Self.key) { try filter.add(key: text) }
        for name in arguments.values(Self.kind) {
            guard let kind = EventKind(name: name.lowercased()), kind.isKey else {
                throw usageError("--kind takes down, up or repeat, not '\(name)'.")
            }
            filter.kinds.append(kind)
        }
        self.filter = filter
        limit = try arguments.count(Self.count)
        session = try Session()
        let buffer = session.output.buffer
        if arguments.has(Self.raw) {
            guard !session.output.isTerminal else {
                throw usageError("--raw writes binary records. Send them to a file or a pipe, such as '| xxd'.")
            }
            format = { event, _ in
                if Record.encode(event, into: buffer.room(for: Record.size)) { buffer.commit(Record.size) }
            }
        } else if arguments.has(.json) {
            format = { event, device in
                event.writeJSON(device: device, to: buffer)
                buffer.append(0x0A)
            }
        } else {
            var table = EventTable(
                usesColor: session.output.usesColor, showsScanCodes: filter.wantsScanCodes,
                columns: session.output.columns)
            format = { buffer.append(table.lines(for: $0, device: $1)) }
        }
    }

    var wantsControls: Bool { !filter.controls.isEmpty }

    func run(on backend: any Backend, isReplay: Bool, open: StreamWriter.Opener) throws(KeybusError) -> ExitStatus {
        let writer = writer(format: format)
        defer { if isReplay, !writer.hasWrittenKey { mentionControls(of: backend) } }
        let expectsTyping = filter.keys.isEmpty && filter.chords.isEmpty
        return try writer.run(on: backend, expectsTyping: expectsTyping, open: open)
    }

    func mentionControls(of backend: any Backend) { backend.mentionControls(missedBy: filter) }

    /// - Parameter observer: Sees each event that is printed.
    func writer(observer: @escaping StreamWriter.Format) -> StreamWriter {
        writer(format: { [format] event, device in
            observer(event, device)
            format(event, device)
        })
    }

    private func writer(format: @escaping StreamWriter.Format) -> StreamWriter {
        StreamWriter(session: session, count: limit, format: format)
    }
}

extension Backend {
    /// Someone who presses a pedal and sees nothing should learn why.
    func mentionControls(missedBy filter: EventFilter) {
        guard filter.controls.isEmpty,
            let node = try? skippedNodes(matching: filter.devices).first(where: \.hasControls)
        else { return }
        warn(node.sentence)
    }
}

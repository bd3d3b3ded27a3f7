import Glibc
import KeybusAPI
import KeybusCore
import KeybusRecording
import KeybusSystem

extension Command {
    private static let output: Option = Option(
        name: "output", letter: "o", value: "FILE", completion: .file, help: "Write to this file, with mode 0600")
    private static let showKeycodes: Option = Option(
        name: "show-keycodes", help: "Record typing as it is, passwords included")

    static let record: Command = Command(
        name: "record", summary: "Write a recording that is safe to share",
        details:
            "The format is evemu 1.3. Typing is masked as KEY_A, without scan codes. Several devices are merged into one, so give "
            + "--device to record just one. Ctrl+C ends it.",
        options: [output, showKeycodes, .controls] + Option.sourceOptions
    ) { arguments throws(KeybusError) in
        let (source, session) = (try Source(arguments), try Session())
        let backend = try session.open(source, arguments, controls: arguments.has(.controls))
        // The file is emptied only once the source is known to work.
        if case .socket = source { _ = try backend.status() }
        let path = arguments.value(output).flatMap { $0 == "-" ? nil : $0 }
        let file = try path.map { path throws(KeybusError) in try RecordingFile(path, source: source) }
        let output = file?.output ?? session.output
        if let path, !source.isReplay, isatty(STDERR_FILENO) == 1 { warn("Recording to \(path). Ctrl+C ends it.") }
        var evemu = EvemuWriter(masksTyping: !arguments.has(showKeycodes), listsControls: arguments.has(.controls))
        var filter = EventFilter(devices: arguments.values(.device))
        filter.wantsAllControls = arguments.has(.controls)
        filter.wantsScanCodes = arguments.has(showKeycodes)
        var mentionsMask = !arguments.has(showKeycodes)
        let writer = StreamWriter(session: session, output: output) { event, device in
            output.buffer.append(evemu.text(for: event, device: device))
            // Someone who records in order to find out what a key sends would otherwise get an A.
            guard event.kind == .down, event.key == .unknown || event.key.nameBytes == nil,
                !Clearance.plainMember.allows(event),
                exchange(&mentionsMask, with: false)
            else { return }
            warn(
                "An unknown key may be typing, so it is masked as KEY_A. --show-keycodes keeps it, with its scan code.")
        }
        if !source.isReplay, try backend.devices(matching: filter.devices).isEmpty {
            backend.mentionControls(missedBy: filter)
        }
        defer { if source.isReplay, !writer.hasWrittenKey { backend.mentionControls(missedBy: filter) } }
        return try writer.run(SubscribeToMask(filter), on: backend, expectsTyping: true) {
            output.buffer.append(evemu.header())
            session.flush(output)
            withExtendedLifetime(file) {}
        }
    }
}

/// The file that `-o` names.
private final class RecordingFile {
    let output: Output
    private let descriptor: Descriptor

    init(_ path: String, source: Source) throws(KeybusError) {
        let advice = "Give -o a file in a folder that you may write to."
        descriptor = try attempting("write to \(path)", next: advice) { () throws(SystemFailure) in
            try Descriptor(opening: path, O_WRONLY | O_CREAT, mode: 0o600)
        }
        output = Output(descriptor.number, name: path)
        var (status, input) = (stat(), stat())
        guard fstat(descriptor.number, &status) == 0, status.st_mode & S_IFMT == S_IFREG else { return }
        if case .replay(let files) = source,
            files.contains(where: {
                stat($0 == "-" ? "/dev/stdin" : $0, &input) == 0
                    && (input.st_dev, input.st_ino) == (status.st_dev, status.st_ino)
            })
        {
            throw usageError("\(path) is also the recording that is being read. Give -o another file.")
        }
        // The mode of `open` applies only to a new file, so a file that was there already is made private here.
        try attempting("make \(path) private", next: advice) { () throws(SystemFailure) in
            try checked { fchmod(descriptor.number, 0o600) }
            try checked { ftruncate(descriptor.number, 0) }
        }
    }
}

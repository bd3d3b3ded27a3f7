import Glibc
import KeybusAPI
import KeybusCore
import KeybusInput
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
            "The format is evemu 1.3. It keeps the layout. Each run of typing becomes one press of KEY_A. Several devices are merged into one, so give "
            + "--device to record just one. Ctrl+C ends it.",
        options: [output, showKeycodes, .controls] + Option.sourceOptions
    ) { arguments throws(KeybusError) in
        let (source, session) = (try Source(arguments), try Session())
        let backend = try session.open(source, arguments, controls: arguments.has(.controls))
        // The file is emptied only once the source is known to work.
        if case .socket = source { _ = try backend.status() }
        let path = arguments.value(output).flatMap { $0 == "-" ? nil : $0 }
        let file = try path.map { path throws(KeybusError) in try RecordingFile(path, source: source) }
        if let file { session.output = file.output }
        let output = session.output
        if let path, !source.isReplay, isatty(STDERR_FILENO) == 1 { warn("Recording to \(path). Ctrl+C ends it.") }
        var evemu = EvemuWriter(masksTyping: !arguments.has(showKeycodes), listsControls: arguments.has(.controls))
        var filter = EventFilter(devices: arguments.values(.device))
        filter.wantsAllControls = arguments.has(.controls)
        filter.wantsScanCodes = arguments.has(showKeycodes)
        evemu.layout = try backend.layout(ofDevicesMatching: filter.devices, warns: arguments.has(showKeycodes))
        var mentionsMask = !arguments.has(showKeycodes)
        let writer = StreamWriter(session: session) { event, device in
            output.buffer.append(evemu.text(for: event, device: device))
            // Someone who records in order to find out what a key sends would otherwise get an A.
            guard event.kind == .down, event.key == .unknown || event.key.nameBytes == nil,
                !Clearance.plainMember.allows(event), mentionsMask
            else { return }
            mentionsMask = false
            warn(
                "An unknown key may be typing, so it is masked as KEY_A. --show-keycodes keeps it, with its scan code.")
        }
        if !source.isReplay, try backend.devices(matching: filter.devices).isEmpty {
            backend.mentionControls(missedBy: filter)
        }
        defer { if source.isReplay, !writer.hasWrittenKey { backend.mentionControls(missedBy: filter) } }
        defer { withExtendedLifetime(file) {} }
        return try writer.run(on: backend, expectsTyping: true) {
            output.buffer.append(evemu.header())
        } open: { reader throws(KeybusError) in
            try backend.open(SubscribeToMask(filter), for: reader)
        }
    }
}

extension Backend {
    /// The layout that spells the keys of these devices. Where they have several, it is that of the shared devices.
    fileprivate func layout(ofDevicesMatching patterns: [String], warns: Bool) throws(KeybusError) -> LayoutNames? {
        guard let shared = (try? ask(GetLayout())).flatMap(LayoutNames.init(text:)) else { return nil }
        let devices = try devices(matching: patterns)
        let plain = devices.contains(where: \.isDedicated) ? try? Keymap(Layout(shared)).forDedicatedDevices() : nil
        let layouts = devices.map { device in
            device.isDedicated ? (device.setup.layout.map { Layout($0) } ?? plain?.layout)?.names ?? shared : shared
        }
        guard let odd = zip(devices, layouts).first(where: { $1 != shared }) else { return shared }
        guard layouts.contains(where: { $0 != odd.1 }) else { return odd.1 }
        if warns {
            warn("\(odd.0.identity.name) has another layout than the rest, and a recording has one. Give --device.")
        }
        return shared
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

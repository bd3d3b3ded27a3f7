import Glibc
import KeybusAPI
import KeybusCore
import KeybusEngine
import KeybusInput
import KeybusRecording
import KeybusSystem

extension Command {
    private static let filter: Option = Option(
        name: "filter", value: "FILE", completion: .file,
        help: "Give only what the desktop would get under the rules in this file")

    static let replay: Command = Command(
        name: "replay", summary: "Print a recording's events, or type them into the kernel",
        details:
            "It reads evemu, libinput record, evtest, raw input_event dumps and keybus records, and finds the format from the content. "
            + "FILE may be - for standard input, and several files are joined in order.",
        operands: Operands(synopsis: "FILE...", completion: .file),
        options: [.uinput, filter] + Monitor.options + [.speed, .device] + Option.layoutOptions
    ) { arguments throws(KeybusError) in
        let monitor = try Monitor(arguments)
        let engine = try Source.replay(arguments.operands).engine(arguments, on: monitor.session.loop)
        let backend = engine.backend()
        monitor.session.runsInRealTime = false
        let rules = try arguments.value(filter).map { path throws(KeybusError) in
            guard !arguments.has(Monitor.key) else {
                throw usageError("--key would hide keys from the filter. Give only one of the two.")
            }
            let rules = FilterRules(try Files.settings(at: path))
            try throwLast(of: rules.faults)
            return rules
        }
        let open: StreamWriter.Opener = { reader throws(KeybusError) in
            guard let rules else { return try backend.open(Subscribe(monitor.filter), for: reader) }
            return try engine.showDesktop(under: rules, through: monitor.filter, to: reader)
        }
        guard arguments.has(.uinput) else { return try monitor.run(on: backend, isReplay: true, open: open) }
        let typist = try Typist(
            session: monitor.session, hasControls: monitor.wantsControls, onDelay: engine.source.resetPace)
        // Ctrl+Z is ignored, since a stopped process would leave its virtual keys held down.
        signal(SIGTSTP, SIG_IGN)
        let writer = monitor.writer(observer: typist.type)
        // A key that is down in the kernel must get its up on time.
        writer.waitsForOutput = false
        return try writer.run(on: backend, expectsTyping: false, cleanUp: typist.unplugAll, open: open)
    }
}

/// Types a stream into the kernel, on one virtual keyboard for each of its devices.
private final class Typist {
    /// Programs need a moment to open a new device, and nothing tells us when they have.
    private static var plugTime: Microseconds { .second }
    /// A reader loses its unread events when the device goes, so the device stays this long after its last key.
    private static var unplugTime: Microseconds { 300 * .millisecond }

    private let session: Session
    private let hasControls: Bool
    private let onDelay: () -> Void
    private var keyboards: [UInt32: VirtualKeyboard] = [:]
    private var readyAt: Microseconds = 0
    private var drainedAt: Microseconds = 0

    init(session: Session, hasControls: Bool, onDelay: @escaping () -> Void) throws(KeybusError) {
        self.session = session
        self.hasControls = hasControls
        self.onDelay = onDelay
        _ = try Self.usingUinput { () throws(SystemFailure) in try Descriptor(opening: "/dev/uinput", O_RDWR) }
    }

    func type(_ event: Event, device: DeviceInfo?) {
        do {
            if event.kind == .attached, let device {
                keyboards[event.device] = try Self.usingUinput { () throws(SystemFailure) in
                    let controls = hasControls ? Array(device.codes.intersection(.controls)) : []
                    return try VirtualKeyboard(
                        device.identity, keys: (device.codes.hasKeys ? KeyCode.all : []) + controls)
                }
                readyAt = monotonicNow() + Self.plugTime
            } else if event.kind == .detached {
                wait(until: drainedAt)
                keyboards[event.device] = nil
            } else if !event.kind.isNotice {
                wait(until: readyAt)
                // No new key goes down once we have been told to stop.
                if event.kind == .up || !(Signals.isStopping || session.isOver) { try send(event) }
            }
        } catch {
            session.fail(error)
        }
    }

    /// The kernel releases whatever a keyboard still holds when it goes.
    func unplugAll() {
        wait(until: drainedAt)
        keyboards = [:]
    }

    private func send(_ event: Event) throws(KeybusError) {
        try Self.usingUinput { () throws(SystemFailure) in
            try keyboards[event.device]?.send(InputEvent.frame(for: event, at: 0))
        }
        drainedAt = monotonicNow() + Self.unplugTime
    }

    private func wait(until time: Microseconds) {
        let delay = time - monotonicNow()
        guard delay > 0 else { return }
        usleep(UInt32(clamping: delay))
        onDelay()
    }

    private static func usingUinput<Value: ~Copyable>(_ body: () throws(SystemFailure) -> Value) throws(KeybusError)
        -> Value
    {
        try attempting("use /dev/uinput", next: "Run 'sudo modprobe uinput', and run this with sudo.", body)
    }
}

import Glibc
import KeybusAPI
import KeybusCore

/// Waits for a scan or a press, and for its device to fall silent.
final class FirstScan {
    /// `BTN_LEFT`, `BTN_RIGHT` and `BTN_MIDDLE`, which only put the focus on the terminal.
    private static var clicks: ClosedRange<UInt16> { 0x110...0x112 }

    /// The downs and ups of its first line.
    private(set) var keys: [Event] = []
    private(set) var device: DeviceInfo?
    private(set) var hasLoss: Bool = false
    private var devices: [UInt32: DeviceInfo] = [:]
    private var hasLineEnded: Bool = false
    private var terminal: TerminalClaim?
    private var streams: [OpenStream] = []
    private var timer: Timeline.Timer?

    /// - Parameter needsText: Has the service refuse a client that would see only the scan's Enter.
    func start(
        on backend: any Backend, session: Session, patterns: [String], needsText: Bool, isLive: Bool,
        then finish: @escaping (DeviceInfo) -> Void
    ) throws(KeybusError) {
        // The scan reaches the terminal too, where the shell would run it.
        terminal = isLive ? TerminalClaim(STDIN_FILENO) : nil
        terminal?.silenceInput()
        timer = backend.timeline.timer { [self] in
            stop()
            device.map(finish)
        }
        var filter = EventFilter(devices: patterns)
        filter.wantsAllControls = !needsText
        let relay = Relay(to: session) { [self] reply in
            guard let (event, device) = reply.item.event else { return }
            if event.kind == .ready, isLive {
                warn(needsText ? "Scan the code now." : "Scan a code, or press a key of the device.")
            }
            receive(event, device)
        }
        if needsText {
            streams.append(
                try backend.open(WatchLines(LineRequest(), devices: patterns), for: Relay(to: session) { _ in }))
        }
        streams.append(try backend.open(Subscribe(filter), for: relay))
    }

    func stop() {
        (streams, timer) = ([], nil)
        terminal?.leave()
        terminal.take()?.restoreInput()
    }

    private func receive(_ event: Event, _ info: DeviceInfo?) {
        if event.kind == .attached { devices[event.device] = info }
        if device == nil, event.kind == .down, !Self.clicks.contains(event.key.rawValue) {
            device = devices[event.device]
        }
        guard let device else { return }
        if event.isLoss(on: device.id), !hasLineEnded { hasLoss = true }
        guard event.device == device.id, event.kind == .down || event.kind == .up else { return }
        if !hasLineEnded, keys.count < 8 * Limit.line.value { keys.append(event) }
        if event.key.isEnter { hasLineEnded = true }
        timer?.set(after: hasLineEnded ? 300 * .millisecond : .second)
    }
}

import Glibc
import KeybusAPI
import KeybusCore
import KeybusSettings

/// Waits for a scan or a press, and for its device to fall silent.
final class FirstScan {
    private var choice: DeviceChoice = DeviceChoice(takesAnyPress: false)
    private var terminal: TerminalClaim?
    private var streams: [OpenStream] = []
    private var timer: Timeline.Timer?
    private var silenceTimer: Timeline.Timer?
    private var hasEnded: Bool = false
    private var explained: Set<UInt32> = []
    private var advised: Set<String> = []

    var keys: [Event] { choice.keys }
    var hasLoss: Bool { choice.hasLoss }
    var wasScan: Bool { choice.wasScan }

    /// - Parameter needsText: Has the service refuse a client that would see only the scan's Enter.
    func start(
        on backend: any Backend, session: Session, patterns: [String], lines: LineRequest, needsText: Bool,
        isLive: Bool,
        then finish: @escaping (DeviceInfo) -> Void
    ) throws(KeybusError) {
        choice = DeviceChoice(takesAnyPress: !patterns.isEmpty, lines: lines)
        // The scan is typed into the terminal too. That input is discarded, or the shell would run it afterwards.
        terminal = isLive ? TerminalClaim(STDIN_FILENO) : nil
        terminal?.silenceInput()
        timer = backend.timeline.timer { [self] in
            guard let device = choice.device else { return explainPassedOverPress() }
            stop()
            finish(device)
        }
        silenceTimer = backend.timeline.timer { [self] in if choice.device == nil { explainSilence() } }
        var filter = EventFilter(devices: patterns)
        filter.wantsAllControls = !needsText
        let relay = Relay(to: session) { [self] reply in
            guard let (event, device) = reply.item.event else { return }
            if event.kind == .ready, isLive {
                warn(needsText ? "Scan the code now." : "Scan a code, or press a button of the device.")
                advise(OtherModes().posAdvice)
                silenceTimer?.set(after: 10 * .second)
            }
            choice.receive(event, device: device)
            guard event.kind == .down || event.kind == .up, (choice.device?.id ?? event.device) == event.device else {
                return
            }
            if event.kind == .down { hasEnded = lines.ends(event) }
            timer?.set(after: hasEnded ? 300 * .millisecond : max(.second, lines.options.stall ?? 0))
        }
        if needsText {
            streams.append(
                try backend.open(WatchLines(LineRequest(), devices: patterns), for: Relay(to: session) { _ in }))
        }
        streams.append(try backend.open(Subscribe(filter), for: relay))
    }

    func stop() {
        streams = []
        timer = nil
        silenceTimer = nil
        terminal?.leave()
        terminal?.restoreInput()
        terminal = nil
    }

    /// Names the modes in which a scanner types nothing.
    func explainSilence() { advise(OtherModes().posAdvice + [OtherModes().serialAdvice]) }

    private func advise(_ sentences: [String]) {
        sentences.filter { !advised.contains($0) }.forEach(warn)
        advised.formUnion(sentences)
    }

    private func explainPassedOverPress() {
        guard let device = choice.passedOver, !explained.contains(device.id) else { return }
        explained.insert(device.id)
        let pattern = (device.identity.path ?? device.identity.name).shellWord
        let rights = geteuid() == 0 ? "" : " A scan shows only to those who may see its typing, so try sudo."
        warn(
            "That was no scan, and '\(device.identity.name)' looks like a keyboard, so it is left alone.\(rights) "
                + "If it is a slow scanner, or the keyboard that you mean, start again with --device \(pattern).")
    }
}

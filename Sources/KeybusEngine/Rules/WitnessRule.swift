import KeybusCore

/// Stands in for one client while it is away. It keeps no key: only when each shared device last typed in its sight.
final class WitnessRule: StageRule {
    private struct Typist {
        let device: DeviceInfo
        var time: Microseconds = .min
        var isAttached: Bool = true
    }

    private let start: Microseconds
    private var typists: [Typist] = []

    init(at time: Microseconds) { start = time }

    /// Whether a device that the patterns select may have typed something since then.
    func mayHaveSeenTyping(since time: Microseconds, selecting patterns: [String]) -> Bool {
        typists.contains { (start > time || $0.time > time) && $0.device.identity.isSelected(by: patterns) }
    }

    /// Shortcuts don't count, since Ctrl+R is how a page is reloaded.
    func receive(key event: Event) {
        if event.kind == .down, event.keyClass == .typing, event.key.isCharacterKey { rememberTyping(by: event) }
    }

    func receive(notice event: Event, device: DeviceInfo?) {
        if event.kind == .lost { rememberTyping(by: event) }
        guard let device else { return }
        if let index = typists.firstIndex(where: { $0.device === device }) { return typists[index].isAttached = false }
        if typists.count >= 2 * Limit.devices.value {
            typists.removeAll { !$0.isAttached && $0.time < event.time - KeyHistory.span }
        }
        typists.append(Typist(device: device))
    }

    private func rememberTyping(by event: Event) {
        for index in typists.indices where event.device == 0 || typists[index].device.id == event.device {
            typists[index].time = event.time
        }
    }
}

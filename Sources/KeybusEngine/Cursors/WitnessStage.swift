import KeybusAPI
import KeybusCore

/// Stands in for one client while it is away. It keeps no key: only when each shared device last typed in its sight.
final class WitnessStage: Stage {
    let start: Microseconds
    private(set) var typists: [(device: DeviceInfo, time: Microseconds)] = []

    init(for client: Client, router: Router) {
        start = router.now
        super.init(.typing(ofDedicated: false), for: client, router: router, outlet: .internal)
    }

    /// Shortcuts don't count, since Ctrl+R is how a page is reloaded.
    override func receive(key event: Event) {
        if event.kind == .down, event.keyClass == .typing, event.key.isCharacterKey { noteTyping(by: event) }
    }

    override func receive(notice event: Event, device: DeviceInfo?) {
        if event.kind == .lost { noteTyping(by: event) }
        guard event.kind == .attached, let device else { return }
        if typists.count >= 2 * Limit.devices.value {
            let attached = Set(router.devices.map(\.id))
            typists.removeAll { !attached.contains($0.device.id) && $0.time < event.time - KeyHistory.span }
        }
        typists.append((device, .min))
    }

    private func noteTyping(by event: Event) {
        for index in typists.indices where event.device == 0 || typists[index].device.id == event.device {
            typists[index].time = event.time
        }
    }
}

import KeybusAPI
import KeybusCore

/// A stage that needs every key that a device types. It works out where the view or the source has left a hole.
class TypingStage: RuleStage {
    private var devices: [MissedTyping] = []

    /// Takes the news of a hole, in its place among the events.
    func receive(_ unseen: Unseen) {}
    /// Takes what has passed the view.
    func receive(_ event: Event, device: DeviceInfo?) {}
    /// Whether the stage has had all that this device typed before the stream opened.
    func knowsPast(of device: DeviceInfo) -> Bool { false }

    final override func receive(key event: Event) {
        if event.kind == .down, let index = index(of: event.device) { report(index) }
        receive(event, device: nil)
    }

    final override func receive(notice event: Event, device: DeviceInfo?) {
        receive(event, device: device)
        guard let index = index(of: event.device) else { return }
        if event.kind == .attached {
            report(index)
            devices[index].noteStandingCover()
        } else if event.kind == .detached {
            devices.remove(at: index)
        }
    }

    /// Gives the reader a notice, or `ready`.
    final func send(notice event: Event, device: DeviceInfo?) { super.receive(notice: event, device: device) }

    override func miss(_ event: Event, because verdict: StreamView.Verdict) {
        if let index = index(of: event.device) { devices[index].note(missed: event) }
    }

    final override func note(_ unseen: Unseen) {
        guard let index = index(of: unseen.device) else { return }
        devices[index].note(unseen)
        report(index)
    }

    override func willFollow(_ state: DeviceState, with clearance: Clearance) {
        // A device that came and went while the reader was behind got no `detached`.
        let attached = Set(router.devices.map(\.id))
        devices.removeAll { isBehind && !attached.contains($0.device.id) }
        var missed = MissedTyping(joining: state, clearance: clearance)
        if clearance.cover == nil, knowsPast(of: state.info) { missed.forgetPast() }
        devices.append(missed)
    }

    final override func willFollow(_ policy: Policy) {
        for index in devices.indices {
            devices[index].follow(policy.clearance(of: client, on: devices[index].device, through: filter))
            if devices[index].hasCoverChanged { report(index) }
        }
    }

    final override func didRecover() {
        // What a cover hides is told when the cover ends. To tell it sooner would show when something was typed.
        for index in devices.indices where devices[index].clearance.cover == nil || devices[index].hasCoverChanged {
            report(index)
        }
    }

    private func index(of device: UInt32) -> Int? { devices.firstIndex { $0.device.id == device } }

    private func report(_ index: Int) {
        if !isBehind, let unseen = devices[index].takeReport() { receive(unseen) }
    }
}

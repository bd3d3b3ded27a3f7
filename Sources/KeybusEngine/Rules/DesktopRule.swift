import KeybusAPI
import KeybusCore

/// Gives the desktop the shared devices' keys through the filter.
final class DesktopRule: StageRule {
    private let output: KeyFilter.Emit
    private let alerts: AlertDesk
    private var keyFilter: KeyFilter
    private var list: BlockList
    /// The filtered devices, each with the time from which its keys go this way. Before that, they reached the desktop by themselves.
    private var filtered: [(device: UInt32, since: Microseconds)] = []
    /// True for a recording, which has no twins. Each device counts as filtered from its start, and the other keys are shown too.
    private let isReplay: Bool

    init(_ list: BlockList, isReplay: Bool, alerts: AlertDesk, output: @escaping KeyFilter.Emit) {
        keyFilter = KeyFilter(list)
        self.list = list
        self.isReplay = isReplay
        self.alerts = alerts
        self.output = output
    }

    /// What the desktop may see of the keys that this filter asks for. No pause hides them, but a grab does.
    static func view(of filter: EventFilter) -> EventFilter {
        var filter = filter
        filter.dedication = false
        filter.ignoresPause = true
        return filter
    }

    func change(to list: BlockList, at time: Microseconds) {
        self.list = list
        keyFilter.change(to: list, at: time, emit: output)
    }

    func startFiltering(_ device: UInt32, since time: Microseconds) {
        filtered.removeAll { $0.device == device }
        filtered.append((device, time))
    }

    func stopFiltering(_ device: UInt32, at time: Microseconds) {
        filtered.removeAll { $0.device == device }
        keyFilter.forget(device: device, at: time, emit: output)
    }

    func receive(key event: Event) {
        guard event.key.isKey, let since = filtered.first(where: { $0.device == event.device })?.since else {
            return isReplay ? output(event) : ()
        }
        guard event.kind != .down || (event.time >= since && !alerts.claims(event.device)) else { return }
        keyFilter.receive(event, emit: output)
    }

    func receive(notice event: Event, device: DeviceInfo?) {
        if event.kind == .detached { stopFiltering(event.device, at: event.time) }
        guard isReplay, event.kind == .attached, let device else { return }
        if list.scope.takes(FilterScope.Candidate(device.identity, codes: device.codes)) {
            startFiltering(device.id, since: .min)
        }
    }
}

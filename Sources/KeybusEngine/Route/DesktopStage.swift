import KeybusAPI
import KeybusCore

/// The desktop as a subscriber: it gets the shared devices' keys through the filter. No pause hides them, but a grab does.
final class DesktopStage: Stage {
    private var keyFilter: KeyFilter
    private var list: BlockList
    /// The filtered devices, each with the time from which its keys go this way. Before that, they reached the desktop by themselves.
    private var filtered: [(device: UInt32, since: Microseconds)] = []
    /// True for a recording, which has no twins. Each device counts as filtered from its start, and the other keys are shown too.
    private let isReplay: Bool

    init(_ list: BlockList, through filter: EventFilter, isReplay: Bool, router: Router, outlet: Outlet) {
        keyFilter = KeyFilter(list)
        self.list = list
        self.isReplay = isReplay
        var filter = filter
        filter.dedication = false
        filter.ignoresPause = true
        super.init(filter, for: .service, router: router, outlet: outlet)
    }

    func change(to list: BlockList) {
        self.list = list
        keyFilter.change(to: list, at: router.now, emit: outlet.send(key:))
    }

    /// - Parameter time: Nil where the device's keys no longer go this way.
    func setFiltered(_ device: UInt32, since time: Microseconds?) {
        filtered.removeAll { $0.device == device }
        if let time {
            filtered.append((device, time))
        } else {
            keyFilter.forget(device: device, at: router.now, emit: outlet.send(key:))
        }
    }

    override func receive(key event: Event) {
        guard event.key.isKey, let since = filtered.first(where: { $0.device == event.device })?.since else {
            return isReplay ? outlet.send(key: event) : ()
        }
        if event.kind != .down || event.time >= since { keyFilter.receive(event) { outlet.send(key: $0) } }
    }

    override func receive(notice event: Event, device: DeviceInfo?) {
        if event.kind == .detached { setFiltered(event.device, since: nil) }
        guard isReplay else { return }
        if event.kind == .attached, let device, list.concerns(device.identity, codes: device.codes) {
            setFiltered(device.id, since: .min)
        }
        super.receive(notice: event, device: device)
    }
}

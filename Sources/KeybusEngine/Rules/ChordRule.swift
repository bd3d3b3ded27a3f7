private import CKeybusPrefetch
import KeybusAPI
import KeybusCore

/// Makes chords of a subscriber's events: for one request, or for all watches of a stream that select the same devices.
final class ChordRule: StageRule {
    private(set) var deadline: Microseconds?
    /// Each with its index in a stream of several watches.
    private(set) var watches: [(watch: ChordWatch, index: Int?)] = []
    private let devices: KnownDevices = KnownDevices()
    private let waiting: WaitingEvents = WaitingEvents()
    private let outlet: Outlet
    private let namesDevices: Bool
    /// The held keys that a scanner has sent amid its characters.
    private var scanned: [DeviceKey] = []

    /// - Parameter namesDevices: False where the watches give no device pattern. A key amid a scan then fires nothing.
    init(namesDevices: Bool, outlet: Outlet) {
        self.namesDevices = namesDevices
        self.outlet = outlet
        scanned.reserveCapacity(8)
    }

    convenience init(_ request: ChordRequest, outlet: Outlet) {
        self.init(namesDevices: !request.options.devices.isEmpty, outlet: outlet)
        add(request, passesKeys: false, at: nil)
    }

    func add(_ request: ChordRequest, passesKeys: Bool, at index: Int?) {
        let watch = ChordWatch(request, passesKeys: passesKeys, devices: devices, waiting: waiting)
        // Room for hundreds of watches that never fire would be most of their memory.
        if (index ?? 0) < 16 { watch.reserveRoom() }
        watches.append((watch, index))
    }

    /// Goes on with the presses that another rule has under way, wherever a watch has the same settings as one of those.
    func takeOver(from earlier: ChordRule?, at time: Microseconds) {
        let predecessors = Dictionary((earlier?.watches ?? []).map { ($0.watch.settings, $0.watch) }) { first, _ in
            first
        }
        scanned = earlier?.scanned ?? scanned
        advanceAll { watch, _ in watch.takeOver(from: predecessors[watch.settings], at: time) }
    }

    func receive(key event: Event) {
        keybus_prefetch_chord_path()
        if !namesDevices, event.marks.contains(.isInScan) || !scanned.isEmpty {
            let isScanned = trackScanned(event)
            if isScanned { return event.kind == .down ? miss(event, because: .withheld) : () }
        }
        if event.kind == .turn { return turn(event) }
        advanceAll { $0.receive(key: event, emit: $1) }
    }

    @inline(never) func miss(_ event: Event, because verdict: StreamView.Verdict) {
        if verdict == .withheld { advanceAll { $0.receive(withheld: event, emit: $1) } }
    }

    func receive(notice event: Event, device: DeviceInfo?) {
        if event.kind != .attached { advanceAll { $0.receive(notice: event, emit: $1) } }
        devices.receive(notice: event, device: device)
        if event.kind == .detached { scanned.removeAll { $0.device == event.device } }
    }

    func advance(to time: Microseconds) { advanceAll { $0.advance(to: time, emit: $1) } }

    /// Says whether the event belongs to a press that came amid a scan.
    @inline(never) private func trackScanned(_ event: Event) -> Bool {
        let index = scanned.firstIndex(of: DeviceKey(of: event))
        if let index, event.kind != .repeat { scanned.remove(at: index) }
        guard event.kind == .down else { return index != nil }
        if event.marks.contains(.isInScan) { scanned.append(DeviceKey(of: event)) }
        return event.marks.contains(.isInScan)
    }

    /// One turn of a dial fires up to 1,024 times for each watch, so the backlog can fill within the event.
    @inline(never) private func turn(_ event: Event) {
        var isLost = false
        advanceAll { watch, emit in
            isLost = isLost || outlet.reader.backlog >= Limit.backlog.value
            if !isLost { watch.receive(key: event, emit: emit) }
        }
        if isLost { outlet.send(.notice(Event(.lost, time: event.time, device: event.device), nil)) }
    }

    @inline(__always) private func advanceAll(_ step: (ChordWatch, ChordWatch.Emit) -> Void) {
        var earliest: Microseconds?
        for (watch, index) in watches {
            step(watch) { send($0, of: index) }
            if let time = watch.deadline, time < (earliest ?? .max) { earliest = time }
        }
        deadline = earliest
    }

    private func send(_ result: ChordWatch.Result, of index: Int?) {
        switch result {
        case .fired(let fired) where index == nil: outlet.send(fired: fired)
        case .fired(let fired): outlet.reader.receive(Reply(.fired(fired), watch: index))
        case .key(let event): outlet.reader.receive(Reply(.key(event), watch: index))
        }
    }
}

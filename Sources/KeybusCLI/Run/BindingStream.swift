import KeybusAPI
import KeybusBindings
import KeybusCore
import KeybusSystem

/// The stream of one reading of the bindings. It turns what the stream brings into jobs.
final class BindingStream: Reader {
    /// One device's presses, or its lines as one watch reads them.
    private struct Source: Hashable {
        enum Part: Hashable {
            case presses
            case lines(Bindings.Section.Reading)
            /// The lines of all watches together, for a watch that the reload has added.
            case allLines
        }

        let device: UInt32
        let part: Part
    }

    let backlog: Int = 0
    private unowned let runner: Runner
    private let bindings: Bindings
    private var stream: OpenStream?
    private var matchers: [Int: TriggerMatcher] = [:]
    private var devices: [UInt32: DeviceInfo] = [:]
    /// The chords whose commands are in the queue or have run, and whose `:up` has not come.
    private var started: Set<Job.Family> = []
    /// What has come while the bindings from before a reload are still in force.
    private var early: [Reply]?
    /// The time of the latest item from each source. For a moment two streams overlap, and this keeps an item from counting twice.
    private var latest: [Source: Microseconds] = [:]
    private var handledUntil: [Source: Microseconds] = [:]
    private var cursors: [Bindings.Section.Reading: Cursor] = [:]
    private var latestCursor: Cursor = .now
    /// The chords that were in force before the reload, and the time of that. Their switches' states are no news.
    private var inherited: (chords: Set<Chord>, time: Microseconds) = ([], .min)
    private var lastLoss: Microseconds?
    private var isInBackground: Bool = false

    /// - Parameter isSuccessor: Holds all items back until `takeOver`.
    init(_ bindings: Bindings, runner: Runner, isSuccessor: Bool) {
        self.bindings = bindings
        self.runner = runner
        early = isSuccessor ? [] : nil
        for (index, section) in bindings.sections.enumerated() {
            if case .triggers(let triggers) = section.content { matchers[index] = TriggerMatcher(triggers) }
        }
    }

    var isWaiting: Bool { runner.hasRoom }

    /// - Parameter earlier: The stream whose cursors it goes on from, so that it gets a scan that is under way whole.
    func open(on backend: any Backend, after earlier: BindingStream? = nil) throws(KeybusError) {
        guard !bindings.sections.isEmpty else { return runner.note(ready: self) }
        let watches = try bindings.watches { earlier?.cursors[$0] ?? earlier?.latestCursor ?? .now }
        stream = try backend.open(explaining { () throws(Refusal) in try WatchBindings(watches) }, for: self)
    }

    /// Ends the stream, and stops whatever a press has started.
    func close() { stream.take()?.close() }

    /// Goes on where the earlier stream stops. That one has had all that came before this one opened.
    func takeOver(from earlier: BindingStream?) {
        earlier?.stream?.drain()
        handledUntil = earlier.map { $0.latest.merging($0.handledUntil, uniquingKeysWith: max) } ?? [:]
        inherited = (Set(earlier?.bindings.chords ?? []), monotonicNow())
        earlier?.close()
        for reply in early.take() ?? [] { receive(reply) }
    }

    func flush() {}
    func end(_ error: KeybusError?) { runner.note(self, endedWith: error) }

    func receive(_ reply: Reply) {
        guard let index = reply.watch, bindings.sections.indices.contains(index) else { return }
        if case .ready = reply.item, index == bindings.sections.count - 1 { runner.note(ready: self) }
        guard early == nil else { return early?.append(reply) ?? () }
        let reading = bindings.sections[index].reading
        if let reading, let cursor = reply.cursor {
            cursors[reading] = cursor
            latestCursor = cursor
        }
        switch (reply.item, bindings.sections[index].content) {
        case (.fired(let fired), .chords(let chords)): run(chords[fired.index], for: fired)
        case (.key(let event), _): runTriggers(of: index, for: event)
        case (.line(let line), .scans(_, let actions)): if let reading { run(actions, for: line, of: reading) }
        case (.dropped(let drop), _): warn(drop.sentence)
        case (.obstacle(let obstacle), _): warn(bindings.sentence(for: obstacle, in: index))
        case (.notice(let event, let device), _): note(event, device: device)
        default: break
        }
    }

    private func note(_ event: Event, device: DeviceInfo?) {
        // A device outlives its `detached`, since a tap that waits for a second one may fire after that.
        if event.kind == .attached {
            if devices.count > 4 * Limit.devices.value, let oldest = devices.keys.min() { devices[oldest] = nil }
            devices[event.device] = device
        }
        // A service that has restarted gives the same id to another device, and may have another clock.
        if event.kind == .lost, event.device == 0 {
            handledUntil = [:]
            latest = [:]
        }
        if event.kind == .background, !isInBackground { warn(Session.standbyWarning) }
        if event.kind == .background || event.kind == .foreground { isInBackground = event.kind == .background }
        // Each watch tells of the same loss.
        if event.kind == .lost, exchange(&lastLoss, with: event.time) != event.time {
            warn("Events were lost, so a press or a switch may have run no command.")
        }
    }

    private func run(_ binding: (chord: Chord, actions: [Bindings.Action]), for fired: Fired) {
        guard isNew(at: fired.time, on: fired.device, in: .presses) else { return }
        let chord = binding.chord
        guard !fired.isInitial || fired.time > inherited.time || !inherited.chords.contains(chord) else { return }
        let family = Job.Family(of: chord, device: fired.device)
        let isOwed = chord.isPlainUp && started.remove(family) != nil
        let value: Int32 = chord.gesture == .minus ? -1 : chord.gesture == .up || chord.gesture == .off ? 0 : 1
        for action in binding.actions {
            var job = Job(action, device: devices[fired.device]?.identity.name ?? "", value: value)
            if fired.isOfWildcard { job.variables["KEYBUS_CHORD"] = fired.chord }
            job.family = family
            job.isOwed = isOwed
            if runner.add(job), chord.startsSomething { started.insert(family) }
        }
    }

    private func runTriggers(of index: Int, for event: Event) {
        guard let (triggers, areOwed) = matchers[index]?.receive(event),
            isNew(at: event.time, on: event.device, in: .presses)
        else { return }
        let identity = devices[event.device]?.identity
        for trigger in triggers {
            var job = Job(trigger.action, device: identity?.name ?? "", value: trigger.value)
            job.variables.merge(trigger.variables(devicePath: identity?.path ?? "")) { $1 }
            job.isOwed = areOwed
            runner.add(job)
        }
    }

    private func run(_ actions: [Bindings.Action], for line: ScannedLine, of reading: Bindings.Section.Reading) {
        let isNewToAll = isNew(at: line.time, on: line.device.id, in: .allLines)
        let isKnownWatch = handledUntil[Source(device: line.device.id, part: .lines(reading))] != nil
        guard isNew(at: line.time, on: line.device.id, in: .lines(reading)), isKnownWatch || isNewToAll else { return }
        line.warning.map(warn)
        for action in actions {
            var job = Job(action, device: line.device.identity.name, value: nil, text: line.text)
            job.variables["KEYBUS_SYMBOLOGY"] = line.symbology ?? ""
            runner.add(job)
        }
    }

    /// False for an item that the stream from before the reload has had too.
    private func isNew(at time: Microseconds, on device: UInt32, in part: Source.Part) -> Bool {
        let source = Source(device: device, part: part)
        if latest.count > 4 * Limit.devices.value { latest = latest.filter { $0.value > time - 120 * .second } }
        latest[source] = time
        return time > handledUntil[source] ?? .min
    }
}

import KeybusCore

/// The streams of one bindings file. It turns what they bring into jobs.
final class Listener: Consumer {
    private struct Chords {
        let section: Bindings.Section
        /// The background ends only what shared devices have started.
        var shared: ChordLedger
        var dedicated: ChordLedger
    }

    let backlog: Int = 0
    /// Until this is set, presses do nothing: those of a reload are still the old file's.
    var isActive: Bool = false
    private unowned let runner: Runner
    private let file: String
    private var tickets: [Ticket] = []
    private var unready: Set<Int> = []
    private var chords: [Int: Chords] = [:]
    /// The triggerhappy lines that the release of each held key would fire, where its down has fired one.
    private var releases: [DeviceKey: (stream: Int, actions: [Bindings.Action])] = [:]
    private var devices: [UInt32: DeviceInfo] = [:]
    private var isInBackground: Bool = false
    private var latest: Microseconds = 0

    init(_ bindings: Bindings, runner: Runner) { (self.runner, file) = (runner, bindings.file) }

    var isWaiting: Bool { runner.hasRoom }
    var isReady: Bool { unready.isEmpty }
    /// The first stream brings no jobs.
    var hasRivalStreams: Bool { tickets.count > 2 }

    func flush() {}
    func end(_ error: KeybusError?) { runner.note(self, endedWith: error) }

    func listen(to bindings: Bindings, on backend: any Backend) throws(KeybusError) {
        try open { stream throws(KeybusError) in
            try backend.subscribe(bindings.deviceFilter, sink: EventRelay(to: self) { self.follow($0, $1, stream) })
        }
        for section in bindings.sections {
            if !section.chords.isEmpty { try watchChords(of: section, on: backend) }
            if !section.scans.isEmpty { try watchLines(of: section, on: backend) }
            if !section.triggers.isEmpty { try watchTriggers(of: section, on: backend) }
        }
    }

    /// Ends the streams, and stops whatever a press has started.
    func close() {
        settleDebts(ofDedicated: true)
        (isActive, tickets) = (false, [])
    }

    private func open(_ start: (Int) throws(KeybusError) -> Ticket) throws(KeybusError) {
        unready.insert(tickets.count)
        let ticket = try start(tickets.count)
        tickets.append(ticket)
    }

    private func noteReady(_ stream: Int) { if unready.remove(stream) != nil { runner.advanceSoon() } }

    private func follow(_ event: Event, _ device: DeviceInfo?, _ stream: Int) {
        // A device outlives its `detached`, since its last ups come on another stream.
        if event.kind == .attached {
            if devices.count > 4 * Limit.devices.value {
                devices = devices.filter { $0.value.identity.path != device?.identity.path }
            }
            devices[event.device] = device
        }
        if event.kind == .ready { noteReady(stream) }
        if event.kind == .lost, isActive { warn("Events were lost, so a press or a switch may have run no command.") }
        if [.ready, .foreground, .background].contains(event.kind) { isInBackground = event.kind == .background }
        if event.kind == .background { settleDebts(ofDedicated: false) }
    }

    private func watchChords(of section: Bindings.Section, on backend: any Backend) throws(KeybusError) {
        let texts = section.chords.sorted { $0.value.actions[0].line < $1.value.actions[0].line }.map(\.key)
        let request = try ChordRequest(texts, devices: section.devices)
        let ledger = ChordLedger(request)
        try open { stream throws(KeybusError) in
            chords[stream] = Chords(section: section, shared: ledger, dedicated: ledger)
            return try backend.watchChords(request, for: self) { [self] fired in
                if let fired { receive(fired, stream) } else { noteReady(stream) }
            }
        }
    }

    private func receive(_ fired: Fired, _ stream: Int) {
        let path: WritableKeyPath<Chords, ChordLedger> = isDedicated(fired.device) ? \.dedicated : \.shared
        guard heeds(fired.device), let section = chords[stream]?.section,
            let chord = section.chords[fired.chord]?.chord,
            var ledger = chords[stream]?[keyPath: path]
        else { return }
        let isPairedUp = chord.gesture == .up && section.chords[chord.base.description] != nil
        // Its start was dropped or ignored, or has been stopped already.
        if isPairedUp, !ledger.close().contains(where: { $0.chord == fired.chord && $0.device == fired.device }) {
            return
        }
        if submit(fired, stream, isOwed: isPairedUp) { chords[stream]?[keyPath: path].note(fired) }
    }

    @discardableResult private func submit(_ fired: Fired, _ stream: Int, isOwed: Bool) -> Bool {
        guard let (chord, actions) = chords[stream]?.section.chords[fired.chord] else { return false }
        let value: Int32 = chord.gesture == .minus ? -1 : chord.gesture == .up || chord.gesture == .off ? 0 : 1
        return submit(actions, stream, device: fired.device, time: fired.time, value: value, isOwed: isOwed)
    }

    private func watchLines(of section: Bindings.Section, on backend: any Backend) throws(KeybusError) {
        try open { stream throws(KeybusError) in
            try backend.watchLines(LineRequest(devices: section.devices), for: self) { [self] news in
                switch news {
                case nil: noteReady(stream)
                case .dropped(let drop):
                    let namesFlag = drop.advice.split(separator: " ").contains { $0 == "--map" || $0 == "--end" }
                    let note = " That is a flag of 'keybus lines', which you can pipe into your command."
                    if isActive { warn(drop.sentence + (namesFlag ? note : "")) }
                case .line(let line):
                    guard isActive else { return }
                    line.warning.map(warn)
                    devices[line.device.id] = line.device
                    submit(section.scans, stream, device: line.device.id, time: line.time, value: nil, text: line.text)
                }
            }
        }
    }

    private func watchTriggers(of section: Bindings.Section, on backend: any Backend) throws(KeybusError) {
        var (matcher, filter) = (TriggerMatcher(section.triggers), EventFilter(devices: section.devices))
        filter.keys = Array(matcher.keys)
        try open { stream throws(KeybusError) in
            let relay = EventRelay(to: self) { [self] event, _ in
                if event.kind == .ready { noteReady(stream) }
                let (value, actions) = matcher.receive(event)
                let isOwed = event.kind == .up && releases.removeValue(forKey: DeviceKey(of: event)) != nil
                guard heeds(event.device), isOwed || !event.isSynthetic,
                    submit(actions, stream, device: event.device, time: event.time, value: value, isOwed: isOwed),
                    event.kind == .down
                else { return }
                var (future, up) = (matcher, event)
                up.kind = .up
                releases[DeviceKey(of: event)] = (stream, future.receive(up).actions)
            }
            return try backend.subscribe(filter, sink: relay)
        }
    }

    private func settleDebts(ofDedicated: Bool) {
        for stream in chords.keys.sorted() {
            let ups =
                (chords[stream]?.shared.close() ?? []) + (ofDedicated ? chords[stream]?.dedicated.close() ?? [] : [])
            for up in ups { submit(Fired(chord: up.chord, time: latest, device: up.device), stream, isOwed: true) }
        }
        for (key, release) in releases where ofDedicated || !isDedicated(key.device) {
            releases[key] = nil
            submit(release.actions, release.stream, device: key.device, time: latest, value: 0, isOwed: true)
        }
    }

    private func isDedicated(_ device: UInt32) -> Bool { devices[device]?.isDedicated == true }
    private func heeds(_ device: UInt32) -> Bool { isActive && (!isInBackground || isDedicated(device)) }

    /// True if one of the commands will run.
    @discardableResult private func submit(
        _ actions: [Bindings.Action], _ stream: Int, device: UInt32, time: Microseconds, value: Int32?,
        text: String = "", isOwed: Bool = false
    ) -> Bool {
        latest = max(latest, time)
        let name = devices[device]?.identity.name ?? ""
        return actions.count { action in
            var job = Job(action, file: file, time: time, stream: stream, device: name, value: value, text: text)
            job.isOwed = isOwed
            return runner.add(job)
        } > 0
    }
}

import KeybusAPI
import KeybusCore

/// Turns what the stream of `keybus run` brings into jobs, and keeps the promise that each start gets one `:up`.
///
/// It outlives a reload and a restart of the service, which no stream does.
package struct Dispatcher {
    /// The gestures of one chord on one device, as one section sees them.
    private struct Gesture: Hashable {
        let scope: Bindings.Scope
        let family: Job.Family
    }

    /// A chord that has fired, and whose `:up` has not.
    private struct Start {
        let gesture: Gesture
        let chord: Chord
    }

    /// A switch, in words that stay the same when the service restarts.
    private struct Switch: Hashable {
        let scope: Bindings.Scope
        let chord: Chord
        let node: String?
    }

    package var queue: CommandQueue = CommandQueue()
    package private(set) var bindings: Bindings
    private var warnings: [String] = []
    private var matchers: [Bindings.Scope: TriggerMatcher] = [:]
    private var devices: [UInt32: DeviceIdentity] = [:]
    private var starts: [Start] = []
    /// The presses whose `:up` has run at a reload, while their keys are still down.
    private var endedEarly: Set<Gesture> = []
    /// The gesture whose `:down` has just fired. What fires with it is a press, and no repeat.
    private var press: (gesture: Gesture, time: Microseconds)?
    private var switches: [Switch: Chord.Gesture] = [:]
    private var lastLoss: Microseconds?
    private var isInBackground: Bool = false
    private var overflowCount: Int = 0

    package init(_ bindings: Bindings) {
        self.bindings = bindings
        _ = makeMatchers()
    }

    /// What to tell the user since the last call.
    package mutating func takeWarnings() -> [String] {
        if queue.count == 0 { tellOfOverflow() }
        return exchange(&warnings, with: [])
    }

    /// Takes a reply to the watches of `bindings`.
    package mutating func receive(_ reply: Reply, at now: Microseconds) {
        guard let index = reply.watch, bindings.sections.indices.contains(index) else { return }
        let section = bindings.sections[index]
        switch (reply.item, section.content) {
        case (.fired(let fired), .chords(let chords)): run(chords[fired.index], for: fired, in: section.scope, at: now)
        case (.key(let event), _): runTriggers(in: section.scope, for: event, at: now)
        case (.line, _), (.dropped, _): receive(scan: reply, of: bindings, at: now)
        case (.obstacle(let obstacle), _): warnings.append(bindings.sentence(for: obstacle, in: index))
        case (.notice(let event, let device), _): receive(notice: event, device: device, at: now)
        default: break
        }
    }

    /// Takes a line or a drop. A scan that was under way at a reload still belongs to the bindings from before it.
    package mutating func receive(scan reply: Reply, of bindings: Bindings, at now: Microseconds) {
        guard let index = reply.watch, bindings.sections.indices.contains(index),
            case .scans(_, let actions) = bindings.sections[index].content
        else { return }
        if case .dropped(let drop) = reply.item { warnings.append(drop.sentence) }
        guard case .line(let line) = reply.item else { return }
        if let warning = line.warning { warnings.append(warning) }
        guard !line.text.utf8.contains(0) else {
            return warnings.append(
                "\(actions[0].place): a scan is dropped, since it has a NUL, which no variable can hold. "
                    + "Give that key another text with --map, or read the scanner with 'keybus lines --json'.")
        }
        for action in actions {
            var job = Job(action, device: line.device.identity.name, value: nil, text: line.text)
            job.variables["KEYBUS_SYMBOLOGY"] = line.symbology ?? ""
            add(job, at: now)
        }
    }

    /// Puts other bindings in force. A press goes on if its binding is unchanged, and else gets its old `:up` now.
    package mutating func replace(with next: Bindings, at now: Microseconds) {
        let changed = starts.filter { start in
            [start.chord, start.chord.release].contains {
                bindings.commands(of: $0, in: start.gesture.scope) != next.commands(of: $0, in: start.gesture.scope)
            }
        }
        end(at: now) { start in changed.contains { $0.gesture == start.gesture } }
        endedEarly = endedEarly.union(changed.map(\.gesture)).filter {
            next.actions(of: $0.family.base.release, in: $0.scope) != nil
        }
        switches = switches.filter { next.actions(of: $0.key.chord.switchStates[0], in: $0.key.scope) != nil }
        bindings = next
        for (trigger, device) in makeMatchers() { add(trigger, on: device, isOwed: true, at: now) }
    }

    /// Queues every `:up` that is owed.
    package mutating func endAll(at now: Microseconds) { end(on: nil, at: now) }

    /// Drops the jobs that wait, and tells of each.
    /// - Parameter keepsOwed: Spares the `:up`s.
    package mutating func dropWaiting(keepsOwed: Bool) {
        tellOfOverflow()
        for job in queue.removeWaiting(keepsOwed: keepsOwed) where !job.isRepeat {
            let subject = job.action.name.lowercased() == "line" ? "a scan" : "a press of '\(job.action.name)'"
            warnings.append("\(job.action.place): \(subject) is dropped, since run is stopping.")
        }
    }

    // MARK: Chords

    private mutating func run(
        _ binding: (chord: Chord, actions: [Bindings.Action]), for fired: Fired, in scope: Bindings.Scope,
        at now: Microseconds
    ) {
        let chord = binding.chord
        let gesture = Gesture(scope: scope, family: Job.Family(of: chord, device: fired.device))
        if chord.firesInitially { catchUp(with: chord, of: gesture, isInitial: fired.isInitial, at: now) }
        if chord.isPlainUp {
            if starts.contains(where: { $0.gesture == gesture }) { return end(at: now) { $0.gesture == gesture } }
            let hasRun = endedEarly.remove(gesture) != nil
            guard !hasRun, !fired.isSynthetic else { return }
        }
        if chord.gesture == .immediateDown { press = (gesture, fired.time) }
        let isPress = press?.gesture == gesture && press?.time == fired.time
        let isRepeat = chord.repeats && !isPress
        if chord.startsSomething, queue.hasRoom, !starts.contains(where: { $0.gesture == gesture }),
            bindings.actions(of: chord.release, in: scope) != nil
        {
            starts.append(Start(gesture: gesture, chord: chord))
            endedEarly.remove(gesture)
        }
        for action in binding.actions {
            var job = job(action, of: chord, for: gesture)
            if fired.isOfWildcard { job.variables["KEYBUS_CHORD"] = fired.chord }
            job.isRepeat = isRepeat
            add(job, at: now)
        }
    }

    /// Runs the commands of a switch that has moved while the service was away.
    private mutating func catchUp(with state: Chord, of gesture: Gesture, isInitial: Bool, at now: Microseconds) {
        let key = Switch(scope: gesture.scope, chord: state.base, node: devices[gesture.family.device]?.path)
        let earlier = switches.updateValue(state.gesture, forKey: key)
        guard isInitial, let earlier, earlier != state.gesture else { return }
        for action in bindings.actions(of: state.onlyAtChange, in: gesture.scope) ?? [] {
            add(job(action, of: state, for: gesture), at: now)
        }
    }

    private func job(_ action: Bindings.Action, of chord: Chord, for gesture: Gesture) -> Job {
        let value: Int32 = chord.gesture == .minus ? -1 : chord.gesture == .up || chord.gesture == .off ? 0 : 1
        var job = Job(action, device: devices[gesture.family.device]?.name ?? "", value: value)
        job.family = gesture.family
        return job
    }

    private mutating func end(at now: Microseconds, where isOver: (Start) -> Bool) {
        let ended = starts.filter(isOver)
        starts.removeAll(where: isOver)
        for start in ended {
            for action in bindings.actions(of: start.chord.release, in: start.gesture.scope) ?? [] {
                var job = job(action, of: start.chord.release, for: start.gesture)
                job.isOwed = true
                add(job, at: now)
            }
        }
    }

    /// - Parameter device: Nil for all.
    private mutating func end(on device: UInt32?, at now: Microseconds) {
        end(at: now) { device == nil || $0.gesture.family.device == device }
        endedEarly = endedEarly.filter { device != nil && $0.family.device != device }
        for scope in matchers.keys {
            let stoppers = matchers[scope]?.release(device: device) ?? []
            for (trigger, device) in stoppers { add(trigger, on: device, isOwed: true, at: now) }
        }
    }

    // MARK: Triggerhappy's lines

    private mutating func runTriggers(in scope: Bindings.Scope, for event: Event, at now: Microseconds) {
        let found = matchers[scope]?.receive(event)
        guard let (triggers, areOwed) = found else { return }
        for trigger in triggers { add(trigger, on: event.device, isOwed: areOwed, at: now) }
    }

    private mutating func add(_ trigger: Trigger, on device: UInt32, isOwed: Bool, at now: Microseconds) {
        var job = Job(trigger.action, device: devices[device]?.name ?? "", value: trigger.value)
        job.variables.merge(trigger.variables(devicePath: devices[device]?.path ?? "")) { $1 }
        job.isOwed = isOwed
        add(job, at: now)
    }

    /// Gives the lines that must run now, since their keys are held and the new bindings lack them.
    private mutating func makeMatchers() -> [TriggerMatcher.Stopper] {
        var earlier = exchange(&matchers, with: [:])
        var stoppers: [TriggerMatcher.Stopper] = []
        for section in bindings.sections {
            guard case .triggers(let triggers) = section.content else { continue }
            var matcher = earlier.removeValue(forKey: section.scope) ?? TriggerMatcher([])
            stoppers += matcher.change(to: triggers)
            matchers[section.scope] = matcher
        }
        for var matcher in earlier.values { stoppers += matcher.release(device: nil) }
        return stoppers
    }

    // MARK: Notices and the queue

    private mutating func receive(notice event: Event, device: DeviceInfo?, at now: Microseconds) {
        switch event.kind {
        case .attached:
            // A device outlives its `detached`, since a tap that waits for a second one may fire after that.
            if devices.count > 4 * Limit.devices.value, let oldest = devices.keys.min() { devices[oldest] = nil }
            devices[event.device] = device?.identity
        case .detached:
            // When the service dies, a stream gives no `:up` for a press that began ahead of a reload.
            end(on: event.device, at: now)
            // A `detached` at the very time of a loss stands for the service's going, and the device is still there.
            if event.time != lastLoss { switches = switches.filter { $0.key.node != devices[event.device]?.path } }
        case .background, .foreground:
            if event.kind == .background, !isInBackground { warnings.append(ChordRequest.standbyWarning) }
            isInBackground = event.kind == .background
        // Several watches tell of the same loss.
        case .lost where event.time != lastLoss:
            lastLoss = event.time
            warnings.append("Events were lost, so a press or a switch may have run no command.")
        default: break
        }
    }

    private mutating func add(_ job: Job, at now: Microseconds) {
        let isTaken = queue.add(job, at: now)
        guard !isTaken else { return }
        overflowCount += 1
        guard overflowCount == 1 else { return }
        warnings.append(
            "\(job.action.place): \(CommandQueue.limit) commands are waiting, so this one and more are dropped. "
                + "End a long command with &.")
    }

    private mutating func tellOfOverflow() {
        if overflowCount > 1 { warnings.append("\(overflowCount) commands were dropped, since too many were waiting.") }
        overflowCount = 0
    }
}

extension Bindings {
    /// Nil if the section lacks that chord.
    fileprivate func actions(of chord: Chord, in scope: Scope) -> [Action]? {
        for section in sections where section.scope == scope {
            if case .chords(let chords) = section.content { return chords.first { $0.chord == chord }?.actions }
        }
        return nil
    }

    fileprivate func commands(of chord: Chord, in scope: Scope) -> [String]? {
        actions(of: chord, in: scope)?.map(\.command)
    }
}

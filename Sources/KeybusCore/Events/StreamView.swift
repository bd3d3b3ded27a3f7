/// One subscriber's share of the stream: what it may see, what it asked for, and what it has room for.
///
/// The view stays balanced, because a repeat or an up follows the fate of its down. An up that is owed is sent even
/// to a full backlog. There can be only as many of those as there are keys held.
package struct StreamView {
    package typealias Emit = (Event, DeviceInfo?) -> Void

    /// It holds no reference, so that a key costs no reference counting.
    private struct Track {
        var isFollowed: Bool = false
        /// False while the device's `attached` waits for room.
        var isAnnounced: Bool = false
        var clearance: Clearance = .plainMember
        var delivered: KeySet = KeySet()
        var dropped: KeySet = KeySet()
        var missed: MissedTyping = MissedTyping()
    }

    package let client: Client
    package let filter: EventFilter
    /// How many events this subscriber has lost in all.
    package private(set) var totalLost: Int64 = 0
    /// True from the first drop until `recover`, so that a stall gives one `lost` and not thousands.
    package private(set) var isBehind: Bool = false

    /// Indexed by the device's slot, which is small and reused, where its id is neither.
    private var tracks: [Track] = []
    private var devices: [DeviceInfo?] = []
    private let narrowsKeys: Bool
    package let controls: KeySet
    /// The keys, and those controls.
    private let codes: KeySet
    private var owedCount: UInt32 = 0
    private var owesUncountedLoss: Bool = false
    private var knowsPaused: Bool = false
    private var knowsBackground: Bool = false

    package init(client: Client, filter: EventFilter) {
        (self.client, self.filter) = (client, filter)
        (narrowsKeys, controls, codes) = (filter.narrowsKeys, filter.controls, filter.controls.union(.keys))
    }

    /// Passes a key event on, withholds it, or counts it as lost. False once the subscriber is behind.
    package mutating func offer(_ event: Event, slot: Int, backlog: Int, emit: Emit) -> Bool {
        judge(event, slot: slot, backlog: backlog, emit: emit)
        return !isBehind
    }

    private mutating func judge(_ event: Event, slot: Int, backlog: Int, emit: Emit) {
        guard slot < tracks.count, tracks[slot].isFollowed, codes[event.key] else { return }
        let hasRoom: Bool
        if case .down = event.kind {
            guard tracks[slot].clearance.allows(event) else {
                return filter.isForLines ? tracks[slot].missed.note(event) : ()
            }
            guard !narrowsKeys || filter.passes(down: event.key, flags: event.flags) else { return }
            hasRoom = claimRoom(backlog: backlog)
            if filter.isForLines {
                if hasRoom { reportMissed(slot: slot, emit: emit) } else { tracks[slot].missed.note(event) }
            }
            if hasRoom { tracks[slot].delivered[event.key] = true } else { tracks[slot].dropped[event.key] = true }
        } else if tracks[slot].delivered[event.key] {
            hasRoom = event.kind == .up || claimRoom(backlog: backlog)
            if event.kind == .up { tracks[slot].delivered[event.key] = false }
        } else if tracks[slot].dropped[event.key] {
            hasRoom = false
            if event.kind == .up { tracks[slot].dropped[event.key] = false }
        } else if event.kind.hasValue {
            // A switch is a state, which no grab may leave stale.
            guard event.kind == .switch || tracks[slot].clearance.allows(event),
                !narrowsKeys || filter.passes(down: event.key, flags: event.flags)
            else { return }
            hasRoom = claimRoom(backlog: backlog)
        } else {
            return
        }
        guard !narrowsKeys || filter.passes(event.kind) else { return }
        guard hasRoom else { return countLoss(1) }
        if isBehind { settleLoss(at: event.time, emit: emit) }
        if event.sequence == nil, event.kind != .repeat { return emit(event, nil) }
        emit(tracks[slot].clearance.share(of: event), nil)
    }

    /// - Parameter tellsSwitches: False for a device that has only just come, whose source gives their states next.
    package mutating func attach(
        _ state: DeviceState, slot: Int, tellsSwitches: Bool, under policy: Policy, at time: Microseconds, backlog: Int,
        emit: Emit
    ) {
        let device = state.info
        let clearance = policy.clearance(of: client, on: device)
        guard device.identity.isSelected(by: filter.devices), clearance.seesTyping || !filter.isForLines,
            !device.codes.intersection(codes).isEmpty
        else { return }
        while tracks.count <= slot {
            tracks.append(Track())
            devices.append(nil)
        }
        (tracks[slot], devices[slot]) = (Track(isFollowed: true, clearance: clearance), device)
        if filter.isForLines { tracks[slot].missed = MissedTyping(joining: state) }
        guard claimRoom(backlog: backlog) else { return }
        announce(slot, at: time, emit: emit)
        if tellsSwitches { tellSwitches(of: state, at: time, emit: emit) }
    }

    package mutating func detach(slot: Int, at time: Microseconds, emit: Emit) {
        guard slot < tracks.count, let device = devices[slot].take() else { return }
        guard exchange(&tracks[slot], with: Track()).isAnnounced else { return countLoss(2) }
        settleLoss(at: time, emit: emit)
        emit(Event(.detached, time: time, device: device.id), device)
    }

    /// Passes on a loss at the source: of the device in that slot, or of any.
    package mutating func lose(_ event: Event, slot: Int?, backlog: Int, emit: Emit) {
        if let slot, slot >= tracks.count || !tracks[slot].isFollowed { return }
        if claimRoom(backlog: backlog) { emit(event, nil) } else { owesUncountedLoss = true }
    }

    /// Tells a reader of lines that the source itself has missed keys.
    package mutating func note(unseen event: Event, slot: Int, emit: Emit) {
        guard filter.isForLines, slot < tracks.count, tracks[slot].isFollowed else { return }
        tracks[slot].missed.note(event)
        reportMissed(slot: slot, emit: emit)
    }

    /// Takes a changed policy. This is the one place that gives synthetic ups for keys that may no longer be seen.
    package mutating func follow(
        _ policy: Policy, devices states: [DeviceState?], at time: Microseconds, backlog: Int, emit: Emit
    ) {
        for slot in tracks.indices where tracks[slot].isFollowed {
            guard let state = states[slot] else { continue }
            let clearance = policy.clearance(of: client, on: state.info)
            if filter.isForLines, tracks[slot].clearance.cover != clearance.cover { tracks[slot].missed.noteCover() }
            tracks[slot].clearance = clearance
            reportMissed(slot: slot, emit: emit, onlyIfCoverChanged: true)
            var flags = state.flags.subtracting(.keypad)
            for key in tracks[slot].delivered.union(tracks[slot].dropped)
            where !clearance.allows(key, as: state.keyClass(ofHeld: key), at: .max) {
                flags = flags.releasing(key)
                let up = Event.syntheticUp(of: key, device: state.info.id, flags: flags, at: time)
                judge(up, slot: slot, backlog: backlog, emit: emit)
            }
        }
        tellOfCovers(policy, at: time, backlog: backlog, emit: emit)
    }

    /// Brings a subscriber that has room again up to date.
    package mutating func recover(
        under policy: Policy, devices states: [DeviceState?], at time: Microseconds, emit: Emit
    ) {
        isBehind = false
        settleLoss(at: time, emit: emit)
        for slot in tracks.indices where !tracks[slot].isAnnounced { announce(slot, at: time, emit: emit) }
        for slot in tracks.indices {
            reportMissed(slot: slot, emit: emit, onlyIfCoverChanged: tracks[slot].clearance.cover != nil)
        }
        for slot in tracks.indices where tracks[slot].isFollowed {
            states[slot].map { tellSwitches(of: $0, at: time, emit: emit) }
        }
        tellOfCovers(policy, at: time, backlog: 0, emit: emit)
    }

    private mutating func tellOfCovers(_ policy: Policy, at time: Microseconds, backlog: Int, emit: Emit) {
        let (isPaused, isInBackground) = (policy.isPaused, policy.isInBackground(client))
        guard isPaused != knowsPaused || isInBackground != knowsBackground else { return }
        // A whole pause may pass while the subscriber is behind, and it must learn that it missed something.
        guard claimRoom(backlog: backlog) else { return owesUncountedLoss = true }
        if isPaused != knowsPaused { emit(Event(isPaused ? .paused : .resumed, time: time), nil) }
        if isInBackground != knowsBackground {
            emit(Event(isInBackground ? .background : .foreground, time: time), nil)
        }
        (knowsPaused, knowsBackground) = (isPaused, isInBackground)
    }

    /// A recording doesn't say how its switches stand.
    private func tellSwitches(of state: DeviceState, at time: Microseconds, emit: Emit) {
        for key in controls.intersection(state.info.codes) where key.isSwitch && state.info.identity.path != nil {
            emit(.state(of: key, isOn: state.switches[key], device: state.info.id, at: time), nil)
        }
    }

    private mutating func reportMissed(slot: Int, emit: Emit, onlyIfCoverChanged: Bool = false) {
        guard !isBehind, let device = devices[slot], !onlyIfCoverChanged || tracks[slot].missed.hasCoverChanged,
            let report = tracks[slot].missed.takeReport(under: tracks[slot].clearance, device: device.id)
        else { return }
        emit(report, nil)
    }

    private mutating func settleLoss(at time: Microseconds, emit: Emit) {
        if owedCount > 0 { emit(Event(.lost, time: time, count: owedCount), nil) }
        if owesUncountedLoss { emit(Event(.lost, time: time), nil) }
        (owedCount, owesUncountedLoss) = (0, false)
    }

    private mutating func announce(_ slot: Int, at time: Microseconds, emit: Emit) {
        guard let device = devices[slot] else { return }
        tracks[slot].isAnnounced = true
        emit(Event(.attached, time: time, device: device.id), device)
        reportMissed(slot: slot, emit: emit)
        if filter.isForLines, tracks[slot].clearance.cover != nil { tracks[slot].missed.noteCover() }
    }

    /// Whether there is room for one more event. If not, the subscriber is behind from now on.
    private mutating func claimRoom(backlog: Int) -> Bool {
        if backlog >= Limit.backlog.value { isBehind = true }
        return !isBehind
    }

    private mutating func countLoss(_ count: UInt32) {
        let (sum, overflowed) = owedCount.addingReportingOverflow(count)
        if overflowed { owesUncountedLoss = true } else { owedCount = sum }
        (totalLost, isBehind) = (totalLost + Int64(count), true)
    }
}

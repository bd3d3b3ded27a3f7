/// What one subscriber gets of the stream: what it may see, what it asked for, and what it has room for.
///
/// The view stays balanced, because a repeat or an up follows the fate of its down. An up that is owed is sent even
/// to a full backlog. There can be only as many of those as there are keys held.
package struct StreamView {
    package typealias Emit = (Event, DeviceInfo?) -> Void

    /// What becomes of a key or a control.
    package enum Verdict {
        case passed
        /// It passes, but only through `pass`, which has more to do than hand it on.
        case passedWithCare
        /// The subscriber didn't ask for it.
        case unwanted
        /// The subscriber has no right to this press.
        case withheld
        /// A pause, a grab or the background hides this press.
        case covered
        /// The subscriber has no room for it.
        case dropped
    }

    /// What the view remembers of one device. It holds no reference, so that a key costs no reference counting.
    private struct Track {
        var isFollowed: Bool = false
        /// False while the device's `attached` waits for room.
        var isAnnounced: Bool = false
        var clearance: Clearance = .plainMember
        var delivered: KeySet = KeySet()
        var dropped: KeySet = KeySet()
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
    /// The codes that this subscriber may get: every key, and the controls that it has asked for.
    private let codes: KeySet
    private var owedCount: UInt32 = 0
    private var owesUncountedLoss: Bool = false
    private var knowsPaused: Bool = false
    private var knowsBackground: Bool = false

    package init(client: Client, filter: EventFilter) {
        self.client = client
        self.filter = filter
        narrowsKeys = filter.narrowsKeys
        controls = filter.controls
        codes = filter.controls.union(.keys)
    }

    /// What the subscriber may see of the device in that slot. Nil if it doesn't follow that device.
    package func clearance(slot: Int) -> Clearance? {
        slot < tracks.count && tracks[slot].isFollowed ? tracks[slot].clearance : nil
    }

    /// Decides on a key or a control, and notes the decision, so that the key's repeats and its up can follow it.
    ///
    /// A kind that the filter leaves out passes too. Whoever closes the stream must know which keys are down.
    package mutating func judge(_ event: Event, slot: Int, backlog: Int) -> Verdict {
        guard slot < tracks.count, tracks[slot].isFollowed else { return .unwanted }
        guard codes[event.key] else {
            return event.kind == .scan ? judge(scan: event, slot: slot, backlog: backlog) : .unwanted
        }
        let hasRoom: Bool
        if case .down = event.kind {
            guard tracks[slot].clearance.allows(event) else {
                return tracks[slot].clearance.isCovered(at: event.time) ? .covered : .withheld
            }
            guard !narrowsKeys || filter.passes(down: event.key, flags: event.flags) else { return .unwanted }
            hasRoom = claimRoom(backlog: backlog)
            if hasRoom { tracks[slot].delivered[event.key] = true } else { tracks[slot].dropped[event.key] = true }
        } else if tracks[slot].delivered[event.key] {
            hasRoom = event.kind == .up || claimRoom(backlog: backlog)
            if event.kind == .up { tracks[slot].delivered[event.key] = false }
        } else if tracks[slot].dropped[event.key] {
            hasRoom = false
            if event.kind == .up { tracks[slot].dropped[event.key] = false }
        } else if event.kind.hasValue {
            let clearance = tracks[slot].clearance
            guard event.kind == .switch ? !clearance.hidesSwitches : clearance.allows(event),
                !narrowsKeys || filter.passes(down: event.key, flags: event.flags)
            else { return .unwanted }
            hasRoom = claimRoom(backlog: backlog)
        } else {
            return .unwanted
        }
        guard hasRoom else {
            if filter.passes(event.kind) { countLoss(1) }
            return .dropped
        }
        return isBehind || event.sequence != nil || event.kind == .repeat ? .passedWithCare : .passed
    }

    /// A scan code tells as much as its key would, so it counts as typing.
    @inline(never) private mutating func judge(scan event: Event, slot: Int, backlog: Int) -> Verdict {
        guard filter.wantsScanCodes, tracks[slot].clearance.allows(event.key, as: .typing, at: event.time) else {
            return .unwanted
        }
        guard !claimRoom(backlog: backlog) else { return .passed }
        countLoss(1)
        return .dropped
    }

    /// Hands on an event that has passed: behind the loss that is owed, and without text that would give more away.
    package mutating func pass(_ event: Event, slot: Int, emit: Emit) {
        if isBehind, filter.passes(event.kind) { settleLoss(at: event.time, emit: emit) }
        emit(tracks[slot].clearance.censor(event), nil)
    }

    /// Goes on with the keys that another view has delivered, so that their repeats and ups pass here.
    package mutating func takeOverHeldKeys(of other: StreamView) {
        for slot in tracks.indices where tracks[slot].isFollowed && slot < other.tracks.count {
            tracks[slot].delivered = tracks[slot].delivered.union(other.tracks[slot].delivered.intersection(codes))
        }
    }

    /// Follows the device from now on, if the filter selects it. Call `announce` next.
    package mutating func attach(_ device: DeviceInfo, slot: Int, under policy: Policy) {
        let clearance = policy.clearance(of: client, on: device, through: filter)
        guard filter.selects(device), clearance.seesTyping || !filter.needsTyping,
            filter.dedication ?? device.isDedicated == device.isDedicated, !device.codes.intersection(codes).isEmpty
        else { return }
        while tracks.count <= slot {
            tracks.append(Track())
            devices.append(nil)
        }
        tracks[slot] = Track(isFollowed: true, clearance: clearance)
        devices[slot] = device
    }

    /// Lets the ups of these keys pass, though their downs came before this view did. A line may have begun with them.
    package mutating func adopt(held keys: KeySet, slot: Int) { tracks[slot].delivered = keys.intersection(codes) }

    /// Tells the subscriber of a device that it follows, if it has room.
    /// - Parameter state: Has the switches to tell of. Nil for a device that has only just come, whose source gives them.
    package mutating func announce(slot: Int, state: DeviceState?, at time: Microseconds, backlog: Int, emit: Emit) {
        guard slot < tracks.count, let device = devices[slot], claimRoom(backlog: backlog) else { return }
        if !tracks[slot].isAnnounced {
            tracks[slot].isAnnounced = true
            emit(Event(.attached, time: time, device: device.id), device)
        }
        // A recording doesn't say how its switches stand.
        let knowsSwitches = device.identity.path != nil || device.setup.isOfTest
        guard let state, knowsSwitches, !tracks[slot].clearance.hidesSwitches else { return }
        for key in controls.intersection(device.codes) where key.isSwitch {
            emit(.state(of: key, isOn: state.switches[key], device: device.id, at: time), nil)
        }
    }

    package mutating func detach(slot: Int, at time: Microseconds, emit: Emit) {
        guard slot < tracks.count, let device = devices[slot] else { return }
        let wasAnnounced = tracks[slot].isAnnounced
        (tracks[slot], devices[slot]) = (Track(), nil)
        guard wasAnnounced else { return countLoss(2) }
        settleLoss(at: time, emit: emit)
        emit(Event(.detached, time: time, device: device.id), device)
    }

    /// Passes on a loss at the source: of the device in that slot, or of any.
    package mutating func lose(_ event: Event, slot: Int?, backlog: Int, emit: Emit) {
        if let slot, clearance(slot: slot) == nil { return }
        if claimRoom(backlog: backlog) { emit(event, nil) } else { owesUncountedLoss = true }
    }

    /// Notes that the subscriber has had no room for something other than an event.
    package mutating func fallBehind() {
        isBehind = true
        owesUncountedLoss = true
    }

    /// Takes a changed policy. This is the one place that gives synthetic ups for keys that may no longer be seen.
    package mutating func follow(
        _ policy: Policy, devices states: [DeviceState?], at time: Microseconds, backlog: Int, emit: Emit
    ) {
        for slot in tracks.indices where tracks[slot].isFollowed {
            guard let state = states[slot] else { continue }
            let clearance = policy.clearance(of: client, on: state.info, through: filter)
            tracks[slot].clearance = clearance
            var flags = state.flags.subtracting(.keypad)
            for key in tracks[slot].delivered.union(tracks[slot].dropped)
            where !clearance.allows(key, as: state.keyClass(ofHeld: key), at: .max) {
                flags = flags.releasing(key)
                let up = Event.syntheticUp(of: key, device: state.info.id, flags: flags, at: time)
                if judge(up, slot: slot, backlog: backlog) != .dropped { pass(up, slot: slot, emit: emit) }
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
        for slot in tracks.indices { announce(slot: slot, state: states[slot], at: time, backlog: 0, emit: emit) }
        tellOfCovers(policy, at: time, backlog: 0, emit: emit)
    }

    private mutating func tellOfCovers(_ policy: Policy, at time: Microseconds, backlog: Int, emit: Emit) {
        let isInBackground = policy.isInBackground(client)
        guard policy.isPaused != knowsPaused || isInBackground != knowsBackground else { return }
        // A whole pause may pass while the subscriber is behind, and it must learn that it missed something.
        guard claimRoom(backlog: backlog) else { return owesUncountedLoss = true }
        if policy.isPaused != knowsPaused { emit(Event(policy.isPaused ? .paused : .resumed, time: time), nil) }
        if isInBackground != knowsBackground {
            emit(Event(isInBackground ? .background : .foreground, time: time), nil)
        }
        knowsPaused = policy.isPaused
        knowsBackground = isInBackground
    }

    private mutating func settleLoss(at time: Microseconds, emit: Emit) {
        if owedCount > 0 { emit(Event(.lost, time: time, count: owedCount), nil) }
        if owesUncountedLoss { emit(Event(.lost, time: time), nil) }
        owedCount = 0
        owesUncountedLoss = false
    }

    /// Whether there is room for one more event. If not, the subscriber is behind from now on.
    private mutating func claimRoom(backlog: Int) -> Bool {
        if backlog >= Limit.backlog.value { isBehind = true }
        return !isBehind
    }

    private mutating func countLoss(_ count: UInt32) {
        let (sum, overflowed) = owedCount.addingReportingOverflow(count)
        if overflowed { owesUncountedLoss = true } else { owedCount = sum }
        totalLost += Int64(count)
        isBehind = true
    }
}

/// One subscriber's share of the stream: what it may see, what it asked for, and what it has room for.
///
/// The view stays balanced, because a repeat or an up follows the fate of its down. An up that is owed is sent even
/// to a full backlog. There can be only as many of those as there are keys held.
package struct StreamView {
    package typealias Emit = (Event, DeviceInfo?) -> Void

    /// What becomes of a key event.
    package enum Verdict {
        case withhold
        case drop
        case send
        /// Call `settleLoss` first.
        case sendAfterLoss
    }

    /// It holds no reference, so that a key costs no reference counting.
    private struct Track {
        var isFollowed: Bool = false
        var seesTyping: Bool = false
        /// False while the device's `attached` waits for room.
        var isAnnounced: Bool = false
        var delivered: KeySet = KeySet()
        var dropped: KeySet = KeySet()
    }

    package let client: Client
    package let filter: EventFilter
    /// How many events this subscriber has lost in all.
    package private(set) var totalLost: Int64 = 0
    /// True from the first drop until `catchUp`, so that a stall gives one `lost` and not thousands.
    private var isBehind: Bool = false

    /// Indexed by the device's slot, which is small and reused, where its id is neither.
    private var tracks: [Track] = []
    private var devices: [DeviceInfo?] = []
    private let narrowsKeys: Bool
    private var owedCount: UInt32 = 0
    private var owesUncountedLoss: Bool = false
    private var knowsPaused: Bool = false

    package init(client: Client, filter: EventFilter) {
        self.client = client
        self.filter = filter
        narrowsKeys = !(filter.keys.isEmpty && filter.chords.isEmpty && filter.kinds.isEmpty)
    }

    /// Whether `catchUp` has anything to do.
    package var needsCatchUp: Bool { isBehind || owedCount > 0 || owesUncountedLoss }

    package mutating func judge(_ event: Event, _ exposure: Exposure, slot: Int, backlog: Int) -> Verdict {
        guard slot < tracks.count, tracks[slot].isFollowed else { return .withhold }
        let hasRoom: Bool
        if event.kind == .down {
            guard exposure == .everyone || (exposure == .typingClients && tracks[slot].seesTyping),
                !narrowsKeys || filter.passes(down: event.key, flags: event.flags)
            else { return .withhold }
            hasRoom = claimRoom(backlog: backlog)
            if hasRoom { tracks[slot].delivered[event.key] = true } else { tracks[slot].dropped[event.key] = true }
        } else if tracks[slot].delivered[event.key] {
            hasRoom = event.kind == .up || claimRoom(backlog: backlog)
            if event.kind == .up { tracks[slot].delivered[event.key] = false }
        } else if tracks[slot].dropped[event.key] {
            hasRoom = false
            if event.kind == .up { tracks[slot].dropped[event.key] = false }
        } else {
            return .withhold
        }
        let isWanted = !narrowsKeys || filter.passes(event.kind)
        guard hasRoom else {
            if isWanted { countLoss(1) }
            return .drop
        }
        return !isWanted ? .withhold : owedCount > 0 || owesUncountedLoss ? .sendAfterLoss : .send
    }

    package mutating func attach(_ device: DeviceInfo, slot: Int, at time: Microseconds, backlog: Int, emit: Emit) {
        let seesTyping = client.seesTyping(on: device)
        guard device.identity.isSelected(by: filter.devices), seesTyping || !filter.isForLines else { return }
        while tracks.count <= slot {
            tracks.append(Track())
            devices.append(nil)
        }
        (tracks[slot], devices[slot]) = (Track(isFollowed: true, seesTyping: seesTyping), device)
        if claimRoom(backlog: backlog) { announce(slot, at: time, emit: emit) }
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

    package mutating func setPaused(_ isPaused: Bool, at time: Microseconds, backlog: Int, emit: Emit) {
        guard isPaused != knowsPaused else { return }
        // A whole pause may pass while the subscriber is behind, and it must learn that it missed something.
        guard claimRoom(backlog: backlog) else { return owesUncountedLoss = true }
        knowsPaused = isPaused
        emit(Event(isPaused ? .paused : .resumed, time: time), nil)
    }

    /// Brings a subscriber that has room again up to date.
    package mutating func catchUp(isPaused: Bool, at time: Microseconds, emit: Emit) {
        isBehind = false
        settleLoss(at: time, emit: emit)
        for slot in tracks.indices where !tracks[slot].isAnnounced { announce(slot, at: time, emit: emit) }
        setPaused(isPaused, at: time, backlog: 0, emit: emit)
    }

    package mutating func settleLoss(at time: Microseconds, emit: Emit) {
        if owedCount > 0 { emit(Event(.lost, time: time, count: owedCount), nil) }
        if owesUncountedLoss { emit(Event(.lost, time: time), nil) }
        (owedCount, owesUncountedLoss) = (0, false)
    }

    private mutating func announce(_ slot: Int, at time: Microseconds, emit: Emit) {
        guard let device = devices[slot] else { return }
        tracks[slot].isAnnounced = true
        emit(Event(.attached, time: time, device: device.id), device)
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
    }
}

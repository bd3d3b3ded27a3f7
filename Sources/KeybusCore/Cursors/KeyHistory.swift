private import Glibc

/// What the dedicated devices have typed in the last minute, for a reader of lines that comes back with a cursor.
///
/// It holds keys and not lines, since each reader has options of its own. Adding a key allocates nothing.
package final class KeyHistory {
    /// One device that has entries, or had some.
    struct Track {
        /// What the expired entries have left behind, which says whether the oldest entry begins a line.
        var past: DeviceState
        let description: [UInt64]
        /// Whether its `attached` has expired, and its `detached` has not.
        var wasAttached: Bool = false
        var isAttached: Bool = true
        /// One more than the number of the last entry that has expired, and that a reader would have missed.
        var lostUpTo: UInt64 = 0
        /// The same for the last entry that has reached no reader.
        var unreadUpTo: UInt64 = 0

        init(_ device: DeviceInfo) {
            past = DeviceState(device)
            description = device.words
        }
    }

    package static var span: Microseconds { 60 * .second }
    /// 768 KiB. That is room for 256 EAN codes even in Alt-code mode, where each takes 106 entries.
    private static var capacity: UInt64 { 32_768 }
    /// In words.
    static var ringSize: Int { 3 * Int(capacity) }

    /// Makes the cursors, which name places in this history.
    package let seal: CursorSeal
    /// How many entries there have ever been. It is the number of the next one.
    package private(set) var count: UInt64 = 0
    /// The highest id of a device that it has known.
    package private(set) var lastDeviceID: UInt32 = 0
    private(set) var oldest: UInt64 = 0
    private(set) var tracks: [Track] = []
    /// The same as a track's `lostUpTo`, for the devices that no longer have a track.
    private(set) var forgottenUpTo: UInt64 = 0
    /// The number of the entry in the first slot. It moves on whenever the ring is empty, so that few pages are ever touched.
    private var base: UInt64 = 0
    private var oldestTime: Microseconds = 0
    private let ring: UnsafeMutableBufferPointer<UInt64>
    private let snapshot: SavedRecord
    private let memory: Ticket

    init(
        ring: Slice<UnsafeMutableBufferPointer<UInt64>>, snapshot: SavedRecord, keptBy memory: Ticket,
        seal: CursorSeal? = nil
    ) {
        self.ring = UnsafeMutableBufferPointer(rebasing: ring)
        self.snapshot = snapshot
        self.memory = memory
        self.seal = seal ?? CursorSeal()
        if seal == nil { save() }
    }

    /// When `expire` next has work to do. It lets a second's entries gather, so that the process wakes seldom.
    package var deadline: Microseconds? { oldest < count ? oldestTime + Self.span + .second : nil }

    /// The devices that have come and not gone. After a restart, these are the last process's.
    package var attachedDevices: [DeviceInfo] { tracks.filter(\.isAttached).map(\.past.info) }

    package func isAttached(_ device: UInt32) -> Bool { tracks.contains { $0.isAttached && $0.past.info.id == device } }

    /// Whether the last process had this very device, with the same settings.
    package func mayResume(_ device: DeviceInfo) -> Bool {
        let description = device.words
        return tracks.contains { $0.isAttached && $0.description == description }
    }

    /// Whether it has a key or a grab of that device that the checkpoint doesn't know of, as a kill between the two leaves it.
    func hasGoneOn(behind checkpoint: SavedDevice.Checkpoint) -> Bool {
        (oldest..<count).contains { number in
            guard number >= checkpoint.historyCount, device(at: number) == checkpoint.device else { return false }
            switch entry(at: number)?.content {
            case .event(let event): return event.kind.isKey
            case .unseen(let unseen): return unseen.isCover
            case nil: return false
            }
        }
    }

    /// How the device stands behind its last entry.
    package func state(of device: DeviceInfo) -> DeviceState {
        var state = DeviceState(device)
        if let unseen = tracks.first(where: { $0.past.info.id == device.id })?.past.joining { state.follow(unseen) }
        for number in oldest..<count {
            guard let entry = entry(at: number), entry.device == device.id else { continue }
            if case .event(let event) = entry.content, event.kind.isKey { state.follow(event) }
            if case .unseen(let unseen) = entry.content { state.follow(unseen) }
        }
        return state
    }

    package func add(_ event: Event, device: DeviceInfo?) {
        if event.kind == .attached, let device {
            guard !isAttached(device.id) else { return }
            addTrack(for: device)
        }
        HistoryEntry.pack(event, add: append)
        if event.kind == .detached, let index = index(of: event.device) { tracks[index].isAttached = false }
        // The keys of a frame count once their device's checkpoint says so, since a frame must not be half there.
        if event.kind.isNotice || event.isSynthetic { save() }
    }

    package func add(_ unseen: Unseen) {
        append(HistoryEntry(unseen))
        save()
    }

    package func expire(at time: Microseconds) {
        var end = oldest
        while end < count, self.time(at: end) <= time - Self.span { end += 1 }
        if end > oldest { remove(upTo: end) }
    }

    /// A reader has had what that entry completes, or has been told that it missed it.
    package func markAsRead(_ number: UInt64) {
        guard (oldest..<count).contains(number), var entry = entry(at: number) else { return }
        entry.marks.insert(.hasLineReader)
        ring[place(of: number) + 2] = entry.words(as: number).2
    }

    // MARK: Entries

    func entry(at number: UInt64) -> HistoryEntry? {
        let place = place(of: number)
        return HistoryEntry((ring[place], ring[place + 1], ring[place + 2]), as: number)
    }

    /// The entry with that number, and the number of the next one that stands by itself.
    func content(at number: UInt64) -> (content: HistoryEntry.Content?, next: UInt64) {
        let content = entry(at: number)?.content
        var next = number + 1
        guard case .event(var event) = content else { return (content, next) }
        for later in next..<count {
            let isDetail = entry(at: later)?.complete(&event) == true
            guard isDetail else { break }
            next += 1
        }
        return (.event(event), next)
    }

    func device(at number: UInt64) -> UInt32 { UInt32(truncatingIfNeeded: ring[place(of: number) + 1]) }

    func time(at number: UInt64) -> Microseconds { Microseconds(truncatingIfNeeded: ring[place(of: number)]) }

    private func place(of number: UInt64) -> Int { 3 * Int((number - base) % Self.capacity) }

    private func index(of device: UInt32) -> Int? { tracks.indices.last { tracks[$0].past.info.id == device } }

    private func append(_ entry: HistoryEntry) {
        if count - oldest == Self.capacity { remove(upTo: oldest + 256) }
        let place = place(of: count)
        (ring[place], ring[place + 1], ring[place + 2]) = entry.words(as: count)
        if count == oldest { oldestTime = entry.time }
        count += 1
        if entry.isUnread, let index = index(of: entry.device) { tracks[index].unreadUpTo = count }
    }

    private func addTrack(for device: DeviceInfo) {
        if tracks.count >= 32 {
            let present = Set((oldest..<count).lazy.map(self.device))
            if let index = tracks.firstIndex(where: { !$0.isAttached && !present.contains($0.past.info.id) }) {
                forgottenUpTo = max(forgottenUpTo, tracks.remove(at: index).lostUpTo)
            }
        }
        tracks.append(Track(device))
        lastDeviceID = max(lastDeviceID, device.id)
    }

    /// The entries are wiped only once the snapshot has given them up.
    private func remove(upTo end: UInt64) {
        let (numbers, earlierBase) = (oldest..<end, base)
        for number in numbers { leaveBehind(number) }
        oldest = end
        if oldest == count { base = count } else { oldestTime = time(at: oldest) }
        save()
        for number in numbers {
            guard let start = ring.baseAddress else { break }
            explicit_bzero(start + 3 * Int((number - earlierBase) % Self.capacity), 24)
        }
    }

    private func leaveBehind(_ number: UInt64) {
        guard let entry = entry(at: number), let content = entry.content else { return }
        for index in tracks.indices where entry.device == 0 || tracks[index].past.info.id == entry.device {
            switch content {
            case .event(let event) where event.kind.isKey:
                tracks[index].past.follow(event)
                if event.kind == .down { tracks[index].lostUpTo = number + 1 }
            case .event(let event) where event.kind == .lost: tracks[index].lostUpTo = number + 1
            case .event(let event): tracks[index].wasAttached = event.kind == .attached
            case .unseen(let unseen):
                tracks[index].past.follow(unseen)
                if case .cover(_, _, hidTyping: true) = unseen.cause { tracks[index].lostUpTo = number + 1 }
            }
        }
    }

    // MARK: Restarts

    /// Saves all but the entries, which lie where the next process finds them.
    private func save() {
        snapshot.write { words in
            words.put(seal.key.0)
            words.put(seal.key.1)
            words.put(count)
            words.put(oldest)
            words.put(base)
            words.put(forgottenUpTo)
            words.put(lastDeviceID)
            words.put(tracks.count)
            for index in tracks.indices { tracks[index].write(to: &words) }
        }
    }

    /// - Parameter checkpointed: The count of entries behind the last frame that was decoded whole.
    convenience init(
        restoring ring: Slice<UnsafeMutableBufferPointer<UInt64>>, snapshot: SavedRecord, reaching checkpointed: UInt64,
        keptBy memory: Ticket
    ) throws(UnusableState) {
        var words = try snapshot.read()
        self.init(
            ring: ring, snapshot: snapshot, keptBy: memory, seal: CursorSeal(key: (try words.word(), try words.word())))
        count = max(try words.bounded(), checkpointed)
        (oldest, base, forgottenUpTo) = (try words.bounded(), try words.bounded(), try words.bounded())
        lastDeviceID = try words.number()
        tracks = try words.list(of: Track.init)
        guard base <= oldest, oldest <= count, count - oldest <= Self.capacity, lastDeviceID < 1 << 31 else {
            throw UnusableState()
        }
        for number in oldest..<count {
            guard let entry = entry(at: number) else { throw UnusableState() }
            if number == oldest { oldestTime = entry.time }
            if entry.isUnread, let index = index(of: entry.device) { tracks[index].unreadUpTo = number + 1 }
        }
        // The checkpoints may be erased from now on.
        save()
    }
}

extension KeyHistory.Track {
    fileprivate init(_ words: inout WordReader) throws(UnusableState) {
        self.init(try DeviceInfo(&words))
        (wasAttached, isAttached, lostUpTo) = (try words.flag(), try words.flag(), try words.bounded())
        let entry = HistoryEntry((try words.word(), try words.word(), try words.word()), as: 0)
        if case .unseen(let unseen) = entry?.content { past.follow(unseen) }
    }

    fileprivate func write(to words: inout WordWriter) {
        for word in description { words.put(word) }
        words.put(wasAttached)
        words.put(isAttached)
        words.put(lostUpTo)
        let entry = past.joining.map { HistoryEntry($0.withoutCharacter).words(as: 0) } ?? (0, 0, 0)
        words.put(entry.0)
        words.put(entry.1)
        words.put(entry.2)
    }
}

extension Unseen {
    /// The same, with nothing left of a character that has expired.
    fileprivate var withoutCharacter: Unseen {
        guard let press = lastPress, press.key.isCharacterKey, !press.isShortcut, press.key.keypadDigit == nil else {
            return self
        }
        var standIn = Event(.down, time: press.time, device: device, key: .x)
        standIn.text = KeyText(scalar: 0x78)
        var unseen = Unseen(cause, device: device, lastPress: standIn)
        (unseen.isPastEnd, unseen.hasScan) = (isPastEnd, hasScan)
        return unseen
    }
}

private import Glibc

/// What the dedicated devices have typed in the last minute, for a reader of lines that comes back with a cursor.
///
/// It holds keys and not lines, since each reader has options of its own. Adding a key allocates nothing.
package final class KeyHistory {
    /// One device that has entries, or had some.
    struct Track {
        /// What the expired entries have left behind, which says whether the oldest entry begins a line.
        var past: DeviceState
        /// Whether its `attached` has expired, and its `detached` has not.
        var wasAttached: Bool = false
        /// One more than the number of the last entry that has expired, and that a reader would have missed.
        var lostUpTo: UInt64 = 0
    }

    package static var span: Microseconds { 60 * .second }
    /// 768 KiB. That is room for 256 EAN codes even in Alt-code mode, where each takes 106 entries.
    private static var capacity: Int { 32_768 }

    /// How many entries there have ever been. It is the number of the next one.
    package private(set) var count: UInt64 = 0
    private(set) var oldest: UInt64 = 0
    private(set) var tracks: [Track] = []
    /// The same as a track's `lostUpTo`, for the devices that no longer have a track.
    private(set) var forgottenUpTo: UInt64 = 0
    /// The number of the entry in the first slot. It moves on whenever the ring is empty, so that few pages are ever touched.
    private var base: UInt64 = 0
    private let ring: UnsafeMutablePointer<HistoryEntry> = .allocate(capacity: capacity)

    package init() {}

    deinit {
        while oldest < count { removeOldest() }
        ring.deallocate()
    }

    /// When `expire` next has work to do. It lets a second's entries gather, so that the process wakes seldom.
    package var deadline: Microseconds? { oldest < count ? slot(oldest).pointee.time + Self.span + .second : nil }

    package func add(_ event: Event, device: DeviceInfo?) {
        if event.kind == .attached, let device { addTrack(for: device) }
        HistoryEntry.pack(event, add: append)
    }

    package func add(_ unseen: Unseen) { append(HistoryEntry(unseen)) }

    package func expire(at time: Microseconds) {
        while oldest < count, slot(oldest).pointee.time <= time - Self.span { removeOldest() }
        if oldest == count { base = count }
    }

    /// The entry with that number, and the number of the next one that stands by itself.
    func content(at number: UInt64) -> (content: HistoryEntry.Content?, next: UInt64) {
        let content = slot(number).pointee.content
        var next = number + 1
        guard case .event(var event) = content else { return (content, next) }
        while next < count, slot(next).pointee.complete(&event) { next += 1 }
        return (.event(event), next)
    }

    func device(at number: UInt64) -> UInt32 { slot(number).pointee.device }

    func time(at number: UInt64) -> Microseconds { slot(number).pointee.time }

    private func slot(_ number: UInt64) -> UnsafeMutablePointer<HistoryEntry> {
        ring + Int((number - base) % UInt64(Self.capacity))
    }

    private func append(_ entry: HistoryEntry) {
        if count - oldest == Self.capacity { removeOldest() }
        slot(count).initialize(to: entry)
        count += 1
    }

    private func addTrack(for device: DeviceInfo) {
        let present = Set((oldest..<count).lazy.map(self.device))
        if tracks.count >= 32,
            let index = tracks.firstIndex(where: { !$0.wasAttached && !present.contains($0.past.info.id) })
        {
            forgottenUpTo = max(forgottenUpTo, tracks.remove(at: index).lostUpTo)
        }
        tracks.append(Track(past: DeviceState(device)))
    }

    private func removeOldest() {
        let entry = slot(oldest).pointee
        explicit_bzero(slot(oldest), MemoryLayout<HistoryEntry>.stride)
        oldest += 1
        guard let content = entry.content else { return }
        for index in tracks.indices where entry.device == 0 || tracks[index].past.info.id == entry.device {
            switch content {
            case .event(let event) where event.kind.isKey:
                tracks[index].past.follow(event)
                if event.kind == .down { tracks[index].lostUpTo = oldest }
            case .event(let event) where event.kind == .lost: tracks[index].lostUpTo = oldest
            case .event(let event): tracks[index].wasAttached = event.kind == .attached
            case .unseen(let unseen):
                tracks[index].past.follow(unseen)
                if case .cover(_, _, hidTyping: true) = unseen.cause { tracks[index].lostUpTo = oldest }
            }
        }
    }
}

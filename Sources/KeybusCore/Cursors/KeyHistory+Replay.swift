extension KeyHistory {
    /// What a reader that comes back is given first.
    package struct Replay {
        /// Each with the place that the reader has reached once it has had that.
        package fileprivate(set) var news: [(news: LineNews, place: ReadingPlace)] = []
        /// The entries that complete those of its lines and losses that have reached no reader.
        package fileprivate(set) var unread: [UInt64] = []
        /// True if something has been typed since the reader's place that can't be given.
        package fileprivate(set) var hasHole: Bool = false
        /// How far the assembler's clock has got.
        package fileprivate(set) var time: Microseconds = 0
        /// The devices that the assembler now follows.
        package fileprivate(set) var devices: Set<UInt32> = []
    }

    /// Puts an assembler through all that is kept, so that it stands as if its reader had never left.
    /// - Parameters:
    ///   - end: Lets the silence behind the last entry last until then.
    ///   - isRead: Whether the reader selects that device, and may see its typing.
    package func replay(
        into assembler: inout LineAssembler, after place: ReadingPlace, until end: Microseconds? = nil,
        of isRead: (DeviceInfo) -> Bool
    )
        -> Replay
    {
        let read = tracks.filter { isRead($0.past.info) }
        var replay = Replay()
        replay.hasHole =
            place.entries < forgottenUpTo || read.contains { place.entries < $0.lostUpTo }
        for track in read where track.wasAttached {
            assembler.receive(Event(.attached, time: 0, device: track.past.info.id), device: track.past.info) { _ in }
            if let unseen = track.past.joining { assembler.receive(unseen) { _ in } }
            replay.devices.insert(track.past.info.id)
        }
        let devices = Dictionary(read.map { ($0.past.info.id, $0.past.info) }) { first, _ in first }
        var reached = place
        // Each device's latest press or loss, if no reader was there for it.
        var unread: [UInt32: UInt64] = [:]
        func add(_ news: LineNews) {
            replay.news.append((news, reached))
            if let device = news.deviceOfLineOrLoss, let number = unread[device] { replay.unread.append(number) }
        }
        // The reader has had the news of the entries ahead of its place, and of the silences up to its time.
        func advance(to time: Microseconds) {
            assembler.advance(to: time) { news, deadline in
                guard deadline > place.time || reached.entries > place.entries else { return }
                reached.time = max(reached.time, deadline)
                add(news)
            }
        }
        func feed(_ numbers: Range<UInt64>) {
            var next = numbers.lowerBound
            for number in numbers where number == next {
                next += 1
                guard device(at: number) == 0 || devices[device(at: number)] != nil else { continue }
                let entry = content(at: number)
                next = entry.next
                if case .event(let event) = entry.content, LineAssembler.showsSilence(event) {
                    advance(to: event.time)
                    reached.time = max(reached.time, event.time)
                }
                let isNew = number >= place.entries
                if isNew { reached.entries = next }
                func emit(_ news: LineNews) { if isNew { add(news) } }
                switch entry.content {
                case .event(let event):
                    if event.kind == .down || event.kind == .lost {
                        unread[event.device] = self.entry(at: number)?.isUnread == true ? number : nil
                    }
                    assembler.receive(event, device: devices[event.device], emit: emit)
                    if event.kind == .attached { replay.devices.insert(event.device) }
                    if event.kind == .detached { replay.devices.remove(event.device) }
                case .unseen(let unseen): assembler.receive(unseen, emit: emit)
                case nil: break
                }
            }
        }
        let crossing = min(max(place.entries, oldest), count)
        feed(oldest..<crossing)
        // The reader had the start of such a line, which has expired since.
        if read.contains(where: { $0.lostUpTo > 0 && assembler.skipReason(of: $0.past.info.id) == .begunEarlier }) {
            replay.hasHole = true
        }
        // A key from before the reader's time may have been read only after it.
        advance(to: min(place.time, crossing < count ? time(at: crossing) : .max))
        feed(crossing..<count)
        if let end { advance(to: end) }
        replay.time = reached.time
        return replay
    }

    /// The entries that complete a line which a reader with these options would have got, or a loss, and that have
    /// reached no reader.
    package func unreadEntries(for request: LineRequest, at time: Microseconds, of isRead: (DeviceInfo) -> Bool)
        -> [UInt64]
    {
        guard tracks.contains(where: { $0.unreadUpTo > oldest && isRead($0.past.info) }) else { return [] }
        var assembler = LineAssembler(request, givesText: false)
        let start = ReadingPlace(stream: 0, entries: oldest, time: 0, sharedTime: 0)
        return replay(into: &assembler, after: start, until: time, of: isRead).unread
    }

    /// The same place, or the start of the history if that is later. Nothing behind it has expired.
    package func firstPlace(after place: ReadingPlace) -> ReadingPlace {
        var later = place
        later.entries = max(place.entries, oldest)
        return later
    }
}

extension LineNews {
    fileprivate var deviceOfLineOrLoss: UInt32? {
        switch self {
        case .line(let line): line.device.id
        case .dropped(let drop): drop.doubt == .lostEvents ? drop.device : nil
        }
    }
}

/// Puts an assembler through all that the history keeps, so that it stands as if its reader had never left.
///
/// A full history takes longer than a scanner can wait. So this works in short steps, and keys may be added between them.
package struct HistoryReplay {
    /// What a reader that comes back is given first.
    package struct Backlog {
        /// Each with the place that the reader has reached once it has had that.
        package fileprivate(set) var news: [(news: LineNews, place: ReadingPlace)] = []
        /// The entries that complete those of its lines and losses that have reached no reader.
        package fileprivate(set) var unread: [UInt64] = []
        /// True if something has been typed since the reader's place that can't be given.
        package fileprivate(set) var hasHole: Bool
        /// How far the assembler has got.
        package fileprivate(set) var reached: ReadingPlace
        /// The devices that the assembler now follows.
        package fileprivate(set) var devices: Set<UInt32> = []
        /// Each device's latest press or loss, if no reader was there for it.
        fileprivate var unreadOfDevice: [UInt32: UInt64] = [:]

        fileprivate mutating func add(_ piece: LineNews) {
            news.append((piece, reached))
            if let device = piece.deviceOfLineOrLoss, let number = unreadOfDevice[device] { unread.append(number) }
        }
    }

    private static var entriesInStep: UInt64 { 512 }

    package private(set) var assembler: LineAssembler
    package private(set) var backlog: Backlog
    /// The reader has had the news of the entries ahead of this place, and of the silences up to its time.
    package let place: ReadingPlace
    private let history: KeyHistory
    private let start: UInt64
    private let devices: [UInt32: DeviceInfo]
    /// The devices of which something has expired.
    private let cutDevices: [UInt32]
    private var next: UInt64
    private var hasPassedPlace: Bool = false

    /// - Parameter isRead: Whether the reader selects that device, and may see its typing.
    package init(
        of history: KeyHistory, into assembler: LineAssembler, after place: ReadingPlace, isRead: (DeviceInfo) -> Bool
    ) {
        let read = history.tracks.filter { isRead($0.past.info) }
        self.history = history
        self.assembler = assembler
        self.place = place
        start = history.oldest
        next = history.oldest
        devices = Dictionary(read.map { ($0.past.info.id, $0.past.info) }) { first, _ in first }
        cutDevices = read.filter { $0.lostUpTo > 0 }.map(\.past.info.id)
        backlog = Backlog(
            hasHole: place.entries < history.forgottenUpTo || read.contains { place.entries < $0.lostUpTo },
            reached: place)
        for track in read where track.wasAttached {
            let device = track.past.info
            self.assembler.receive(Event(.attached, time: 0, device: device.id), device: device) { _ in }
            if let unseen = track.past.joining { self.assembler.receive(unseen) { _ in } }
            backlog.devices.insert(device.id)
        }
    }

    /// Finds the lines that a reader with these options would have got, and the losses, that have reached no reader.
    /// Nil if there can be none.
    package init?(ofUnreadIn history: KeyHistory, for request: LineRequest, isRead: (DeviceInfo) -> Bool) {
        guard history.tracks.contains(where: { $0.unreadUpTo > history.oldest && isRead($0.past.info) }) else {
            return nil
        }
        let start = ReadingPlace(stream: 0, entries: history.oldest, time: 0, sharedTime: 0)
        self.init(of: history, into: LineAssembler(request, givesText: false), after: start, isRead: isRead)
    }

    /// Whether it has read all that there is, or can't go on because its next entry has expired.
    package var isAtEnd: Bool { next < history.oldest || (hasPassedPlace && next >= history.count) }

    /// False if an entry has expired ahead of it, or the reader's devices have changed. It must then be made anew.
    package func isSound(isRead: (DeviceInfo) -> Bool) -> Bool {
        next >= history.oldest && Set(history.tracks.map(\.past.info).filter(isRead).map(\.id)) == Set(devices.keys)
    }

    package mutating func step() {
        guard !isAtEnd else { return }
        let end = min(next + Self.entriesInStep, history.count)
        if !hasPassedPlace {
            feed(upTo: min(place.entries, end))
            guard next >= min(place.entries, history.count) else { return }
            passPlace()
        }
        feed(upTo: end)
    }

    /// Takes all steps at once, for where no device is being read.
    package mutating func finish() {
        while !isAtEnd { step() }
    }

    /// Lets a silence last until then.
    package mutating func advance(to time: Microseconds) {
        let place = place
        assembler.advance(to: time) { news, deadline in
            guard deadline > place.time || backlog.reached.entries > place.entries else { return }
            backlog.reached.time = max(backlog.reached.time, deadline)
            backlog.add(news)
        }
    }

    /// The same place, or the start of this replay if that is later. Nothing behind it had expired.
    package func firstPlace(after place: ReadingPlace) -> ReadingPlace {
        var later = place
        later.entries = max(place.entries, start)
        return later
    }

    private mutating func passPlace() {
        hasPassedPlace = true
        // The reader had the start of such a line, which has expired since.
        if cutDevices.contains(where: { assembler.skipReason(of: $0) == .begunEarlier }) { backlog.hasHole = true }
        // A key from before the reader's time may have been read only after it.
        advance(to: min(place.time, next < history.count ? history.time(at: next) : .max))
    }

    private mutating func feed(upTo end: UInt64) {
        while next < end {
            let (number, device) = (next, history.device(at: next))
            next += 1
            guard device == 0 || devices[device] != nil else { continue }
            let entry = history.content(at: number)
            next = entry.next
            feed(entry.content, numbered: number)
        }
    }

    private mutating func feed(_ content: HistoryEntry.Content?, numbered number: UInt64) {
        if case .event(let event) = content, LineAssembler.showsSilence(event) {
            advance(to: event.time)
            backlog.reached.time = max(backlog.reached.time, event.time)
        }
        let isNew = number >= place.entries
        if isNew { backlog.reached.entries = next }
        switch content {
        case .event(let event):
            if event.kind == .down || event.kind == .lost {
                backlog.unreadOfDevice[event.device] = history.entry(at: number)?.isUnread == true ? number : nil
            }
            let device = devices[event.device]
            assembler.receive(event, device: device) { if isNew { backlog.add($0) } }
            if event.kind == .attached { backlog.devices.insert(event.device) }
            if event.kind == .detached { backlog.devices.remove(event.device) }
        case .unseen(let unseen): assembler.receive(unseen) { if isNew { backlog.add($0) } }
        case nil: break
        }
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

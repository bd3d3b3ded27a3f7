import KeybusAPI
import KeybusCore

/// Opens the streams of lines, and tells each reader what it has missed. It stands in front of the router, and uses that as
/// any client does.
final class CursorDesk {
    private static var mostClosedBookmarks: Int { 1024 }

    let stalls: StallLog = StallLog()
    private let router: Router
    /// False for a recording that is played for its one reader, who has thereby asked for all of it.
    private let keepsTypingPrivate: Bool
    private let witnesses: Witnesses
    private var bookmarks: [Bookmark] = []
    /// The places of the last process's streams.
    private var inherited: [SavedState.Bookmark]
    private var lastStream: UInt64 = .random(in: 0..<1 << 62)
    private lazy var timer: Timeline.Timer = router.timeline.timer { [unowned self] in sweep() }

    init(router: Router, keepsTypingPrivate: Bool) {
        self.router = router
        self.keepsTypingPrivate = keepsTypingPrivate
        witnesses = Witnesses(router: router)
        inherited = router.saved.bookmarks
        if witnesses.areWatching { timer.set(after: KeyHistory.span) }
    }

    private var history: KeyHistory { router.saved.history }

    /// - Parameter cursor: Nil for a reader that wants no cursors.
    func watchLines(
        _ request: LineRequest, through filter: EventFilter, after cursor: Cursor?, for client: Client,
        to outlet: Outlet
    ) -> LineStream {
        let reading = Reading(
            request: request, filter: filter, client: client, cursor: cursor,
            place: cursor.flatMap { place(of: $0, for: client) },
            onlyScans: keepsTypingPrivate && filter.devices.isEmpty)
        return LineStream(
            replaying: { [self] in makeReplay(for: reading) }, isRead: { [self] in isRead($0, by: reading) },
            open: { [self] in open(reading, behind: $0, to: outlet) })
    }

    /// What one reader asks for.
    private struct Reading {
        let request: LineRequest
        let filter: EventFilter
        let client: Client
        let cursor: Cursor?
        /// Where its cursor goes on. Nil if it has none that the service has given.
        let place: ReadingPlace?
        let onlyScans: Bool

        var assembler: LineAssembler { LineAssembler(request, onlyScans: onlyScans) }
    }

    private func isRead(_ device: DeviceInfo, by reading: Reading) -> Bool {
        reading.filter.selects(device)
            && router.policy.clearance(of: reading.client, on: device).seesTyping
    }

    private func makeReplay(for reading: Reading) -> HistoryReplay? {
        history.expire(at: router.now)
        guard let place = reading.place else {
            return HistoryReplay(ofUnreadIn: history, for: reading.request) { isRead($0, by: reading) }
        }
        return HistoryReplay(of: history, into: reading.assembler, after: place) { isRead($0, by: reading) }
    }

    private func open(_ reading: Reading, behind replay: HistoryReplay?, to outlet: Outlet) -> Ticket {
        let (client, bookmark) = (reading.client, reading.cursor.map { _ in openBookmark(for: reading.client) })
        var opening = LineRule.Opening(assembler: reading.assembler, bookmark: bookmark)
        if let bookmark, let replay, reading.place != nil {
            resume(bookmark, from: replay, for: reading, outlet: outlet)
            opening.assembler = replay.assembler
            opening.replayed = replay.backlog.devices
        } else if let bookmark, reading.cursor != .now {
            // Until the reader has had the drop, its cursor must stay one that causes the drop.
            outlet.cursor = reading.cursor
            bookmark.waiting = [(missed, bookmark.reached)]
            _ = takeUnread(of: replay)
        } else {
            bookmark.map { $0.give($0.reached, to: outlet) }
            opening.hasMissed = takeUnread(of: replay)
        }
        let rule = LineRule(opening, outlet: outlet) { [stalls] in stalls.countLine(lostBy: client, at: $0) }
        let stage = router.add(reading.filter, for: client, typing: rule, outlet: outlet)
        guard let bookmark else { return stage }
        return Ticket { [self] in withExtendedLifetime(stage) { close(bookmark) } }
    }

    private var missed: LineNews { .dropped(LineDrop(.missed, device: 0, at: router.now)) }

    /// Whether a line that this reader would have got has reached nobody. No later reader is told of it again.
    private func takeUnread(of replay: HistoryReplay?) -> Bool {
        guard var replay else { return false }
        replay.advance(to: router.now)
        replay.backlog.unread.forEach(history.markAsRead)
        return !replay.backlog.unread.isEmpty
    }

    private func openBookmark(for client: Client) -> Bookmark {
        witnesses.watch(for: client)
        lastStream += 1
        let place = ReadingPlace(stream: lastStream, entries: history.count, time: router.now, sharedTime: router.now)
        let bookmark = Bookmark(for: client, at: place, in: router.saved, slot: takeSlot())
        bookmarks.append(bookmark)
        return bookmark
    }

    /// A place in the saved state for one more bookmark: a free one, or else that of the stream that has been closed longest.
    private func takeSlot() -> Int? {
        guard router.saved.isKept else { return nil }
        let used = Set(bookmarks.compactMap(\.slot))
        if let free = (0..<SavedState.bookmarkCount).first(where: { !used.contains($0) }) { return free }
        return bookmarks.first { $0.closedAt != nil && $0.slot != nil }?.slot.take()
    }

    /// Leaves with the bookmark what the reader has missed.
    private func resume(_ bookmark: Bookmark, from replay: HistoryReplay, for reading: Reading, outlet: Outlet) {
        func own(_ place: ReadingPlace) -> ReadingPlace {
            var place = place
            place.stream = bookmark.reached.stream
            return place
        }
        let backlog = replay.backlog
        bookmark.give(own(replay.place), to: outlet)
        backlog.unread.forEach(history.markAsRead)
        // More than this would overflow the reader's backlog.
        let news = backlog.news.suffix(Limit.backlog.value / 2)
        let hasSharedTyping = witnesses.mayHaveSeenTyping(
            since: replay.place.sharedTime, for: reading.client, selecting: reading.filter.devices,
            onlyScans: reading.onlyScans)
        if backlog.hasHole || news.count < backlog.news.count || hasSharedTyping {
            let lastSkipped = backlog.news.dropLast(news.count).last?.place ?? replay.place
            bookmark.waiting.append((missed, own(replay.firstPlace(after: lastSkipped))))
        }
        bookmark.waiting += news.map { ($0.news, own(replay.firstPlace(after: $0.place))) }
        // A silence that has ended a line since the history's last entry has yet to be noticed.
        bookmark.reached.time = backlog.reached.time
    }

    /// Nil for a cursor that the service has not given to this user.
    private func place(of cursor: Cursor, for client: Client) -> ReadingPlace? {
        history.seal.place(of: cursor, for: client.uid).map { place in
            bookmarks.first { $0.given == place }?.reached ?? inherited.first { $0.given == place }?.reached ?? place
        }
    }

    private func close(_ bookmark: Bookmark) {
        bookmark.closedAt = router.timeline.now
        if bookmarks.count(where: { $0.closedAt != nil }) > Self.mostClosedBookmarks,
            let oldest = bookmarks.firstIndex(where: { $0.closedAt != nil })
        {
            bookmarks.remove(at: oldest)
        }
        if timer.deadline == nil { timer.set(after: KeyHistory.span) }
    }

    private func sweep() {
        let now = router.timeline.now
        inherited = []
        bookmarks.removeAll { $0.closedAt.map { $0 + KeyHistory.span <= now } ?? false }
        witnesses.keepOnly(for: bookmarks.map(\.client))
        timer.deadline = bookmarks.compactMap(\.closedAt).min().map { $0 + KeyHistory.span }
    }
}

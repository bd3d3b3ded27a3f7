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
    ) -> Ticket {
        let reading = Reading(
            request: request, filter: filter, client: client, onlyScans: keepsTypingPrivate && filter.devices.isEmpty)
        var opening = LineRule.Opening(assembler: LineAssembler(request, onlyScans: reading.onlyScans))
        opening.bookmark = cursor.map { _ in openBookmark(for: client) }
        history.expire(at: router.now)
        if let bookmark = opening.bookmark, let cursor, cursor != .now {
            opening.replayed = resume(bookmark, after: cursor, for: reading, into: &opening.assembler, outlet: outlet)
        } else {
            opening.bookmark.map { $0.give($0.reached, to: outlet) }
            opening.hasMissed = takeUnread(by: reading)
        }
        let rule = LineRule(opening, outlet: outlet) { [stalls] in stalls.countLine(lostBy: client, at: $0) }
        let stage = router.add(filter, for: client, typing: rule, outlet: outlet)
        guard let bookmark = opening.bookmark else { return stage }
        return Ticket { [self] in withExtendedLifetime(stage) { close(bookmark) } }
    }

    /// What one reader asks for.
    private struct Reading {
        let request: LineRequest
        let filter: EventFilter
        let client: Client
        let onlyScans: Bool
    }

    private func isRead(_ device: DeviceInfo, by reading: Reading) -> Bool {
        device.identity.isSelected(by: reading.filter.devices)
            && router.policy.clearance(of: reading.client, on: device).seesTyping
    }

    /// Whether a line that this reader would have got has reached nobody. No later reader is told of it again.
    private func takeUnread(by reading: Reading) -> Bool {
        let unread = history.unreadEntries(for: reading.request, at: router.now) { isRead($0, by: reading) }
        unread.forEach(history.markAsRead)
        return !unread.isEmpty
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

    /// Puts the assembler through the history, and leaves with the bookmark what the reader has missed.
    /// - Returns: The devices that the assembler then follows.
    private func resume(
        _ bookmark: Bookmark, after cursor: Cursor, for reading: Reading, into assembler: inout LineAssembler,
        outlet: Outlet
    ) -> Set<UInt32> {
        let missed = LineNews.dropped(LineDrop(.missed, device: 0, at: router.now))
        guard var place = place(of: cursor, for: reading.client) else {
            // Until the reader has had the drop, its cursor must stay one that causes the drop.
            outlet.cursor = cursor
            bookmark.waiting = [(missed, bookmark.reached)]
            _ = takeUnread(by: reading)
            return []
        }
        place.stream = bookmark.reached.stream
        bookmark.give(place, to: outlet)
        let replay = history.replay(into: &assembler, after: place) { isRead($0, by: reading) }
        replay.unread.forEach(history.markAsRead)
        // More than this would overflow the reader's backlog.
        let news = replay.news.suffix(Limit.backlog.value / 2)
        let hasSharedTyping = witnesses.mayHaveSeenTyping(
            since: place.sharedTime, for: reading.client, selecting: reading.filter.devices,
            onlyScans: reading.onlyScans)
        if replay.hasHole || news.count < replay.news.count || hasSharedTyping {
            let lastSkipped = replay.news.dropLast(news.count).last?.place ?? place
            bookmark.waiting.append((missed, history.firstPlace(after: lastSkipped)))
        }
        bookmark.waiting += news.map { ($0.news, history.firstPlace(after: $0.place)) }
        // A silence that has ended a line since the history's last entry has yet to be noticed.
        bookmark.reached.time = replay.time
        return replay.devices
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

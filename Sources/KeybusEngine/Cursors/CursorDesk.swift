import KeybusAPI
import KeybusCore

/// Lets readers of lines come back with a cursor. It stands in front of the router, and uses that as any client does.
final class CursorDesk {
    private struct Witness {
        let client: Client
        let rule: WitnessRule
        let ticket: Ticket
    }

    private static var mostClosedBookmarks: Int { 1024 }

    private let router: Router
    private let seal: CursorSeal = CursorSeal()
    private var witnesses: [Witness] = []
    private var bookmarks: [Bookmark] = []
    private var lastStream: UInt64 = 0
    private lazy var timer: Timeline.Timer = router.timeline.timer { [unowned self] in sweep() }

    init(router: Router) { self.router = router }

    /// Opens a stream of lines that first gives what its reader has missed since the cursor.
    func watchLines(
        _ request: LineRequest, through filter: EventFilter, after cursor: Cursor?, for client: Client,
        to outlet: Outlet
    ) -> Ticket {
        var assembler = LineAssembler(request)
        guard let cursor else {
            return router.add(filter, for: client, typing: LineRule(assembler, outlet: outlet), outlet: outlet)
        }
        let bookmark = openBookmark(for: client)
        let replayed = resume(bookmark, after: cursor, through: filter, into: &assembler, outlet: outlet)
        let rule = LineRule(assembler, replayed: replayed, bookmark: bookmark, outlet: outlet)
        let stage = router.add(filter, for: client, typing: rule, outlet: outlet)
        return Ticket { [self] in withExtendedLifetime(stage) { close(bookmark) } }
    }

    private func openBookmark(for client: Client) -> Bookmark {
        if witness(for: client) == nil {
            let rule = WitnessRule(at: router.now)
            let ticket = router.add(.typing(ofDedicated: false), for: client, rule: rule, outlet: .internal)
            witnesses.append(Witness(client: client, rule: rule, ticket: ticket))
        }
        lastStream += 1
        let history = router.scans.history
        let place = ReadingPlace(stream: lastStream, entries: history.count, time: router.now, sharedTime: router.now)
        let bookmark = Bookmark(for: client, at: place, in: history, seal: seal)
        bookmarks.append(bookmark)
        return bookmark
    }

    /// Puts the assembler through the history, and leaves with the bookmark what the reader has missed.
    /// - Returns: The devices that the assembler then follows.
    private func resume(
        _ bookmark: Bookmark, after cursor: Cursor, through filter: EventFilter, into assembler: inout LineAssembler,
        outlet: Outlet
    ) -> Set<UInt32> {
        guard cursor != .now else {
            bookmark.give(bookmark.reached, to: outlet)
            return []
        }
        let (client, history) = (bookmark.client, router.scans.history)
        let missed = LineNews.dropped(LineDrop(.missed, device: 0, at: router.now))
        guard var place = place(of: cursor, for: client) else {
            // Until the reader has had the drop, its cursor must stay one that causes the drop.
            outlet.cursor = cursor
            bookmark.waiting = [(missed, bookmark.reached)]
            return []
        }
        place.stream = bookmark.reached.stream
        bookmark.give(place, to: outlet)
        history.expire(at: router.now)
        let replay = history.replay(into: &assembler, after: place) { device in
            device.identity.isSelected(by: filter.devices) && router.policy.clearance(of: client, on: device).seesTyping
        }
        // More than this would overflow the reader's backlog.
        let news = replay.news.suffix(Limit.backlog.value / 2)
        let hasSharedTyping = witness(for: client)?.mayHaveSeenTyping(
            since: place.sharedTime, selecting: filter.devices)
        if replay.hasHole || news.count < replay.news.count || hasSharedTyping != false {
            let lastSkipped = replay.news.dropLast(news.count).last?.place ?? place
            bookmark.waiting.append((missed, history.firstPlace(after: lastSkipped)))
        }
        bookmark.waiting += news.map { ($0.news, history.firstPlace(after: $0.place)) }
        for index in bookmark.waiting.indices { bookmark.waiting[index].place.sharedTime = router.now }
        // A silence that has ended a line since the history's last entry has yet to be noticed.
        bookmark.reached.time = replay.time
        return replay.devices
    }

    /// Nil for a cursor that the service has not given to this user.
    private func place(of cursor: Cursor, for client: Client) -> ReadingPlace? {
        seal.place(of: cursor, for: client.uid).map { place in bookmarks.first { $0.given == place }?.reached ?? place }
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

    private func witness(for client: Client) -> WitnessRule? {
        witnesses.first { $0.client.hasRights(of: client) }?.rule
    }

    private func sweep() {
        let now = router.timeline.now
        bookmarks.removeAll { $0.closedAt.map { $0 + KeyHistory.span <= now } ?? false }
        witnesses.removeAll { witness in !bookmarks.contains { $0.client.hasRights(of: witness.client) } }
        timer.deadline = bookmarks.compactMap(\.closedAt).min().map { $0 + KeyHistory.span }
    }
}

extension Client {
    fileprivate func hasRights(of other: Client) -> Bool {
        uid == other.uid && groups == other.groups && seesAllTyping == other.seesAllTyping
    }
}

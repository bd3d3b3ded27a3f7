import KeybusAPI
import KeybusCore

/// Keeps what readers of lines need in order to come back with a cursor, and only for as long as one of them may.
final class CursorDesk {
    /// How far one stream has got.
    final class Bookmark {
        fileprivate let client: Client
        /// The place in the latest cursor that its reader has been given.
        var given: ReadingPlace
        /// The stream may have read on since with nothing to say, as while a card rests on its reader.
        var reached: ReadingPlace
        fileprivate var closedAt: Microseconds?

        fileprivate init(client: Client, place: ReadingPlace) {
            self.client = client
            given = place
            reached = place
        }
    }

    private static var mostClosedBookmarks: Int { 1024 }

    private unowned let router: Router
    private let seal: CursorSeal = CursorSeal()
    private var keeper: (stage: HistoryStage, ticket: Ticket)?
    private var witnesses: [(stage: WitnessStage, ticket: Ticket)] = []
    private var bookmarks: [Bookmark] = []
    private var lastStream: UInt64 = 0
    private var entriesSoFar: UInt64 = 0
    private lazy var timer: Timeline.Timer = router.timeline.timer { [unowned self] in sweep() }

    init(router: Router) { self.router = router }

    /// Begins to keep keys for this client, and gives a bookmark at the present.
    func open(for client: Client) -> (bookmark: Bookmark, history: KeyHistory) {
        let history = keeper?.stage.history ?? KeyHistory(at: router.now, count: entriesSoFar)
        if keeper == nil {
            let stage = HistoryStage(history, router: router)
            keeper = (stage, router.add(unchecked: stage))
        }
        if witness(for: client) == nil {
            let stage = WitnessStage(for: client, router: router)
            witnesses.append((stage, router.add(unchecked: stage)))
        }
        lastStream += 1
        let place = ReadingPlace(stream: lastStream, entries: history.count, time: router.now, sharedTime: router.now)
        let bookmark = Bookmark(client: client, place: place)
        bookmarks.append(bookmark)
        return (bookmark, history)
    }

    func close(_ bookmark: Bookmark) {
        bookmark.closedAt = router.timeline.now
        if bookmarks.count(where: { $0.closedAt != nil }) > Self.mostClosedBookmarks,
            let oldest = bookmarks.firstIndex(where: { $0.closedAt != nil })
        {
            bookmarks.remove(at: oldest)
        }
        if timer.deadline == nil { timer.set(after: KeyHistory.span) }
    }

    func cursor(for place: ReadingPlace, of client: Client) -> Cursor { seal.cursor(for: place, of: client.uid) }

    /// Nil for a cursor that this run of the service has not given to this user.
    func place(of cursor: Cursor, for client: Client) -> ReadingPlace? {
        seal.place(of: cursor, for: client.uid).map { place in bookmarks.first { $0.given == place }?.reached ?? place }
    }

    /// Whether a shared device that the patterns select may have typed something since then that the client could see.
    func hasSharedTyping(since time: Microseconds, for client: Client, selecting patterns: [String]) -> Bool {
        guard let witness = witness(for: client) else { return true }
        guard witness.start > time else {
            return witness.typists.contains { $0.time > time && $0.device.identity.isSelected(by: patterns) }
        }
        return witness.typists.contains { $0.device.identity.isSelected(by: patterns) }
    }

    /// Forgets everything, at the end of a recording.
    func reset() {
        bookmarks = []
        sweep()
    }

    private func witness(for client: Client) -> WitnessStage? {
        witnesses.first { $0.stage.client.hasRights(of: client) }?.stage
    }

    private func sweep() {
        let now = router.timeline.now
        bookmarks.removeAll { $0.closedAt.map { $0 + KeyHistory.span <= now } ?? false }
        witnesses.removeAll { witness in !bookmarks.contains { $0.client.hasRights(of: witness.stage.client) } }
        if bookmarks.isEmpty, let history = keeper.take()?.stage.history { entriesSoFar = history.count }
        timer.deadline = bookmarks.compactMap(\.closedAt).min().map { $0 + KeyHistory.span }
    }
}

extension Client {
    fileprivate func hasRights(of other: Client) -> Bool {
        uid == other.uid && groups == other.groups && seesAllTyping == other.seesAllTyping
    }
}

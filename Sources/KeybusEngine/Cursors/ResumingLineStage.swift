import KeybusAPI
import KeybusCore

/// Makes lines for a reader with a cursor. It first gives what the reader has missed, and says with each reply where the
/// reader now stands.
final class ResumingLineStage: LineStage {
    private typealias Placed = (news: LineNews, place: ReadingPlace)

    private let desk: CursorDesk
    private let cursor: Cursor
    private var opened: (bookmark: CursorDesk.Bookmark, history: KeyHistory)?
    /// What must be given right behind `ready`, or at the end of the present event.
    private var waiting: [Placed] = []
    /// The devices that the assembler knows from the history, until the router has told of them too.
    private var replayed: Set<UInt32> = []

    init(
        _ request: LineRequest, after cursor: Cursor, through filter: EventFilter, for client: Client, router: Router,
        outlet: Outlet
    ) {
        desk = router.cursors
        self.cursor = cursor
        super.init(request, through: filter, for: client, router: router, outlet: outlet)
    }

    override func willOpen() {
        let (bookmark, history) = desk.open(for: client)
        opened = (bookmark, history)
        guard cursor != .now else { return give(bookmark.reached) }
        let missed = LineNews.dropped(LineDrop(.missed, device: 0, at: router.now))
        guard var place = desk.place(of: cursor, for: client) else {
            // Until the reader has had the drop, its cursor must stay one that causes the drop.
            outlet.cursor = cursor
            return waiting.append((missed, bookmark.reached))
        }
        place.stream = bookmark.reached.stream
        give(place)
        history.expire(at: router.now)
        let replay = history.replay(into: &assembler, after: place) { device in
            device.identity.isSelected(by: filter.devices) && router.policy.clearance(of: client, on: device).seesTyping
        }
        replayed = replay.devices
        // More than this would overflow the reader's backlog.
        let news = replay.news.suffix(Limit.backlog.value / 2)
        if replay.hasHole || news.count < replay.news.count
            || desk.hasSharedTyping(since: place.sharedTime, for: client, selecting: filter.devices)
        {
            waiting.append((missed, history.firstPlace(after: replay.news.dropLast(news.count).last?.place ?? place)))
        }
        waiting += news.map { ($0.news, history.firstPlace(after: $0.place)) }
        for index in waiting.indices { waiting[index].place.sharedTime = router.now }
        // A silence that has ended a line since the history's last entry has yet to be noticed.
        bookmark.reached.time = max(replay.time, history.start)
    }

    override func didClose() {
        super.didClose()
        if let bookmark = opened.take()?.bookmark { desk.close(bookmark) }
    }

    override func knowsPast(of device: DeviceInfo) -> Bool { replayed.contains(device.id) }

    override func receive(_ event: Event, device: DeviceInfo?) {
        guard event.kind != .attached || replayed.remove(event.device) == nil else {
            return send(notice: event, device: device)
        }
        super.receive(event, device: device)
        if event.kind == .ready { didStep() }
    }

    override func take(_ news: LineNews, at deadline: Microseconds?) {
        guard let (bookmark, history) = opened else { return }
        if let deadline {
            bookmark.reached.time = max(bookmark.reached.time, deadline)
        } else {
            bookmark.reached.entries = history.count
        }
        waiting.append((news, bookmark.reached))
    }

    override func didStep(through event: Event? = nil) {
        guard isReady, let (bookmark, history) = opened else { return }
        if let event {
            bookmark.reached.entries = history.count
            if LineAssembler.showsSilence(event) { bookmark.reached.time = max(bookmark.reached.time, event.time) }
        }
        let sharedTime =
            assembler.sharedLineStart.map { $0 - 1 } ?? max(bookmark.reached.sharedTime, bookmark.reached.time)
        bookmark.reached.sharedTime = sharedTime
        for (index, (news, place)) in waiting.enumerated() {
            // Where two pieces of news have one place, a reader that has had only the first must still get the second.
            if waiting.dropFirst(index + 1).first?.place != place {
                give(
                    ReadingPlace(stream: place.stream, entries: place.entries, time: place.time, sharedTime: sharedTime)
                )
            }
            send(Item(news))
        }
        waiting.removeAll(keepingCapacity: true)
    }

    private func give(_ place: ReadingPlace) {
        opened?.bookmark.given = place
        outlet.cursor = desk.cursor(for: place, of: client)
    }
}

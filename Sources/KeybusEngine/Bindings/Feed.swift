import KeybusAPI
import KeybusCore

/// The reader of one stage of a stream of several watches. It can pass from one stream to the next.
final class Feed: Reader {
    /// Nil while no stream wants its items.
    weak var stream: BindingSet?
    /// The watch that an item belongs to if it names none.
    var watch: Int
    var hasNotices: Bool
    let makesLines: Bool
    /// For lines, the cursors of the first item and of the latest.
    private(set) var firstCursor: Cursor?
    private(set) var cursor: Cursor?
    /// For lines, the reload that made this feed. It gives no line that belongs to the feeds from before.
    var start: ScanHandover?

    init(for stream: BindingSet, watch: Int, hasNotices: Bool, makesLines: Bool) {
        self.makesLines = makesLines
        self.stream = stream
        self.watch = watch
        self.hasNotices = hasNotices
    }

    var backlog: Int { stream?.outbox.backlog ?? 0 }
    var isWaiting: Bool { stream?.outbox.isWaiting ?? false }

    func receive(_ reply: Reply) {
        cursor = reply.cursor ?? cursor
        firstCursor = firstCursor ?? cursor
        stream?.receive(Reply(reply.item, watch: reply.watch ?? watch, cursor: reply.cursor), from: self)
    }

    func flush() { stream?.outbox.flush() }
    func end(_ error: KeybusError?) { stream?.end(error) }
}

extension Stage {
    /// The same for all stages of one stream.
    var streamID: ObjectIdentifier { ObjectIdentifier((outlet.reader as? Feed)?.stream ?? outlet.reader as AnyObject) }
}

import KeybusCore

/// The source's end of a stream. It keeps the ledger, and gives the reader the items that it has asked for.
package final class Outlet {
    package let reader: any Reader
    package let shape: StreamShape
    /// Goes with every item from now on.
    package var cursor: Cursor?
    package private(set) var isInternal: Bool = false
    /// From the service's going until the next one's `ready`.
    package private(set) var isInterrupted: Bool = false
    private let watch: Int?
    private let hasAllKinds: Bool
    private var ledger: Ledger
    private var isOpen: Bool = true

    package init(_ shape: StreamShape, for reader: any Reader) {
        self.reader = reader
        self.shape = shape
        watch = shape.watch
        hasAllKinds = shape.keyKinds.isEmpty
        ledger = Ledger(shape.content)
    }

    /// For a stage that works for the service itself. Nobody reads it, and no recording plays on for its sake.
    package static var `internal`: Outlet { .internal(to: NoReader()) }

    /// For a stage whose reader is no client.
    package static func `internal`(to reader: any Reader) -> Outlet {
        let outlet = Outlet(StreamShape(.events), for: reader)
        outlet.isInternal = true
        return outlet
    }

    package func send(_ item: Item) {
        switch item {
        case .key(let event): return send(key: event)
        case .fired(let fired): return send(fired: fired)
        case .notice(let event, _) where !shape.passes(notice: event.kind): return
        case .ready: isInterrupted = false
        default: break
        }
        guard isOpen else { return }
        ledger.record(item)
        reader.receive(Reply(item, watch: watch, cursor: cursor))
    }

    package func send(key event: Event) {
        guard isOpen else { return }
        ledger.record(key: event)
        guard hasAllKinds || !event.kind.isKey || shape.keyKinds.contains(event.kind) else { return }
        if watch == nil { reader.receive(key: event) } else { reader.receive(Reply(.key(event), watch: watch)) }
    }

    package func send(fired: Fired) {
        guard isOpen else { return }
        ledger.record(fired)
        if watch == nil { reader.receive(fired: fired) } else { reader.receive(Reply(.fired(fired), watch: watch)) }
    }

    /// Ends the stream: at the end of a recording, or with an error. What is owed comes first.
    package func end(_ error: KeybusError?, at time: Microseconds) {
        guard isOpen else { return }
        settle(.finished, at: time)
        reader.flush()
        reader.end(error)
    }

    func settle(_ closing: Closing, at time: Microseconds) {
        if closing == .interrupted { isInterrupted = true }
        for item in closingItems(closing, at: time) {
            guard case .dropped = item, cursor != nil else {
                send(item)
                continue
            }
            // The history has gone with the service. This drop tells of that, so the next stream need not tell of it again.
            cursor = .now
            send(.dropped(LineDrop(.missed, device: 0, at: time)))
        }
    }

    func closingItems(_ closing: Closing, at time: Microseconds) -> [Item] { ledger.closingItems(closing, at: time) }

    func shut() { isOpen = false }
}

private final class NoReader: Reader {
    let backlog: Int = 0
    let isWaiting: Bool = false
    let takesWholeBatches: Bool = true

    func receive(_ reply: Reply) {}
    func flush() {}
    func end(_ error: KeybusError?) {}
}

import KeybusCore

/// A client's hold on a stream. Releasing it ends the stream with no further word, and `close` gives what is owed first.
package final class OpenStream {
    /// One for each watch. Most streams have one.
    package let outlets: [Outlet]
    /// Keeps the items coming.
    package var source: Ticket?
    /// Delivers the items that the source has sent, and that are still on their way.
    package var drain: () -> Void = {}
    private let clock: () -> Microseconds

    /// - Parameter clock: Gives the time on the clock of the stream's items.
    package init(_ shapes: [StreamShape], for reader: any Reader, clock: @escaping () -> Microseconds) {
        outlets = shapes.map { Outlet($0, for: reader) }
        self.clock = clock
    }

    /// A call with one answer, which has no items.
    package init(awaiting answer: Ticket) {
        outlets = []
        source = answer
        clock = { 0 }
    }

    /// The ups that `close` would give now.
    package var owed: [Item] { outlets.flatMap { $0.closingItems(.finished, at: clock()) } }

    /// Gives the reader what it is owed, and nothing after that. It may be called from the reader itself.
    package func close(_ closing: Closing = .finished) {
        outlets.settle(closing, at: clock())
        for outlet in outlets { outlet.shut() }
    }

    /// Gives the reader what it is owed, and then says that something may be missing, since the service is stopping.
    /// A reader of lines that has a cursor misses nothing.
    package func closeAtStop() {
        outlets.settle(.stopping, at: clock())
        for outlet in outlets {
            if !outlet.shape.hasCursors { outlet.settle(.abandoned, at: clock()) }
            outlet.shut()
        }
    }
}

extension [Outlet] {
    /// Gives the reader what closes the stream so far. More may follow, as when the service is back.
    package func settle(_ closing: Closing, at time: Microseconds) {
        // Every watch gives its ups before any of them says that a device has gone.
        for outlet in self { outlet.settle(.finished, at: time) }
        for outlet in self where closing != .finished { outlet.settle(closing, at: time) }
    }
}

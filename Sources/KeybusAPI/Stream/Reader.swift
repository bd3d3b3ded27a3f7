import KeybusCore

/// What takes a stream's items in the end, and how much it can take. Its methods never call back into their source.
package protocol Consumer: AnyObject {
    /// How many items it holds that have not been taken.
    var backlog: Int { get }
    /// Whether it wants more now. A recording on its own clock plays only while someone does.
    var isWaiting: Bool { get }
    /// Whether a recording may play all that it has read before it looks at `isWaiting` again.
    var takesWholeBatches: Bool { get }
    /// Runs at the end of each turn of the loop. The consumer sends what it has buffered.
    func flush()
    /// The stream is over: at the end of a recording, or with an error. A stream of several watches says so for each.
    func end(_ error: KeybusError?)
}

extension Consumer {
    package var isWaiting: Bool { true }
    package var takesWholeBatches: Bool { false }
}

/// The far end of a stream.
package protocol Reader: Consumer {
    func receive(_ reply: Reply)
    /// The same as receiving `.key(event)`. A reader on the hot path implements it, so that no reply has to be built.
    func receive(key event: Event)
    /// The same for `.fired(fired)`.
    func receive(fired: Fired)
}

extension Reader {
    package func receive(key event: Event) { receive(Reply(.key(event))) }
    package func receive(fired: Fired) { receive(Reply(.fired(fired))) }
}

/// A reader whose replies go through a closure, on their way to a consumer.
package final class Relay: Reader {
    private let consumer: any Consumer
    private let handler: (Reply) -> Void

    package init(to consumer: any Consumer, through handler: @escaping (Reply) -> Void) {
        self.consumer = consumer
        self.handler = handler
    }

    package var backlog: Int { consumer.backlog }
    package var isWaiting: Bool { consumer.isWaiting }

    package func receive(_ reply: Reply) { handler(reply) }
    package func flush() { consumer.flush() }
    package func end(_ error: KeybusError?) { consumer.end(error) }
}

/// A reader that deals with each item at once, and so holds nothing back.
package final class Listener: Reader {
    package let backlog: Int = 0
    private let onEnd: (KeybusError?) -> Void
    private let handler: (Item) -> Void

    package init(onEnd: @escaping (KeybusError?) -> Void, _ handler: @escaping (Item) -> Void) {
        self.onEnd = onEnd
        self.handler = handler
    }

    package func receive(_ reply: Reply) { handler(reply.item) }
    package func flush() {}
    package func end(_ error: KeybusError?) { onEnd(error) }
}

/// The refusals of clients that run in systemd's services. Nobody sees those, and the unit may restart for ever.
package struct RefusalLog {
    /// What a client has asked for. To be accepted for one says nothing of another.
    package enum Wish: Sendable {
        case connection, keys, lines, alert, prompt

        package init(_ filter: EventFilter) { self = filter.needsTyping ? .lines : .keys }
    }

    private struct Entry {
        let client: Client
        let wish: Wish
        let denial: Denial
        let time: Microseconds
    }

    private static var span: Microseconds { 60 * .second }
    private static var capacity: Int { 64 }

    private var entries: [Entry] = []

    package init() {}

    package mutating func add(_ refusal: Refusal, of wish: Wish, to client: Client, at time: Microseconds) {
        guard case .notPermitted(let denial) = refusal, client.unit != nil else { return }
        clear(wish, of: client)
        entries = entries.suffix(Self.capacity - 1) + [Entry(client: client, wish: wish, denial: denial, time: time)]
    }

    /// The client has been accepted.
    package mutating func clear(_ wish: Wish, of client: Client) {
        entries.removeAll { $0.wish == wish && $0.client.unit == client.unit && $0.client.uid == client.uid }
    }

    package func findings(at time: Microseconds) -> [Finding] {
        entries.filter { time - $0.time <= Self.span }.map { Finding(refusing: $0.client, $0.denial) }
    }
}

import KeybusAPI
import KeybusCore
import KeybusSystem

/// The way out of a stream of several watches. One key can give hundreds of replies, so a turn encodes only a few.
final class BindingOutbox {
    private static var weightOfTurn: Int { 32 }

    private let outlets: [Outlet]
    private let reader: any Reader
    private let loop: EventLoop
    /// False for a reader in this process, which has an outlet for each watch and encodes nothing.
    private let isOnWire: Bool
    private var queue: Queue<Reply> = Queue()
    private var queuedWeight: Int = 0
    private var sentWeight: Int = 0
    private var awaitsTurn: Bool = false
    /// The devices that the reader has been told of: with which watch, and by how many stages.
    private var announced: [UInt32: (watch: Int?, count: Int)] = [:]
    private var lastLoss: Event?
    private var isPaused: Bool = false
    private var isInBackground: Bool = false

    init(_ outlets: [Outlet], loop: EventLoop) {
        self.outlets = outlets
        self.loop = loop
        reader = outlets[0].reader
        isOnWire = outlets[0].shape.watch == nil
    }

    var backlog: Int { queuedWeight + reader.backlog }
    var isWaiting: Bool { reader.isWaiting }

    /// Nil for a notice that another stage of chords has given, or will give.
    func once(_ reply: Reply) -> Reply? {
        guard case .notice(let event, _) = reply.item else { return reply }
        switch event.kind {
        case .attached, .detached:
            let (watch, earlier) = announced[event.device] ?? (reply.watch, 0)
            let count = earlier + (event.kind == .attached ? 1 : -1)
            announced[event.device] = count > 0 ? (watch, count) : nil
            guard earlier == 0 || count == 0 else { return nil }
            return Reply(reply.item, watch: watch)
        case .lost:
            defer { lastLoss = event }
            return event == lastLoss ? nil : reply
        case .paused, .resumed:
            defer { isPaused = event.kind == .paused }
            return isPaused == (event.kind == .paused) ? nil : reply
        default:
            defer { isInBackground = event.kind == .background }
            return isInBackground == (event.kind == .background) ? nil : reply
        }
    }

    func send(_ reply: Reply) {
        guard isOnWire, loop.isRunning, !queue.isEmpty || sentWeight >= Self.weightOfTurn else { return deliver(reply) }
        queue.append(reply)
        queuedWeight += reply.item.weight
        requestTurn()
    }

    func flush() {
        sentWeight = 0
        reader.flush()
    }

    func end(_ error: KeybusError?, at time: Microseconds) {
        deliverQueued(upTo: .max)
        for outlet in outlets { outlet.end(error, at: time) }
    }

    private func requestTurn() {
        guard !awaitsTurn else { return }
        awaitsTurn = true
        loop.takeTurn { [weak self] in self?.takeTurn() }
    }

    private func takeTurn() {
        awaitsTurn = false
        deliverQueued(upTo: Self.weightOfTurn)
        flush()
        if queue.isEmpty { queue = Queue() } else { requestTurn() }
    }

    private func deliverQueued(upTo weight: Int) {
        while sentWeight < weight, let reply = queue.popFirst() {
            queuedWeight -= reply.item.weight
            deliver(reply)
        }
    }

    private func deliver(_ reply: Reply) {
        sentWeight += reply.item.weight
        guard !isOnWire, let outlet = reply.watch.map({ outlets[$0] }) else { return reader.receive(reply) }
        outlet.cursor = reply.cursor ?? outlet.cursor
        outlet.send(reply.item)
    }
}

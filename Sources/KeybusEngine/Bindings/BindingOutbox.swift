import KeybusAPI
import KeybusCore

/// The way out of a stream of several watches. It makes one stream of the replies of all its stages.
final class BindingOutbox {
    private let outlets: [Outlet]
    private let reader: any Reader
    /// False for a reader in this process, which has an outlet for each watch.
    private let isOnWire: Bool
    /// The devices that the reader has been told of: with which watch, and by how many stages.
    private var announced: [UInt32: (watch: Int?, count: Int)] = [:]
    private var lastLoss: Event?
    private var isPaused: Bool = false
    private var isInBackground: Bool = false

    init(_ outlets: [Outlet]) {
        self.outlets = outlets
        reader = outlets[0].reader
        isOnWire = outlets[0].shape.watch == nil
    }

    var backlog: Int { reader.backlog }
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
        guard !isOnWire, let outlet = reply.watch.map({ outlets[$0] }) else { return reader.receive(reply) }
        outlet.cursor = reply.cursor ?? outlet.cursor
        outlet.send(reply.item)
    }

    func flush() { reader.flush() }

    func end(_ error: KeybusError?, at time: Microseconds) {
        for outlet in outlets { outlet.end(error, at: time) }
    }
}

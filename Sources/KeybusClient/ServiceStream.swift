import KeybusAPI
import KeybusCore
import KeybusSystem

/// A call whose replies come on the event loop. This is the one piece that reconnects when the service restarts.
final class ServiceStream {
    private static var longestDelay: Microseconds { 500 * .millisecond }

    var outlets: [Outlet] = []
    private(set) var isOver: Bool = false

    private let call: any StreamCall
    private let path: String
    private let loop: EventLoop
    private var connection: ServiceCall?
    private var watch: EventLoop.Watch?
    private var hasEverReplied: Bool = false
    /// A service that stops says so even to a stream that it has not yet opened, which then still has its start to make.
    private var hasBeenOpen: Bool = false
    /// Whether the service has replied on this connection.
    private var isAnswered: Bool = false
    private var retryDelay: Microseconds = 0
    /// For each watch of lines, where it goes on after a break.
    private var cursors: [Cursor?]
    /// True from a break until the service is back, or the readers of lines have been told that it is not.
    private var mayOweDrop: Bool = false
    /// How far the clock of the stream's items is ahead of ours. The service may be playing a recording.
    private var clockOffset: Microseconds = 0
    private lazy var retryTimer: Timeline.Timer = loop.timeline.timer { [unowned self] in reconnect() }
    private lazy var silenceTimer: Timeline.Timer = loop.timeline.timer { [unowned self] in
        withExtendedLifetime(self) { fail(.silentService) }
    }

    init(_ call: some StreamCall, to path: String, loop: EventLoop) throws(KeybusError) {
        self.call = call
        self.path = path
        self.loop = loop
        cursors = call.shapes.map { _ in nil }
        try connect()
        silenceTimer.set(after: ServiceCall.patience)
    }

    deinit { watch = nil }

    /// The time on the clock of the stream's items.
    var now: Microseconds { monotonicNow() + clockOffset }

    /// While the reader is full we don't read. The service then counts what is lost, so that rule is in one place.
    private var isFull: Bool { (outlets.first?.reader.backlog ?? 0) >= Limit.backlog.value }

    func resume() {
        guard watch == nil, !isFull, let connection else { return }
        watch = try? loop.watch(connection.socket.number, for: .readable) { [unowned self] _ in
            withExtendedLifetime(self) { _ = read() }
        }
        if watch == nil { retry() }
    }

    /// Delivers all that has arrived.
    func drain() {
        while read() {}
    }

    /// Ends an alert that is past its timeout.
    /// - Parameter error: Nil if the service has shown that it is well.
    func timeOut(_ error: KeybusError?) {
        guard !isOver else { return }
        guard error == nil, isAnswered else { return fail(error ?? .silentService) }
        stop()
        outlets.settle(.timedOut, at: now)
    }

    func stop() {
        disconnect()
        isOver = true
        retryTimer.deadline = nil
        silenceTimer.deadline = nil
    }

    /// Says whether anything had arrived.
    private func read() -> Bool {
        guard let connection else { return false }
        let count = connection.read()
        do {
            while !isOver, let reply = try connection.nextReply() {
                try deliver(reply.parameters)
                if !reply.continues { stop() }
            }
        } catch {
            // A service that has just restarted may be full for a moment, as everyone comes back at once.
            if hasEverReplied, !isAnswered, error.code == .limitExceeded { retry() } else { fail(error) }
            return false
        }
        if count == nil, !isOver { handleBreak() }
        outlets.first?.reader.flush()
        if isFull { watch = nil }
        return (count ?? 0) > 0
    }

    private func deliver(_ parameters: JSON) throws(KeybusError) {
        let index: Int = parameters["watch"]?.decoded() ?? 0
        guard outlets.indices.contains(index) else { throw ServiceCall.nonsense(from: path) }
        let outlet = outlets[index]
        let item: Item?
        do { item = try Item.read(parameters, as: outlet.shape.content, at: now) } catch {
            throw ServiceCall.nonsense(from: path)
        }
        let isFirst = !isAnswered
        isAnswered = true
        mayOweDrop = false
        hasEverReplied = true
        retryDelay = 0
        silenceTimer.deadline = nil
        cursors[index] = parameters["cursor"]?.decoded() ?? cursors[index]
        if outlet.shape.hasCursors { outlet.cursor = cursors[index] }
        guard let item else { return }
        if case .ready = item { hasBeenOpen = true }
        if let time = item.time { clockOffset = min(max(time, 0), .latest) - monotonicNow() }
        // A stream of alerts has no reply for `ready`.
        if isFirst, case .alert = item { outlet.send(.ready(at: now)) }
        outlet.send(item)
    }

    private func handleBreak() {
        // An alert is gone with the service that had it.
        guard type(of: call).needsMore else { return fail(ServiceCall.gone(from: path)) }
        let wasAnswered = isAnswered
        retry()
        guard wasAnswered else { return }
        mayOweDrop = true
        outlets.settle(.interrupted, at: now)
    }

    private func retry() {
        disconnect()
        retryDelay = min(max(retryDelay * 2, 20 * .millisecond), Self.longestDelay)
        retryTimer.set(after: retryDelay)
    }

    private func reconnect() {
        do { try connect() } catch {
            retry()
            if mayOweDrop, retryDelay == Self.longestDelay { giveUpCursors() }
        }
    }

    /// Under systemd the socket stays through a restart. With the socket gone, so is what the cursors name.
    private func giveUpCursors() {
        mayOweDrop = false
        cursors = cursors.map { $0 == nil ? nil : .now }
        withExtendedLifetime(self) {
            outlets.settle(.abandoned, at: now)
            outlets.first?.reader.flush()
        }
    }

    private func connect() throws(KeybusError) {
        let sent: any StreamCall = call.onTheWire(isAgain: hasBeenOpen).goingOn(after: cursors)
        connection = try ServiceCall(VarlinkCall(sent, wantsMore: true), to: path)
        resume()
    }

    private func disconnect() {
        watch = nil
        connection = nil
        isAnswered = false
    }

    private func fail(_ error: KeybusError) {
        stop()
        for outlet in outlets { outlet.end(error, at: now) }
    }
}

import KeybusCore

/// Runs the alert stack: it keeps the timer, and tells owners and watchers of each change.
final class AlertDesk {
    private let timeline: Timeline
    private var stack: AlertStack = AlertStack()
    private var owners: [Int64: AlertHandler] = [:] { didSet { isListening = !owners.isEmpty } }
    private var watchers: [Int: (AlertState?) -> Void] = [:]
    private var lastWatcher: Int = 0
    private var lastTop: AlertState?
    private var news: [AlertUpdate] = []
    private var isTelling: Bool = false
    private lazy var timer: Timeline.Timer = timeline.timer { [unowned self] in tell(stack.expire(at: timeline.now)) }

    init(timeline: Timeline) { self.timeline = timeline }

    var count: Int { stack.count }
    private(set) var isListening: Bool = false

    /// The handler first runs before this returns. Releasing the ticket withdraws the alert.
    func present(_ request: AlertRequest, for client: Client, handler: @escaping AlertHandler) throws(Refusal)
        -> Ticket
    {
        let (id, updates) = try stack.present(request, owner: client.uid, at: timeline.now)
        owners[id] = handler
        tell(updates)
        return Ticket { [self] in withdraw(id) }
    }

    func dismiss(_ id: Int64, index: Int, for client: Client) throws(Refusal) {
        tell(try stack.dismiss(id, index: index, by: client.uid, at: timeline.now))
    }

    /// Gives the top alert now, and at each change.
    func watch(_ handler: @escaping (AlertState?) -> Void) -> Ticket {
        lastWatcher += 1
        watchers[lastWatcher] = handler
        handler(stack.top)
        return Ticket { [self, id = lastWatcher] in watchers[id] = nil }
    }

    func receive(_ event: Event, from device: DeviceInfo, at time: Microseconds) {
        let updates = stack.receive(event, from: device, at: time)
        if !updates.isEmpty { tell(updates) }
    }

    func noteLoss(_ loss: Event) { stack.noteLoss(loss) }

    /// Ends every alert without an answer.
    func fail(with error: KeybusError) {
        for (id, handler) in owners.sorted(by: { $0.key < $1.key }) {
            withdraw(id)
            handler(.failure(error))
        }
    }

    private func withdraw(_ id: Int64) {
        guard owners.removeValue(forKey: id) != nil else { return }
        tell(stack.withdraw(id, at: timeline.now))
    }

    /// A handler may change the stack. Its news then waits its turn, so that everyone hears things in order.
    private func tell(_ updates: [AlertUpdate]) {
        news += updates
        guard !isTelling else { return }
        isTelling = true
        while !news.isEmpty {
            let update = news.removeFirst()
            let handler = update.answer == nil ? owners[update.alert.id] : owners.removeValue(forKey: update.alert.id)
            handler?(.success(update))
        }
        isTelling = false
        timer.deadline = stack.nextDeadline
        guard stack.top != lastTop else { return }
        lastTop = stack.top
        for watcher in watchers.values { watcher(lastTop) }
    }
}

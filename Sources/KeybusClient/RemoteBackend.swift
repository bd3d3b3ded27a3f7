import KeybusCore
import KeybusSystem
import KeybusWire

/// The service, through its socket.
package final class RemoteBackend: Backend {
    /// How long a service that is well takes at most to show that.
    private static var grace: Microseconds { .second }

    /// When the caller's own timeout ends. No call waits much longer than that.
    package var deadline: Microseconds?

    private let path: String
    private let loop: EventLoop
    private var streams: [ObjectIdentifier: (stream: ServiceStream, isFull: () -> Bool)] = [:]

    package init(socket path: String, loop: EventLoop) { (self.path, self.loop) = (path, loop) }

    package var timeline: Timeline { loop.timeline }

    /// Fails as any call would, if there is no service or we may not connect.
    package func checkConnection() throws(KeybusError) { _ = try ServiceCall.connect(to: path) }

    /// Tells a silence of the keyboard from one of the service, which a timeout would otherwise pass off as no answer.
    /// The handler runs after the events that were sent before the call.
    package func confirmSilence(then handler: @escaping (KeybusError?) -> Void) -> Ticket {
        var outcome: KeybusError? = ServiceCall.silence(of: path)
        let timer = timeline.timer { handler(outcome) }
        func finish(_ error: KeybusError?) {
            outcome = error
            timer.set(after: 0)
        }
        timer.set(after: Self.grace)
        var stream: ServiceStream?
        do { stream = try open("Tools.CatchUp") } catch { finish(error) }
        stream?.onReply = { _ in finish(nil) }
        // One that turns us away is not silent.
        stream?.onFailure = { finish($0.code == .limitExceeded ? nil : $0) }
        return Ticket { withExtendedLifetime(stream) { timer.deadline = nil } }
    }

    package func subscribe(_ filter: EventFilter, sink: any EventSink) throws(KeybusError) -> Ticket {
        // To give the ups that a dead service owes, we have to know of the downs.
        var wider = filter
        if filter.kinds.contains(.up), !filter.kinds.contains(.down) { wider.kinds.append(.down) }
        let stream = try open(filter.tellsTyping ? "Tools.SubscribeToMask" : "Service.Subscribe", wider.parameters)
        stream.grants = filter.typingKeys(under: .byCode).map(\.shortName)
        var ledger = StreamLedger()
        var lastHeard: Microseconds = 0
        stream.onReply = { parameters throws(Refusal) in
            guard case (var event, let device)? = try Event.decode(parameters.required("event")) else { return }
            if parameters["typing"] == .bool(true) { event.keyClass = .typing }
            ledger.note(event, device: device)
            lastHeard = monotonicNow()
            if filter.passes(event.kind) { sink.receive(event, device: device) }
        }
        stream.onBreak = {
            for (event, device) in ledger.close(at: ledger.time + monotonicNow() - lastHeard)
            where filter.passes(event.kind) {
                sink.receive(event, device: device)
            }
            sink.flush()
        }
        return keep(stream, feeding: sink)
    }

    package func watchChords(_ request: ChordRequest, for consumer: any Consumer, handler: @escaping (Fired?) -> Void)
        throws(KeybusError) -> Ticket
    {
        let stream = try open("Service.WatchChords", request.parameters)
        stream.grants = request.filter.typingKeys(under: .byCode).map(\.shortName)
        var ledger = ChordLedger(request)
        stream.onReply = { parameters throws(Refusal) in
            let fired: Fired? = try parameters.optional("fired")
            if let fired { ledger.note(fired) }
            handler(fired)
        }
        stream.onBreak = {
            for fired in ledger.close() { handler(fired) }
            consumer.noteBreak()
            consumer.flush()
        }
        return keep(stream, feeding: consumer)
    }

    package func watchLines(_ request: LineRequest, for consumer: any Consumer, handler: @escaping (LineNews?) -> Void)
        throws(KeybusError) -> Ticket
    {
        let stream = try open("Service.WatchLines", request.parameters)
        stream.onReply = { handler(LineNews(json: $0)) }
        stream.onBreak = {
            let advice = "The service went away. Scan again whatever is missing."
            handler(.dropped(LineDrop(reason: "events were lost", advice: advice, time: monotonicNow(), device: 0)))
            consumer.flush()
        }
        return keep(stream, feeding: consumer)
    }

    package func present(_ request: AlertRequest, handler: @escaping AlertHandler) throws(KeybusError) -> Ticket {
        let stream = try open("Service.PresentAlert", request.parameters)
        if request.field == nil { stream.grants = request.filter.typingKeys(under: .byCode).map(\.shortName) }
        if request.grabs, request.field == nil || !request.devices.isEmpty { stream.grants.append("grab") }
        var (latest, question, isOver) = (AlertUpdate?.none, Ticket?.none, false)
        func tell(_ result: Result<AlertUpdate, KeybusError>) {
            guard !isOver else { return }
            latest = try? result.get()
            isOver = latest == nil || latest?.answer != nil
            handler(result)
        }
        stream.onReply = { parameters throws(Refusal) in
            guard let update = AlertUpdate(json: parameters) else { throw .invalidParameter("alert") }
            tell(.success(update))
        }
        stream.onFailure = { tell(.failure($0)) }
        // The service keeps the timeout too, but it may be stopped, or have started late.
        let timer = timeline.timer { [self] in
            guard !isOver else { return }
            question = confirmSilence { [path] error in
                guard error == nil, let alert = latest?.alert else {
                    return tell(.failure(error ?? ServiceCall.silence(of: path)))
                }
                tell(.success(AlertUpdate(alert: alert, answer: AlertAnswer(index: -1, among: [], reason: .timeout))))
            }
        }
        if let timeout = request.timeout { timer.set(after: timeout + 100 * .millisecond) }
        let ticket = keep(stream)
        return Ticket { withExtendedLifetime((ticket, question.take())) { timer.deadline = nil } }
    }

    package func dismiss(_ id: Int64, with choice: AlertChoice) throws(KeybusError) {
        do { let _: JSON = try call("Service.DismissAlert", choice.parameters(id: id)) { $0 } } catch {
            if case .invalidParameter = error.refusal { throw choice.refusal.error }
            throw error
        }
    }

    package func topAlert() throws(KeybusError) -> AlertState? {
        let call = try ServiceCall(VarlinkCall("io.keybus.Service.WatchAlerts", wantsMore: true), to: path)
        return try call.result(by: monotonicNow() + ServiceCall.patience)["alert"].flatMap(AlertState.init(json:))
    }

    package func watchAlerts(_ handler: @escaping (AlertState?) -> Void) throws(KeybusError) -> Ticket {
        let stream = try open("Service.WatchAlerts")
        stream.onReply = { parameters throws(Refusal) in handler(try parameters.optional("alert")) }
        stream.onBreak = { handler(nil) }
        return keep(stream)
    }

    package func pause(_ handler: @escaping (Result<Bool, KeybusError>) -> Void) throws(KeybusError) -> Ticket {
        let stream = try open("Service.Pause")
        stream.onReply = { _ in handler(.success(true)) }
        stream.onBreak = { handler(.success(false)) }
        stream.onFailure = { handler(.failure($0)) }
        return keep(stream)
    }

    package func demand() {
        for (stream, isFull) in streams.values where !isFull() { stream.resume() }
    }

    package func devices(matching patterns: [String], controls: Bool) throws(KeybusError) -> [DeviceInfo] {
        try call("Tools.FindDevices", JSON(["devices": patterns, "controls": controls ? true : nil])) { $0["devices"] }
    }

    package func skippedNodes(matching patterns: [String]) throws(KeybusError) -> [NodeReport] {
        try call("Tools.ListSkippedNodes", JSON(["devices": patterns])) { $0["nodes"] }
    }

    package func status() throws(KeybusError) -> ServiceStatus { try call("Service.GetStatus") { $0 } }

    private func call<Value: JSONValue>(_ method: String, _ parameters: JSON = .object([]), pick: (JSON) -> JSON?)
        throws(KeybusError) -> Value
    {
        let now = monotonicNow()
        let limit = min(now + ServiceCall.patience, deadline.map { max($0, now) + Self.grace } ?? .max)
        let reply = try ServiceCall(VarlinkCall("io.keybus." + method, parameters), to: path).result(by: limit)
        guard let value = pick(reply).flatMap(Value.init(json:)) else { throw ServiceCall.nonsense(from: path) }
        return value
    }

    private func open(_ method: String, _ parameters: JSON = .object([])) throws(KeybusError) -> ServiceStream {
        try ServiceStream(VarlinkCall("io.keybus." + method, parameters, wantsMore: true), to: path, loop: loop)
    }

    private func keep(_ stream: ServiceStream, feeding consumer: any Consumer) -> Ticket {
        let isFull = { consumer.backlog >= Limit.backlog.value }
        // When we stop reading, the service counts what is lost, so that rule is in one place.
        stream.onBatch = {
            consumer.flush()
            return !isFull()
        }
        stream.onFailure = { error in
            consumer.flush()
            consumer.end(error)
        }
        return keep(stream, isFull: isFull)
    }

    private func keep(_ stream: ServiceStream, isFull: @escaping () -> Bool = { false }) -> Ticket {
        let id = ObjectIdentifier(stream)
        streams[id] = (stream, isFull)
        return Ticket { [self] in withExtendedLifetime(streams.removeValue(forKey: id)) {} }
    }
}

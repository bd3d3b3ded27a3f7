import KeybusCore
import KeybusEngine
import KeybusWire

/// One call, on either bus, and the way back to its client.
protocol Caller: EventSink {
    /// The last reply.
    func reply(_ parameters: JSON)
    /// An item of a stream, which counts as that many in the backlog.
    func send(_ parameters: JSON, weight: Int)
    /// A whole state. A client that lags gets only the latest.
    func show(_ parameters: JSON)
}

/// A method of the service, with its parameters and replies in their Varlink form. Both buses adapt these.
struct Operation {
    /// Gives the ticket of whatever goes on after it has returned.
    typealias Body = (JSON, LocalBackend, any Caller) throws -> Ticket?

    let streams: Bool
    private let body: Body

    init?(named name: String) {
        switch name {
        case "io.keybus.Service.Subscribe": (streams, body) = (true, Self.subscribe)
        case "io.keybus.Service.WatchChords": (streams, body) = (true, Self.watchChords)
        case "io.keybus.Service.WatchLines": (streams, body) = (true, Self.watchLines)
        case "io.keybus.Service.ListDevices": (streams, body) = (false, Self.listDevices)
        case "io.keybus.Service.PresentAlert": (streams, body) = (false, Self.presentAlert)
        case "io.keybus.Service.DismissAlert": (streams, body) = (false, Self.dismissAlert)
        case "io.keybus.Service.WatchAlerts": (streams, body) = (true, Self.watchAlerts)
        case "io.keybus.Service.Pause": (streams, body) = (true, Self.pause)
        case "io.keybus.Service.GetStatus": (streams, body) = (false, Self.getStatus)
        case "io.keybus.Tools.FindDevices": (streams, body) = (false, Self.findDevices)
        case "io.keybus.Tools.ListSkippedNodes": (streams, body) = (false, Self.listSkippedNodes)
        case "io.keybus.Tools.SubscribeToTyping": (streams, body) = (true, Self.subscribeToTyping)
        case "io.keybus.Tools.SubscribeToMask": (streams, body) = (true, Self.subscribeToMask)
        case "io.keybus.Tools.CatchUp": (streams, body) = (false, Self.catchUp)
        default: return nil
        }
    }

    func run(_ parameters: JSON, on backend: LocalBackend, for caller: any Caller) throws(Refusal) -> Ticket? {
        do { return try body(parameters, backend, caller) } catch {
            throw error as? Refusal ?? (error as? KeybusError)?.refusal ?? .invalidParameter("parameters")
        }
    }

    private static func subscribe(_ parameters: JSON, _ backend: LocalBackend, _ caller: any Caller) throws -> Ticket? {
        backend.playing(try backend.subscribe(EventFilter(parameters: parameters), sink: caller))
    }

    private static func subscribeToTyping(_ parameters: JSON, _ backend: LocalBackend, _ caller: any Caller) throws
        -> Ticket?
    {
        var isInLine: Set<UInt32> = []
        // Its callers know of one way to hear that a line lacks some keys.
        let sink = EventRelay(to: caller) { event, device in
            if event.kind == .down, !event.text.isEmpty {
                if event.text.endsLine { isInLine.remove(event.device) } else { isInLine.insert(event.device) }
            }
            if event.kind == .detached { isInLine.remove(event.device) }
            guard event.kind == .unseen else { return caller.receive(event, device: device) }
            guard case .cover(let cover, _, let hidTyping) = event.unseen,
                (hidTyping && !event.text.endsLine) || (cover != .pause && isInLine.remove(event.device) != nil)
            else { return }
            caller.receive(Event(.lost, time: backend.engine.router.now, device: event.device), device: nil)
        }
        return backend.playing(try backend.subscribe(EventFilter(forLinesOf: patterns(in: parameters)), sink: sink))
    }

    private static func subscribeToMask(_ parameters: JSON, _ backend: LocalBackend, _ caller: any Caller) throws
        -> Ticket?
    {
        let sink = EventRelay(to: caller) { event, device in
            let isTyping = event.kind == .down && !Clearance.plainMember.allows(event)
            caller.send(JSON(["event": event.fields(device: device), "typing": isTyping ? true : nil]), weight: 1)
        }
        return backend.playing(try backend.subscribe(selection(in: parameters), sink: sink))
    }

    private static func watchChords(_ parameters: JSON, _ backend: LocalBackend, _ caller: any Caller) throws -> Ticket?
    {
        let request = try ChordRequest(parameters: parameters)
        return backend.playing(
            try backend.watchChords(request, for: caller) { caller.send(JSON(["fired": $0]), weight: 1) })
    }

    private static func watchLines(_ parameters: JSON, _ backend: LocalBackend, _ caller: any Caller) throws -> Ticket?
    {
        let ticket = try backend.watchLines(LineRequest(parameters: parameters), for: caller) {
            caller.send($0?.json ?? .object([]), weight: $0?.weight ?? 1)
        }
        return backend.playing(ticket)
    }

    private static func presentAlert(_ parameters: JSON, _ backend: LocalBackend, _ caller: any Caller) throws
        -> Ticket?
    {
        let ticket = try backend.present(AlertRequest(parameters: parameters)) { result in
            switch result {
            case .success(let update):
                if update.answer == nil { caller.show(update.json) } else { caller.reply(update.json) }
            case .failure(let error): caller.end(error)
            }
        }
        return backend.playing(ticket)
    }

    private static func dismissAlert(_ parameters: JSON, _ backend: LocalBackend, _ caller: any Caller) throws
        -> Ticket?
    {
        try parameters.allow(only: ["id", "index", "button"])
        try backend.dismiss(parameters.required("id"), with: AlertChoice(parameters: parameters))
        return caller.done(.object([]))
    }

    private static func watchAlerts(_ parameters: JSON, _ backend: LocalBackend, _ caller: any Caller) throws -> Ticket?
    {
        try parameters.allow(only: [])
        return backend.watchAlerts { caller.show(JSON(["alert": $0])) }
    }

    private static func pause(_ parameters: JSON, _ backend: LocalBackend, _ caller: any Caller) throws -> Ticket? {
        try parameters.allow(only: [])
        return backend.pause { _ in caller.show(.object([])) }
    }

    private static func listDevices(_ parameters: JSON, _ backend: LocalBackend, _ caller: any Caller) throws -> Ticket?
    {
        try parameters.allow(only: ["controls"])
        return try findDevices(parameters, backend, caller)
    }

    private static func findDevices(_ parameters: JSON, _ backend: LocalBackend, _ caller: any Caller) throws -> Ticket?
    {
        let filter = try selection(in: parameters)
        return caller.done(
            JSON(["devices": backend.devices(matching: filter.devices, controls: filter.wantsAllControls)]))
    }

    private static func listSkippedNodes(_ parameters: JSON, _ backend: LocalBackend, _ caller: any Caller) throws
        -> Ticket?
    {
        caller.done(JSON(["nodes": backend.skippedNodes(matching: try patterns(in: parameters))]))
    }

    private static func getStatus(_ parameters: JSON, _ backend: LocalBackend, _ caller: any Caller) throws -> Ticket? {
        try parameters.allow(only: [])
        return caller.done(backend.status().json)
    }

    private static func catchUp(_ parameters: JSON, _ backend: LocalBackend, _ caller: any Caller) throws -> Ticket? {
        try parameters.allow(only: [])
        // The loop runs a timer only after the input that was waiting, and after the timers that were due before it.
        let timer = backend.timeline.timer { caller.reply(.object([])) }
        timer.set(after: 0)
        return Ticket { timer.deadline = nil }
    }

    private static func patterns(in parameters: JSON) throws(Refusal) -> [String] {
        try parameters.allow(only: ["devices"])
        return try selection(in: parameters).devices
    }

    private static func selection(in parameters: JSON) throws(Refusal) -> EventFilter {
        try parameters.allow(only: ["devices", "controls"])
        let filter = try EventFilter(parameters: parameters)
        try filter.validate()
        return filter
    }
}

extension Caller {
    /// Replies, with nothing left to go on.
    fileprivate func done(_ parameters: JSON) -> Ticket? {
        reply(parameters)
        return nil
    }
}

extension LocalBackend {
    /// A service's recording plays from its first listener on.
    fileprivate func playing(_ ticket: Ticket) -> Ticket {
        demand()
        return ticket
    }
}

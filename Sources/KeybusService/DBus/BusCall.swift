import KeybusCore
import KeybusWire

/// One call of a peer: it turns the operation's replies into a method return and signals.
final class BusCall: Caller {
    var ticket: Ticket?
    var onEnd: () -> Void = {}

    private let method: BusMethod
    private let outbox: BusOutbox
    /// Nil once it has been replied to.
    private var message: BusMessage?
    /// The opening signals of a stream, until it is known to have started.
    private var opening: [BusSignal]? = []
    private var ledger: StreamLedger = StreamLedger()

    init(_ message: BusMessage, method: BusMethod, outbox: BusOutbox) {
        (self.message, self.method, self.outbox) = (message, method, outbox)
    }

    var backlog: Int { outbox.backlog }

    /// Replies, and lets the stream's signals go, behind those that close the stream that it replaces.
    func open(replacing earlier: BusCall?, at time: Microseconds) {
        respond(with: .object([]))
        if let earlier, earlier.ledger.hasEvents {
            for (event, device) in earlier.ledger.close(at: time) { outbox.add(event, device: device) }
        }
        for signal in opening.take() ?? [] { outbox.add(signal) }
    }

    func reply(_ parameters: JSON) {
        respond(with: parameters)
        onEnd()
    }

    func send(_ parameters: JSON, weight: Int) { BusSignal(reply: parameters, weight: weight).map(add) }

    /// Only a watcher of alerts gets states. A method that waits for an answer has no way to give them.
    func show(_ parameters: JSON) {
        guard method.name == "WatchAlerts" else { return }
        let signal = BusSignal(.values(member: "TopAlert", [parameters["alert"]]), weight: 16)
        outbox.postponed = opening == nil && backlog >= Limit.backlog.value ? signal : nil
        if outbox.postponed == nil { add(signal) }
    }

    func receive(_ event: Event, device: DeviceInfo?) {
        ledger.note(event, device: device)
        if opening == nil { outbox.add(event, device: device) } else { add(BusSignal(.event(event, device))) }
    }

    /// The outbox sends in shares of its own, so that making signals never holds up the keys.
    func flush() {}

    func end(_ error: KeybusError?) {
        if let error, let call = message.take() {
            outbox.refuse(call, error)
        } else if let error {
            let values = [method.name, BusOutbox.name(of: error), error.description].map(\.json)
            add(BusSignal(.values(member: "Refused", values)))
        }
        onEnd()
    }

    private func add(_ signal: BusSignal) {
        if opening == nil { outbox.add(signal) } else { opening?.append(signal) }
    }

    private func respond(with parameters: JSON) {
        guard let call = message.take(), call.expectsReply, let reply = call.makeReply() else { return }
        reply.append(method.results(parameters), as: method.outputs)
        outbox.send(reply: reply)
    }
}

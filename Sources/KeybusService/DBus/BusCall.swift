import KeybusAPI
import KeybusCore

/// One call of a peer. It turns the method's replies into a method return and signals.
final class BusCall: Caller {
    let form: BusForm
    var stream: OpenStream?
    var onEnd: () -> Void = {}

    private let outbox: BusOutbox
    private var call: (any StreamCall)?
    /// Nil once it has been replied to.
    private var message: BusMessage?
    /// The first signals of a stream, until it is known to have started.
    private var opening: [BusSignal]? = []
    private var isOfEvents: Bool = false

    init(_ message: BusMessage, form: BusForm, outbox: BusOutbox) {
        self.message = message
        self.form = form
        self.outbox = outbox
    }

    var backlog: Int { outbox.backlog }

    /// Replies, and lets the stream's signals go. They follow those that close the stream that this one replaces.
    func open(replacing earlier: BusCall?) {
        respond(with: JSON([:]))
        // A pause that replaces a pause has no lapse to tell of.
        if case .hold = call?.shapes.first?.content {} else { earlier?.stream?.close(.replaced) }
        for signal in opening ?? [] { outbox.add(signal) }
        opening = nil
    }

    func begin(_ call: any StreamCall) {
        self.call = call
        if case .events = call.shapes.first?.content { isOfEvents = true }
    }

    func reply(_ parameters: JSON) {
        respond(with: parameters)
        onEnd()
    }

    func receive(_ reply: Reply) {
        if call?.isLast(reply.item) == true { return self.reply(call?.spell(reply) ?? JSON([:])) }
        // A method that waits for an answer has no way to tell of anything sooner.
        guard form.stopper != nil else { return }
        if isOfEvents, let (event, device) = reply.item.event { return add(outbox.signal(for: event, device: device)) }
        if let signal = BusSignal(reply, of: form.name) { add(signal) }
    }

    /// The outbox sends in turns of its own, so that making signals never holds up the keys.
    func flush() {}

    func end(_ error: KeybusError?) {
        if let error, let call = message {
            message = nil
            outbox.refuse(call, error)
        } else if let error {
            let values = [form.name, BusOutbox.name(of: error), error.description].map(\.json)
            add(BusSignal(.values(member: "Refused", values)))
        }
        onEnd()
    }

    private func add(_ signal: BusSignal) {
        if opening == nil { outbox.add(signal) } else { opening?.append(signal) }
    }

    private func respond(with parameters: JSON) {
        defer { message = nil }
        guard let call = message, call.expectsReply, let reply = call.makeReply() else { return }
        reply.append(form.results(parameters), as: form.outputs)
        outbox.send(reply: reply)
    }
}

import KeybusCore

/// A method of the service, with the arguments of one call. Each has a file of its own in `Methods/`.
///
/// The Varlink description, the checks of parameters, the D-Bus adapter and the bridge all follow from that file.
package protocol Method {
    /// The arguments as the wire gives them, before they are checked against each other.
    associatedtype Options

    static var interface: Interface { get }
    /// Its name within the interface.
    static var name: String { get }
    /// Its comment in the Varlink description.
    static var summary: String { get }
    static var parameters: [Parameter<Options>] { get }
    /// The fields of its replies.
    static var replies: [Field] { get }
    /// The D-Bus methods that run it.
    static var busForms: [BusForm] { get }
    /// The options of a call that gives no parameter.
    static var defaults: Options { get }
    /// True where a Varlink call must ask for more than one reply.
    static var needsMore: Bool { get }

    init(_ options: Options) throws(Refusal)
    var options: Options { get }

    /// Runs the call for a client of a bus or of the bridge. Nil if it is over by the time that this returns.
    func serve(on backend: any Backend, for caller: any Caller) throws(KeybusError) -> OpenStream?
}

/// One call on a bus or through the bridge, and the way back to its client.
package protocol Caller: Reader {
    /// Comes before the first item, and says how to spell the items.
    func begin(_ call: any StreamCall)
    /// The only reply.
    func reply(_ parameters: JSON)
}

extension Method {
    package static var fullName: String { interface.rawValue + "." + name }
    package static var inputs: [Field] { parameters.map(\.field) }

    package init(parameters json: JSON) throws(Refusal) {
        try self.init(Self.parameters.read(json, into: Self.defaults))
    }

    /// Checks the parameters, and runs the call. Nil if it is over by the time that this returns.
    package static func serve(_ parameters: JSON, on backend: any Backend, for caller: any Caller) throws(KeybusError)
        -> OpenStream?
    {
        let call = try explaining { () throws(Refusal) in try Self(parameters: parameters) }
        return try call.serve(on: backend, for: caller)
    }

    package var arguments: JSON { Self.parameters.write(options, leavingOut: Self.defaults) }
}

/// A method with one answer, which the host gives at once.
package protocol Query: Method {
    associatedtype Answer: JSONValue

    /// The field of the reply that holds the answer. Nil where the reply is the answer.
    static var answerField: String? { get }

    func answer(on host: any Host) throws(KeybusError) -> Answer
}

extension Query {
    package static var needsMore: Bool { false }

    package static func answer(in reply: JSON) -> Answer? {
        (answerField.map { reply[$0] ?? .null } ?? reply).decoded()
    }

    package func serve(on backend: any Backend, for caller: any Caller) throws(KeybusError) -> OpenStream? {
        let field = Self.answerField
        let ticket = try backend.ask(self) { result in
            switch result {
            case .success(let answer): caller.reply(field.map { .object([.init($0, answer.json)]) } ?? answer.json)
            case .failure(let error): caller.end(error)
            }
        }
        return ticket.map(OpenStream.init(awaiting:))
    }
}

/// A method whose replies come as things happen.
package protocol StreamCall: Method {
    /// Whether a recording in a service starts to play for this call.
    static var listensForKeys: Bool { get }
    /// Whether `spell` leaves keys and chords as `Reply.json` has them, so that they may be written without it.
    static var spellsKeysPlainly: Bool { get }

    /// One for each watch.
    var shapes: [StreamShape] { get }

    /// - Parameter outlets: One for each shape.
    func start(on host: any Host, feeding outlets: [Outlet]) throws(KeybusError) -> Ticket
    /// The parameters of the Varlink reply. Nil for an item that has none.
    func spell(_ reply: Reply) -> JSON?
    /// True for the item that ends the call. Only a method that doesn't need `more` has one.
    func isLast(_ item: Item) -> Bool
    /// The call to send to the service: at first, or again once the service is back from a restart.
    func onTheWire(isAgain: Bool) -> Self
    /// The same call, with each of its watches of lines going on behind a cursor.
    /// - Parameter cursors: One for each shape. Nil where the stream has had none yet.
    func goingOn(after cursors: [Cursor?]) -> Self
}

extension StreamCall {
    package static var needsMore: Bool { true }
    package static var listensForKeys: Bool { true }
    package static var spellsKeysPlainly: Bool { true }

    package func spell(_ reply: Reply) -> JSON? { reply.json }
    package func isLast(_ item: Item) -> Bool { false }
    package func onTheWire(isAgain: Bool) -> Self { self }
    package func goingOn(after cursors: [Cursor?]) -> Self { self }

    package func serve(on backend: any Backend, for caller: any Caller) throws(KeybusError) -> OpenStream? {
        caller.begin(self)
        let stream = try backend.open(self, for: caller)
        if Self.listensForKeys { backend.resume() }
        return stream
    }
}

/// A method that takes no parameters.
package protocol PlainMethod: Method where Options == Void {
    init()
}

extension PlainMethod {
    package static var parameters: [Parameter<Void>] { [] }
    package static var defaults: Void { () }
    package var options: Void { () }

    package init(_ options: Void) { self.init() }
}

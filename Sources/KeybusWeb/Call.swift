import KeybusAPI
import KeybusCore

/// One of a page's calls. Its method, parameters, replies and errors are Varlink's.
final class Call: Caller {
    private let id: Int64
    private weak var page: Page?
    private var call: (any StreamCall)?
    private weak var stream: OpenStream?

    init(id: Int64, page: Page) {
        self.id = id
        self.page = page
    }

    var backlog: Int { page?.backlog ?? 0 }

    /// Nil if the call is over already.
    func start(_ name: String, _ parameters: JSON, on backend: any Backend) -> OpenStream? {
        do throws(KeybusError) {
            let started = try serve(name, parameters, on: backend)
            stream = started
            return started
        } catch {
            end(error)
            return nil
        }
    }

    private func serve(_ name: String, _ parameters: JSON, on backend: any Backend) throws(KeybusError) -> OpenStream? {
        if let method = Interface.service.methods.first(where: { $0.name == name }) {
            return try method.serve(parameters, on: backend, for: self)
        }
        guard name == "WatchInputs" else { throw Refusal.invalidParameter("method").error }
        // Two streams would reach the page in any order. This is all that a page gets of io.keybus.Tools.
        let both = try explaining { () throws(Refusal) in
            try WatchBindings([
                .chords(WatchChords(parameters: parameters.required("chords"))),
                .lines(WatchLines(parameters: parameters.required("lines"))),
            ])
        }
        return try both.serve(on: backend, for: self)
    }

    func begin(_ call: any StreamCall) { self.call = call }

    func reply(_ parameters: JSON) {
        page?.send(JSON(["id": id, "continues": false, "parameters": parameters]))
        page?.stop(id)
    }

    func receive(_ reply: Reply) {
        if case .obstacle(let obstacle) = reply.item {
            let denial = Denial(group: Group.typing, keys: [], grant: nil, message: obstacle.message)
            return obstacle.code == .refused ? end(Refusal.notPermitted(denial).error) : ()
        }
        guard let call, var parameters = call.spell(reply) else { return }
        guard !call.isLast(reply.item) else { return self.reply(parameters) }
        switch call.shapes.first?.content {
        // The page must give these itself if this is the last that it hears from the bridge.
        case .chords:
            parameters = parameters.adding(["owed": stream?.owed.compactMap { Reply($0).json["fired"] } ?? []])
        // Varlink says that a pause has lapsed by closing the connection, which a page doesn't have.
        case .hold: parameters = JSON(["paused": reply.item.isInForce])
        default: break
        }
        page?.send(JSON(["id": id, "continues": true, "parameters": parameters]))
    }

    func receive(key event: Event) {
        page?.send { output in
            output.append("{\"id\":\(id),\"continues\":true,\"parameters\":{\"event\":")
            event.writeJSON(device: nil, to: output)
            output.append("}}")
        }
    }

    func flush() {}

    func end(_ error: KeybusError?) {
        // A stream that fails for no reason of its own is made again. A query that has failed keeps the service's word.
        let isFailedQuery = call == nil && error?.code == .system
        let refusal = error.flatMap { $0.refusal != nil || isFailedQuery ? VarlinkError($0) : nil }
        page?.send(
            JSON([
                "id": id, "error": refusal?.name ?? "io.keybus.Web.Unavailable", "parameters": refusal?.parameters,
                "message": error?.description,
            ]))
        page?.stop(id)
    }
}

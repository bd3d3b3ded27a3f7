import KeybusClient
import KeybusCore
import KeybusWire

/// One of a page's calls. Its method, parameters, replies and errors are Varlink's.
final class Call: EventSink {
    private let id: Int64
    private weak var page: Page?

    init(id: Int64, page: Page) { (self.id, self.page) = (id, page) }

    var backlog: Int { page?.backlog ?? 0 }

    /// Gives the ticket of whatever goes on after it has returned.
    func start(_ method: String, _ parameters: JSON, on backend: RemoteBackend) -> Ticket? {
        do { return try run(method, parameters, on: backend) } catch {
            end(error as? KeybusError ?? (error as? Refusal)?.error)
            return nil
        }
    }

    func receive(_ event: Event, device: DeviceInfo?) {
        page?.send { output in
            output.append("{\"id\":\(id),\"continues\":true,\"parameters\":{\"event\":")
            event.writeJSON(device: device, to: output)
            output.append("}}")
        }
    }

    func flush() {}

    func end(_ error: KeybusError?) {
        let refusal = error?.refusal ?? (error?.code == .notPermitted ? .notPermitted(group: Group.members) : nil)
        let varlink = refusal.map(VarlinkError.init)
        page?.send(
            JSON([
                "id": id, "error": varlink?.name ?? "io.keybus.Web.Unavailable", "parameters": varlink?.parameters,
                "message": error?.description,
            ]))
        page?.stop(id)
    }

    private func run(_ method: String, _ parameters: JSON, on backend: RemoteBackend) throws -> Ticket? {
        guard parameters.members != nil else { throw Refusal.invalidParameter("parameters") }
        switch method {
        case "Subscribe": return try backend.subscribe(EventFilter(parameters: parameters), sink: self)
        case "WatchChords":
            let request = try ChordRequest(parameters: parameters)
            var ledger = ChordLedger(request)
            return try backend.watchChords(request, for: self) { [self] fired in
                if let fired { ledger.note(fired) }
                // What the page must make up for itself if this is the last that it hears.
                var copy = ledger
                send(JSON(["fired": fired, "owed": copy.close()]))
            }
        case "WatchLines":
            return try backend.watchLines(LineRequest(parameters: parameters), for: self) { [self] in
                send($0?.json ?? .object([]))
            }
        case "PresentAlert":
            return try backend.present(AlertRequest(parameters: parameters)) { [self] result in
                switch result {
                case .success(let update): send(update.json, isLast: update.answer != nil)
                case .failure(let error): end(error)
                }
            }
        case "WatchAlerts":
            // This watch tells nobody that it was refused, where a plain call does.
            _ = try backend.status()
            return try backend.watchAlerts { [self] alert in
                // To the service all pages are one owner, but a prompt's text is for the page that asked.
                var alert = alert
                alert?.text = nil
                send(JSON(["alert": alert]))
            }
        case "Pause":
            return try backend.pause { [self] result in
                switch result {
                case .success(let isInForce): send(JSON(["paused": isInForce]))
                case .failure(let error): end(error)
                }
            }
        case "DismissAlert":
            try parameters.allow(only: ["id", "index", "button"])
            try backend.dismiss(parameters.required("id"), with: AlertChoice(parameters: parameters))
            send(.object([]), isLast: true)
        case "ListDevices":
            try parameters.allow(only: ["controls"])
            let devices = try backend.devices(matching: [], controls: parameters.optional("controls") ?? false)
            send(JSON(["devices": devices]), isLast: true)
        case "GetStatus": send(try backend.status().json, isLast: true)
        default: throw Refusal.invalidParameter("method")
        }
        return nil
    }

    private func send(_ parameters: JSON, isLast: Bool = false) {
        page?.send(JSON(["id": id, "continues": !isLast, "parameters": parameters]))
        if isLast { page?.stop(id) }
    }
}

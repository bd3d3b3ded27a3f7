import KeybusCore

extension Reply {
    /// The parameters of a Varlink reply, as most methods spell them.
    package var json: JSON {
        let body: JSON =
            switch item {
            case .ready: JSON([:])
            case .notice(let event, let device): JSON(["event": event.fields(device: device)])
            case .key(let event): JSON(["event": event.fields(device: nil)])
            case .fired(let fired): JSON(["fired": fired])
            case .line(let line): JSON(["line": line])
            case .dropped(let drop): JSON(["dropped": drop])
            case .alert(let alert): JSON(["alert": alert])
            case .answer(let answer, let alert): JSON(["alert": alert, "answer": answer])
            case .obstacle(let obstacle): JSON(["obstacle": obstacle])
            }
        return body.adding(["watch": watch, "cursor": cursor])
    }
}

extension Item {
    /// Reads the parameters of a Varlink reply. Nil for an item that this version doesn't know, which is to be skipped.
    /// - Parameter now: The time to give a `ready` that has none of its own.
    package static func read(_ json: JSON, as content: StreamShape.Content, at now: Microseconds) throws(Refusal)
        -> Item?
    {
        if let fields = json["event"] {
            guard case (var event, let device)? = try Event.decode(fields) else { return nil }
            if json["typing"] == .bool(true) { event.keyClass = .typing }
            return Item(event, device: device)
        }
        if let obstacle: Obstacle = try json.optional("obstacle") { return .obstacle(obstacle) }
        switch content {
        case .events, .hold: break
        case .chords(let request): if let fired = json["fired"] { return .fired(try Fired(json: fired, of: request)) }
        case .lines:
            if let line: ScannedLine = try json.optional("line") { return .line(line) }
            if let drop: LineDrop = try json.optional("dropped") { return .dropped(drop) }
        case .topAlert: return .alert(try json.optional("alert"))
        case .question:
            let alert: AlertState = try json.required("alert")
            guard let answer: AlertAnswer = try json.optional("answer") else { return .alert(alert) }
            return .answer(answer, to: alert)
        }
        return .ready(at: now)
    }
}

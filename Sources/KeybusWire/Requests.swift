import KeybusCore

// The parameters of the methods. Unlike replies, they are read strictly.

extension EventFilter {
    package init(parameters: JSON) throws(Refusal) {
        try parameters.allow(only: ["keys", "kinds", "devices"])
        self.init(devices: try parameters.optional("devices") ?? [])
        let keys: [String] = try parameters.optional("keys") ?? []
        try Limit.keys.check(keys.count)
        for key in keys {
            do { try add(key: key, advises: false) } catch { throw .invalidParameter("keys") }
        }
        for name in try parameters.optional("kinds") ?? [String]() {
            guard let kind = EventKind(name: name) else { throw .invalidParameter("kinds") }
            if !kinds.contains(kind) { kinds.append(kind) }
        }
    }

    package var parameters: JSON {
        JSON([
            "keys": keyTexts.isEmpty ? nil : keyTexts, "kinds": kinds.isEmpty ? nil : kinds.map(\.name.description),
            "devices": devices.isEmpty ? nil : devices,
        ])
    }
}

extension AlertRequest {
    package init(parameters: JSON) throws(Refusal) {
        try parameters.allow(only: ["title", "message", "buttons", "cancel", "focus", "arm", "timeout", "devices"])
        try self.init(
            title: parameters.required("title"), message: parameters.optional("message"),
            buttons: parameters.optional("buttons") ?? [], cancel: parameters.optional("cancel"),
            focus: parameters.optional("focus"), arm: parameters.optional("arm"),
            timeout: parameters.optional("timeout"),
            devices: parameters.optional("devices") ?? [])
    }

    package var parameters: JSON {
        JSON([
            "title": title, "message": message, "buttons": buttons, "cancel": cancel, "focus": focus,
            "arm": arm.seconds,
            "timeout": timeout?.seconds, "devices": devices,
        ])
    }
}

extension ChordRequest {
    package init(parameters: JSON) throws(Refusal) {
        try parameters.allow(only: ["chords", "devices"])
        let (texts, devices): ([String], [String]?) = try (parameters.required("chords"), parameters.optional("devices"))
        guard !texts.isEmpty else { throw .invalidParameter("chords") }
        do { try self.init(texts, devices: devices ?? [], advises: false) } catch {
            throw error.refusal ?? .invalidParameter("chords")
        }
    }

    package var parameters: JSON { JSON(["chords": texts, "devices": devices]) }
}

extension LineRequest {
    package init(parameters: JSON) throws(Refusal) {
        try parameters.allow(only: ["devices", "gap", "end", "map", "prefix"])
        let (devices, end): ([String]?, [String]?) = try (parameters.optional("devices"), parameters.optional("end"))
        let (map, prefix): ([(String, String)], String?) = try (parameters.pairs("map"), parameters.optional("prefix"))
        let gap = try parameters.span("gap")
        do { try self.init(devices: devices ?? [], gap: gap, end: end ?? [], map: map, prefix: prefix ?? "", advises: false) } catch {
            throw error.refusal ?? .invalidParameter("parameters")
        }
    }

    package var parameters: JSON {
        JSON([
            "devices": devices, "gap": gap?.seconds, "end": ends.map { $0.isEmpty ? ["none"] : $0.map(\.description) },
            "map": JSON.object(map.map { .init($0.chord.description, $0.text.json) }), "prefix": prefix,
        ])
    }
}

extension JSON {
    /// A field that is a map, in its own order.
    func pairs<Value: JSONValue>(_ name: String) throws(Refusal) -> [(String, Value)] {
        guard let members = (self[name] ?? .object([])).members else { throw .invalidParameter(name) }
        let pairs = members.compactMap { member in Value(json: member.value).map { (member.name, $0) } }
        guard pairs.count == members.count else { throw .invalidParameter(name) }
        return pairs
    }

    /// A field that gives seconds.
    fileprivate func span(_ name: String) throws(Refusal) -> Microseconds? {
        guard let seconds: Double = try optional(name) else { return nil }
        guard let span = Microseconds(seconds: seconds) else { throw .invalidParameter(name) }
        return span
    }
}

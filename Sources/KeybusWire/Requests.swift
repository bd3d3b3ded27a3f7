import KeybusCore

// The parameters of the methods. Unlike replies, they are read strictly.

extension EventFilter {
    package init(parameters: JSON) throws(Refusal) {
        try parameters.allow(only: ["keys", "kinds", "devices", "controls"])
        self.init(devices: try parameters.optional("devices") ?? [])
        wantsAllControls = try parameters.optional("controls") ?? false
        let keys: [String] = try parameters.optional("keys") ?? []
        try Limit.keys.check(keys.count)
        for key in keys {
            do { try add(key: key, advises: false) } catch {
                throw .invalidParameter("keys", advice: error.description)
            }
        }
        for name in try parameters.optional("kinds") ?? [String]() {
            guard let kind = EventKind(name: name) else { throw .invalidParameter("kinds") }
            if !kinds.contains(kind) { kinds.append(kind) }
        }
    }

    package var parameters: JSON {
        JSON([
            "keys": keyTexts.isEmpty ? nil : keyTexts, "kinds": kinds.isEmpty ? nil : kinds.map(\.name.description),
            "devices": devices.isEmpty ? nil : devices, "controls": wantsAllControls ? true : nil,
        ])
    }
}

extension AlertRequest {
    package init(parameters: JSON) throws(Refusal) {
        try parameters.allow(only: [
            "title", "message", "buttons", "cancel", "focus", "arm", "timeout", "devices", "keys", "grab", "field",
            "max",
        ])
        let name: String? = try parameters.optional("field")
        let field = name.flatMap(Field.init)
        guard (field == nil) == (name == nil) else { throw .invalidParameter("field", advice: "Give text or secret.") }
        try self.init(
            title: parameters.required("title"), message: parameters.optional("message"),
            buttons: parameters.optional("buttons") ?? [], cancel: parameters.optional("cancel"),
            focus: parameters.optional("focus"), arm: parameters.optional("arm"),
            timeout: parameters.optional("timeout"),
            devices: parameters.optional("devices") ?? [], keys: parameters.keys("keys"),
            grabs: parameters.optional("grab") ?? false,
            field: field, maxLength: parameters.optional("max"))
    }

    package var parameters: JSON {
        JSON([
            "title": title, "message": message, "buttons": buttons, "cancel": cancel, "focus": focus,
            "arm": arm.seconds,
            "timeout": timeout?.seconds, "devices": devices, "keys": JSON(keys: keys), "grab": grabs ? true : nil,
            "field": field?.rawValue,
            "max": field == nil ? nil : maxLength,
        ])
    }
}

extension ChordRequest {
    package init(parameters: JSON) throws(Refusal) {
        try parameters.allow(only: ["chords", "devices", "debounce"])
        let debounce = try parameters.span("debounce")
        let (texts, devices): ([String], [String]?) = try (
            parameters.required("chords"), parameters.optional("devices")
        )
        guard !texts.isEmpty else { throw .invalidParameter("chords") }
        do { try self.init(texts, devices: devices ?? [], debounce: debounce, advises: false) } catch {
            throw error.refusal ?? .invalidParameter("chords", advice: error.description)
        }
    }

    package var parameters: JSON { JSON(["chords": texts, "devices": devices, "debounce": debounce?.seconds]) }
}

extension LineRequest {
    package init(parameters: JSON) throws(Refusal) {
        try parameters.allow(only: ["devices", "gap", "end", "map", "prefix"])
        let (devices, end): ([String]?, [String]?) = try (parameters.optional("devices"), parameters.optional("end"))
        let (map, prefix): ([(String, String)], String?) = try (parameters.pairs("map"), parameters.optional("prefix"))
        let gap = try parameters.span("gap")
        do {
            try self.init(
                devices: devices ?? [], gap: gap, end: end ?? [], map: map, prefix: prefix ?? "", advises: false)
        } catch {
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
    /// Nil for no keys.
    init?(keys: [KeyCode: Int]) {
        guard !keys.isEmpty else { return nil }
        self = .object(
            keys.sorted { ($0.value, $0.key.rawValue) < ($1.value, $1.key.rawValue) }.map {
                Member($0.key.shortName, $0.value.json)
            })
    }

    /// A field that gives keys, each with a button's index.
    func keys(_ name: String) throws(Refusal) -> [KeyCode: Int] {
        var keys: [KeyCode: Int] = [:]
        for (text, index): (String, Int) in try pairs(name) {
            guard let key = KeyCode(name: text), keys.updateValue(index, forKey: key) ?? index == index else {
                throw .invalidParameter(name, advice: "'\(text.visible)' is no key's name, or is given twice.")
            }
        }
        return keys
    }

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

extension AlertChoice {
    package init(parameters: JSON) throws(Refusal) {
        let (index, label): (Int?, String?) = try (parameters.optional("index"), parameters.optional("button"))
        guard index == nil || label == nil else { throw .invalidParameter("button") }
        self = label.map(AlertChoice.label) ?? .index(index ?? -1)
    }

    package func parameters(id: Int64) -> JSON {
        switch self {
        case .index(let index): JSON(["id": id, "index": index])
        case .label(let label): JSON(["id": id, "button": label])
        }
    }
}

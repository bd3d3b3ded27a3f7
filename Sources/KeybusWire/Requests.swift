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
        try parameters.allow(only: ["devices", "gap"])
        try self.init(devices: parameters.optional("devices") ?? [], gap: parameters.span("gap"))
    }

    package var parameters: JSON { JSON(["devices": devices, "gap": gap?.seconds]) }
}

extension JSON {
    /// A field that gives seconds.
    fileprivate func span(_ name: String) throws(Refusal) -> Microseconds? {
        guard let seconds: Double = try optional(name) else { return nil }
        guard let span = Microseconds(seconds: seconds) else { throw .invalidParameter(name) }
        return span
    }
}

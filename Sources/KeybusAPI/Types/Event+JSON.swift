import KeybusCore

extension Event {
    /// More than the longest key event: every field at its widest, with its text all escapes.
    private static var longestJSON: Int { 768 }

    /// Appends the event as a JSON object. For all but `attached` and `detached` this allocates nothing.
    package func writeJSON(device info: DeviceInfo?, to buffer: ByteBuffer) {
        let start = buffer.room(for: Self.longestJSON)
        var pen = JSONPen(position: start)
        // Each case copies a text of a known size, which compiles to a move or two and not to a call of memcpy.
        switch kind {
        case .down: pen.put("{\"kind\":\"down")
        case .up: pen.put("{\"kind\":\"up")
        default:
            pen.put("{\"kind\":\"")
            pen.put(kind.name)
        }
        pen.put("\",\"time\":")
        pen.put(number: UInt64(clamping: time))
        if device != 0 {
            pen.put(",\"device\":")
            pen.put(number: UInt64(device))
        }
        if kind.isKey { putKeyFields(&pen) } else if kind.hasValue { putValueFields(&pen) }
        // A pattern compiles to one comparison here, where `==` would go through the Equatable protocol.
        if case .scan = kind {
            pen.put(",\"scan\":")
            pen.put(number: UInt64(scan))
        }
        if count != 0 {
            pen.put(",\"count\":")
            pen.put(number: UInt64(count))
        }
        if case nil = info { pen.put(0x7D) }
        buffer.commit(pen.position - start)
        if let info { Self.finishJSON(with: info, in: buffer) }
    }

    private static func finishJSON(with info: DeviceInfo, in buffer: ByteBuffer) {
        buffer.append(",\"info\":")
        info.json.write(to: buffer)
        buffer.append(0x7D)
    }

    private func putKeyFields(_ pen: inout JSONPen) {
        KeyFields.put(key, at: &pen)
        pen.put(number: UInt64(flags.rawValue))
        pen.put(",\"modifiers\":[")
        if flags.rawValue != 0 {
            let first = pen.position
            for (flag, name) in Modifiers.named where flags.contains(flag) {
                pen.put(pen.position == first ? "\"" : ",\"")
                pen.put(name)
                pen.put(0x22)
            }
        }
        pen.put(0x5D)
        if !text.isEmpty {
            pen.put(",\"text\":")
            pen.putString(count: text.count) { text[$0] }
        }
        if scan != 0 {
            pen.put(",\"scan\":")
            pen.put(number: UInt64(scan))
        }
        if isSynthetic { pen.put(",\"synthetic\":true") }
    }

    private func putValueFields(_ pen: inout JSONPen) {
        KeyFields.putNameAndCode(key, at: &pen)
        pen.put(value < 0 ? ",\"value\":-" : ",\"value\":")
        pen.put(number: UInt64(value.magnitude))
        if isInitial { pen.put(",\"initial\":true") }
    }

    /// The same fields as a value, for whoever is not writing JSON text.
    package func fields(device info: DeviceInfo?) -> JSON {
        let (isKey, hasKey) = (kind.isKey, kind.isKey || kind.hasValue)
        return JSON([
            "kind": kind.name.description, "time": time, "device": device == 0 ? nil : device,
            "key": hasKey ? key.description : nil, "code": hasKey ? key.eventCode : nil,
            "usage": isKey ? key.usage : nil,
            "flags": isKey ? flags.rawValue : nil, "modifiers": isKey ? flags.names : nil,
            "text": text.isEmpty ? nil : text.description, "scan": scan == 0 && kind != .scan ? nil : scan,
            "synthetic": isSynthetic ? true : nil, "value": kind.hasValue ? value : nil,
            "initial": isInitial ? true : nil, "count": count == 0 ? nil : count, "info": info,
        ])
    }

    /// Nil for a kind that this version doesn't know, which is to be skipped.
    package static func decode(_ json: JSON) throws(Refusal) -> (event: Event, device: DeviceInfo?)? {
        guard let kind = EventKind(name: try json.required("kind")) else { return nil }
        var event = Event(
            kind, time: try json.required("time"), device: try json.optional("device") ?? 0,
            key: KeyCode(rawValue: try json.optional("code") ?? 0),
            flags: Modifiers(rawValue: try json.optional("flags") ?? 0),
            count: try json.optional("count") ?? 0)
        guard (0...Microseconds.latest).contains(event.time) else { throw .invalidParameter("time") }
        if kind.hasValue {
            guard let key = KeyCode(type: kind == .switch ? 5 : 2, code: event.key.rawValue) else { return nil }
            event.key = key
            event.value = try json.required("value")
            event.isInitial = try json.optional("initial") ?? false
        }
        event.scan = try json.optional("scan") ?? 0
        event.isSynthetic = try json.optional("synthetic") ?? false
        event.text = KeyText(try json.optional("text") ?? "")
        return (event, try json.optional("info"))
    }
}

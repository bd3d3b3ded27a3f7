import KeybusCore

// A reply may have fields that this version doesn't know, so replies are read leniently.

extension Declaration {
    static var ofEvents: [Declaration] {
        [
            Declaration(
                name: "Device",
                fields: [Field("id", "int")] + DeviceIdentity.fields + [
                    Field(
                        "dedicated", "bool", "True for a device that types into no window, and has modifiers of its own"
                    ),
                    Field(
                        "keyboard", "?bool",
                        "False for a device that lacks the keys of a full keyboard, such as a pedal"),
                    Field("group", "?string", "The group whose members may see what it types"),
                    Field("layout", "?string", "The layout that it has in place of the system's"),
                ]),
            Declaration(name: "Kind", cases: EventKind.allCases.map(\.name.description)),
            Declaration(
                name: "Event",
                fields: [
                    Field("kind", "Kind"),
                    Field("time", "int", "Microseconds on CLOCK_MONOTONIC, or on the recording's clock"),
                    Field("device", "?int"),
                    Field("key", "?string", "The evdev name, or the code in hex where it has none"),
                    Field("code", "?int"),
                    Field("usage", "?int", "The USB HID keyboard usage, or 0 where the key has none"),
                    Field("flags", "?int"), Field("modifiers", "?[]string"), Field("text", "?string"),
                    Field("scan", "?int", "The scan code that came with the key, or by itself"),
                    Field("synthetic", "?bool", "True on an up that stands in for a release that could not be had"),
                    Field("info", "?Device", "With attached and detached"),
                    Field("count", "?int", "With lost, how many events are missing, where that is known"),
                    Field("value", "?int", "With switch, 0 or 1. With turn, the steps"),
                    Field("initial", "?bool", "True on a switch event that gives the state and no change"),
                ]),
            Declaration(
                name: "Fired", summary: "A chord that has fired.",
                fields: [
                    Field("chord", "string", "The chord as it was written"), Field("time", "int"),
                    Field("device", "int"),
                    Field("synthetic", "?bool", "True on an :up that stands in for a release that could not be had"),
                    Field(
                        "initial", "?bool", "True where a switch's chord fires for how the switch stands at the start"),
                    Field("wildcard", "?bool", "True where it is * that fires. The chord then names what was pressed"),
                ]),
        ]
    }
}

extension DeviceIdentity {
    static var fields: [Field] {
        [
            Field("name", "string"), Field("path", "?string", "The event node. A recording has none"),
            Field("bus", "int"), Field("vendor", "int"), Field("product", "int"),
            Field("phys", "?string", "Where it is plugged in, which tells identical devices apart"),
            Field("uniq", "?string", "The serial number, where it has one"),
        ]
    }

    var members: KeyValuePairs<String, (any JSONValue)?> {
        ["name": name, "path": path, "bus": bus, "vendor": vendor, "product": product, "phys": phys, "uniq": uniq]
    }

    init(json: JSON) throws(Refusal) {
        self.init(name: try json.required("name"), path: try json.optional("path"))
        bus = try json.required("bus")
        vendor = try json.required("vendor")
        product = try json.required("product")
        phys = try json.optional("phys")
        uniq = try json.optional("uniq")
    }
}

extension DeviceInfo: JSONValue {
    package var json: JSON {
        JSON(["id": id]).adding(identity.members).adding([
            "dedicated": isDedicated, "keyboard": isFullKeyboard ? nil : false, "group": group?.name,
            "layout": setup.layout,
        ])
    }

    package convenience init?(json: JSON) {
        guard let identity = try? DeviceIdentity(json: json), let id: UInt32 = try? json.required("id") else {
            return nil
        }
        var setup = Setup(isDedicated: json["dedicated"] == .bool(true))
        // Only the service needs a group's id.
        setup.group = json["group"]?.decoded().map { Group(name: $0, id: .max) }
        setup.layout = json["layout"]?.decoded()
        self.init(id: id, identity: identity, setup: setup, isFullKeyboard: json["keyboard"] != .bool(false))
    }
}

extension Fired {
    package var json: JSON {
        JSON([
            "chord": chord, "time": time, "device": device, "synthetic": isSynthetic ? true : nil,
            "initial": isInitial ? true : nil, "wildcard": isOfWildcard ? true : nil,
        ])
    }

    /// Appends the same as `json`, and allocates nothing.
    func writeJSON(to buffer: ByteBuffer) {
        var chord = chord
        chord.withUTF8 { name in
            let start = buffer.room(for: 128 + name.count * JSONPen.escapedSize)
            var pen = JSONPen(position: start)
            pen.put("{\"chord\":")
            pen.putString(count: name.count) { name[$0] }
            pen.put(",\"time\":")
            pen.put(number: UInt64(clamping: time))
            pen.put(",\"device\":")
            pen.put(number: UInt64(device))
            if isSynthetic { pen.put(",\"synthetic\":true") }
            if isInitial { pen.put(",\"initial\":true") }
            if isOfWildcard { pen.put(",\"wildcard\":true") }
            pen.put(0x7D)
            buffer.commit(pen.position - start)
        }
    }

    init(json: JSON, of request: ChordRequest) throws(Refusal) {
        let chord: String = try json.required("chord")
        let isOfWildcard = json["wildcard"] == .bool(true)
        guard let index = request.index(of: isOfWildcard ? "*" : chord) else { throw .invalidParameter("chord") }
        try self.init(
            chord, index: index, time: json.required("time"), device: json.required("device"),
            isSynthetic: json.optional("synthetic") ?? false)
        isInitial = json["initial"] == .bool(true)
        self.isOfWildcard = isOfWildcard
    }
}

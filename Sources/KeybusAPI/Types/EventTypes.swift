import KeybusCore

extension Declaration {
    static var ofEvents: [Declaration] {
        [
            Device.table.declaration, Declaration(name: "Kind", cases: EventKind.allCases.map(\.name.description)),
            Event.table.declaration, Fired.table.declaration,
        ]
    }
}

extension Parameter {
    /// The fields that say which device something is about.
    static func identity(_ path: WritableKeyPath<Options, DeviceIdentity>) -> [Parameter] {
        let rows: [Parameter<DeviceIdentity>] = [
            .init("name", "string", \.name),
            .init("path", "?string", \.path, "The event node. A recording has none"),
            .init("bus", "int", \.bus),
            .init("vendor", "int", \.vendor),
            .init("product", "int", \.product),
            .init("phys", "?string", \.phys, "Where it is plugged in, which tells identical devices apart"),
            .init("uniq", "?string", \.uniq, "The serial number, where it has one"),
        ]
        return rows.map { $0.within(path) }
    }
}

extension Device: ReplyType {
    static let table: ReplyTable<Device> = ReplyTable("Device", blank: Device(id: 0, name: ""), rows)

    private static var rows: [Parameter<Device>] {
        let setup: [Parameter<Device>] = [
            Parameter(
                "dedicated", "bool", \.isDedicated,
                "True for a device that types into no window, and has modifiers of its own"),
            Parameter(
                "keyboard", "?bool", \.isFullKeyboard,
                "False for a device that lacks the keys of a full keyboard, such as a pedal"),
            Parameter("group", "?string", \.group, "The group whose members may see what it types"),
            Parameter("layout", "?string", \.layout, "The layout that it has in place of the system's"),
        ]
        return [Parameter("id", "int", \.id)] + Parameter.identity(\.identity) + setup
    }
}

extension DeviceInfo: JSONValue {
    package var json: JSON { Device(self).json }

    package convenience init?(json: JSON) {
        guard let device = Device(json: json) else { return nil }
        var setup = Setup(isDedicated: device.isDedicated)
        // Only the service needs a group's id.
        setup.group = device.group.map { Group(name: $0, id: .max) }
        setup.layout = device.layout
        self.init(id: device.id, identity: device.identity, setup: setup, isFullKeyboard: device.isFullKeyboard)
    }
}

extension Event {
    /// An event, with the description that travels beside `attached` and `detached`.
    package typealias Described = (event: Event, device: DeviceInfo?)

    static let table: ReplyTable<Described> = ReplyTable(
        "Event", blank: (Event(.ready, time: 0), nil),
        rows.map { $0.within(\.event) } + [Parameter("info", "?Device", \.device, "With attached and detached")])

    private static var rows: [Parameter<Event>] {
        [
            Parameter(
                "kind", "Kind", get: { $0.kind.name.description }, set: { $0.kind = EventKind(name: $1) ?? $0.kind }),
            Parameter("time", "int", \.time, "Microseconds on CLOCK_MONOTONIC, or on the recording's clock"),
            Parameter("device", "?int", \.device),
            Parameter(
                "key", "?string", "The evdev name, or the code in hex where it has none",
                get: { $0.hasKey ? $0.key.description : nil }),
            Parameter(
                "code", "?int", get: { $0.hasKey ? $0.key.eventCode : nil }, set: { $0.key = KeyCode(rawValue: $1) }),
            Parameter(
                "usage", "?int", "The USB HID keyboard usage, or 0 where the key has none",
                get: { $0.kind.isKey ? $0.key.usage : nil }),
            Parameter(
                "flags", "?int", get: { $0.kind.isKey ? $0.flags.rawValue : nil },
                set: { $0.flags = Modifiers(rawValue: $1) }),
            Parameter("modifiers", "?[]string", get: { $0.kind.isKey ? $0.flags.names : nil }),
            Parameter("text", "?string", get: { $0.text.description }, set: { $0.text = KeyText($1) }),
            Parameter(
                "scan", "?int", "The scan code that came with the key, or by itself",
                get: { $0.scan != 0 || $0.kind == .scan ? $0.scan : nil }, set: { $0.scan = $1 }),
            Parameter(
                "synthetic", "?bool", \.isSynthetic, "True on an up that stands in for a release that could not be had"),
            Parameter(
                "value", "?int", "With switch, 0 or 1. With turn, the steps",
                get: { $0.kind.hasValue ? $0.value : nil }, set: { $0.value = $1 }),
            Parameter("initial", "?bool", \.isInitial, "True on a switch event that gives the state and no change"),
            Parameter("count", "?int", \.count, "With lost, how many events are missing, where that is known"),
        ]
    }

    private var hasKey: Bool { kind.isKey || kind.hasValue }

    /// What `writeJSON` writes, as a value.
    package func fields(device info: DeviceInfo?) -> JSON { Self.table.write((self, info)) }

    /// Nil for a kind or a control that this version doesn't know, which is to be skipped.
    package static func decode(_ json: JSON) throws(Refusal) -> Described? {
        var (event, device) = try table.read(json)
        guard json["kind"] == .string(event.kind.name.description) else { return nil }
        guard (0...Microseconds.latest).contains(event.time) else { throw .invalidParameter("time") }
        if event.kind.hasValue {
            guard let key = KeyCode(type: event.kind == .switch ? 5 : 2, code: event.key.rawValue) else { return nil }
            event.key = key
        }
        return (event, device)
    }
}

extension Fired: ReplyType {
    static let table: ReplyTable<Fired> = ReplyTable(
        "Fired", summary: "A chord that has fired.", blank: Fired("", index: 0, time: 0, device: 0),
        [
            Parameter("chord", "string", \.chord, "The chord as it was written"),
            Parameter("time", "int", \.time),
            Parameter("device", "int", \.device),
            Parameter(
                "synthetic", "?bool", \.isSynthetic,
                "True on an :up that stands in for a release that could not be had"),
            Parameter(
                "initial", "?bool", \.isInitial,
                "True where a switch's chord fires for how the switch stands at the start"),
            Parameter(
                "wildcard", "?bool", \.isOfWildcard,
                "True where it is * that fires. The chord then names what was pressed"),
        ])

    /// Reads a reply, and finds the chord's place among those that were asked for.
    init(json: JSON, of request: ChordRequest) throws(Refusal) {
        self = try Self.table.read(json)
        guard let place = request.index(of: isOfWildcard ? "*" : chord) else { throw .invalidParameter("chord") }
        index = place
    }
}

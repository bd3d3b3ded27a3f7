import KeybusCore

package struct FindDevices: Query {
    package static var interface: Interface { .tools }
    package static var name: String { "FindDevices" }
    package static var summary: String {
        "Gives the devices that the patterns select, each a Device of io.keybus.Service."
    }
    package static var defaults: EventFilter { EventFilter() }
    package static var parameters: [Parameter<EventFilter>] { [.devices(\.devices), controls] }
    package static var replies: [Field] { [Field("devices", "[]object")] }
    package static var answerField: String? { "devices" }

    package static var busForms: [BusForm] {
        [BusForm(name: name, inputs: ["options": "a{sv}"], outputs: ["devices": "aa{sv}"]) { [$0["devices"]] }]
    }

    static var controls: Parameter<EventFilter> {
        Parameter(
            "controls", "?bool", \.wantsAllControls, "Also the devices with buttons, switches or dials and no key")
    }

    package private(set) var options: EventFilter

    package init(_ patterns: [String], controls: Bool) {
        options = EventFilter(devices: patterns)
        options.wantsAllControls = controls
    }

    package init(_ options: EventFilter) throws(Refusal) {
        try options.validate()
        self.options = options
    }

    package func answer(on host: any Host) -> [DeviceInfo] {
        host.findDevices(matching: options.devices, controls: options.wantsAllControls)
    }
}

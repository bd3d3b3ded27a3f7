import KeybusCore

package struct ListDevices: Query {
    package static var interface: Interface { .service }
    package static var name: String { "ListDevices" }
    package static var summary: String { "Gives the devices, oldest first." }
    package static var defaults: EventFilter { EventFilter() }
    package static var parameters: [Parameter<EventFilter>] { [FindDevices.controls] }
    package static var replies: [Field] { [Field("devices", "[]Device")] }
    package static var answerField: String? { "devices" }

    package static var busForms: [BusForm] {
        [BusForm(name: name, outputs: ["devices": "aa{sv}"]) { [$0["devices"]] }]
    }

    package let options: EventFilter

    package init(_ options: EventFilter) { self.options = options }

    package func answer(on host: any Host) -> [DeviceInfo] {
        host.findDevices(matching: [], controls: options.wantsAllControls)
    }
}

import KeybusCore

package struct ListSkippedNodes: Query {
    package static var interface: Interface { .tools }
    package static var name: String { "ListSkippedNodes" }
    package static var summary: String {
        "Gives the event nodes that are not read, or not read as they were set up to be."
    }
    package static var defaults: EventFilter { EventFilter() }
    package static var parameters: [Parameter<EventFilter>] { [.devices(\.devices)] }
    package static var replies: [Field] { [Field("nodes", "[]Node")] }
    package static var answerField: String? { "nodes" }
    package static var busForms: [BusForm] { [] }

    package let options: EventFilter

    package init(_ patterns: [String]) { options = EventFilter(devices: patterns) }

    package init(_ options: EventFilter) throws(Refusal) {
        try options.validate()
        self.options = options
    }

    package func answer(on host: any Host) -> [NodeReport] { host.findSkippedNodes(matching: options.devices) }
}

import KeybusCore

/// `systemctl reload keybus` calls this. Unlike a signal, it can wait for the result.
package struct Reload: Query, PlainMethod {
    package static var interface: Interface { .tools }
    package static var name: String { "Reload" }
    package static var summary: String {
        "Reads the grants, the filter and the layout again. It is for root and the service's own user."
    }
    package static var replies: [Field] {
        [Field("faults", "[]string", "One for each bad line of the grants and the filter")]
    }
    package static var answerField: String? { "faults" }
    package static var busForms: [BusForm] { [] }

    package init() {}

    package func answer(on host: any Host) throws(KeybusError) -> [String] { try host.reload().map(\.description) }
}

import KeybusCore

package struct GetStatus: Query, PlainMethod {
    package static var interface: Interface { .service }
    package static var name: String { "GetStatus" }
    package static var summary: String { "Says who is listening, and what is wrong." }
    package static var replies: [Field] { Status.table.declaration.fields }
    package static var answerField: String? { nil }
    package static var busForms: [BusForm] { [BusForm(name: name, outputs: ["status": "a{sv}"]) { [$0] }] }

    package init() {}

    package func answer(on host: any Host) -> Status { host.makeStatus() }
}

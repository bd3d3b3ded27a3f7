import KeybusCore

/// `keybus record` calls this, so that a recording can keep its layout.
package struct GetLayout: Query, PlainMethod {
    package static var interface: Interface { .tools }
    package static var name: String { "GetLayout" }
    package static var summary: String { "Gives the layout of the shared devices, with its variant and its options." }
    package static var replies: [Field] { [Field("layout", "string", "Such as 'layout=de variant=nodeadkeys'")] }
    package static var answerField: String? { "layout" }
    package static var busForms: [BusForm] { [] }

    package init() {}

    package func answer(on host: any Host) -> String { host.layout.text }
}

import KeybusCore
import KeybusWire

/// A D-Bus method, as a translation to and from one of the service's operations.
struct BusMethod: Sendable {
    typealias Arguments = KeyValuePairs<String, String>

    enum Action {
        case run(String)
        /// Runs an operation that goes on, and replies at once. It takes the place of the caller's earlier one.
        case start(String)
        /// Ends those that the caller has started.
        case stop([String])
    }

    let name: String
    let action: Action
    /// The members of an argument named `options` or `filter` are parameters. So is each other argument, by its name.
    var inputs: Arguments = [:]
    var outputs: Arguments = [:]
    /// Picks the outputs from the operation's reply.
    var results: @Sendable (JSON) -> [JSON?] = { _ in [] }

    static let all: [BusMethod] = [
        BusMethod(name: "Subscribe", action: .start("Subscribe"), inputs: ["filter": "a{sv}"]),
        BusMethod(name: "WatchChords", action: .start("WatchChords"), inputs: ["chords": "as", "options": "a{sv}"]),
        BusMethod(name: "WatchLines", action: .start("WatchLines"), inputs: ["options": "a{sv}"]),
        BusMethod(name: "WatchAlerts", action: .start("WatchAlerts")),
        BusMethod(name: "GetStatus", action: .run("GetStatus"), outputs: ["status": "a{sv}"]) { [$0] },
        BusMethod(
            name: "FindDevices", action: .run("FindDevices"), inputs: ["options": "a{sv}"],
            outputs: ["devices": "aa{sv}"]
        ) { [$0["devices"]] },
        BusMethod(name: "Pause", action: .start("Pause")),
        BusMethod(name: "Resume", action: .stop(["Pause"])),
        BusMethod(
            name: "Present", action: .run("PresentAlert"), inputs: ["title": "s", "options": "a{sv}"],
            outputs: ["answer": "a{sv}"]
        ) { [$0["answer"]] },
        BusMethod(name: "DismissAlert", action: .run("DismissAlert"), inputs: ["id": "x", "index": "i"]),
        BusMethod(name: "Unsubscribe", action: .stop(["Subscribe", "WatchChords", "WatchLines", "WatchAlerts"])),
        BusMethod(name: "ListDevices", action: .run("ListDevices"), outputs: ["devices": "aa{sv}"]) { [$0["devices"]] },
        BusMethod(
            name: "PresentAlert", action: .run("PresentAlert"),
            inputs: ["title": "s", "message": "s", "buttons": "as", "cancel": "i", "timeout": "d"],
            outputs: ["index": "i", "reason": "s"]
        ) { [$0["answer"]?["index"], $0["answer"]?["reason"]] },
    ]

    func parameters(of call: BusMessage) throws(Refusal) -> JSON {
        guard call.signature == inputs.map(\.value).joined() else { throw .invalidParameter("signature") }
        return .object(
            zip(inputs, try call.arguments()).flatMap { input, value in
                // D-Bus can leave no argument out, so a timeout of 0 means none.
                value.members ?? (input.key == "timeout" && value == .number(0) ? [] : [JSON.Member(input.key, value)])
            })
    }

    static var introspection: String {
        func tags(_ arguments: Arguments, _ rest: String) -> String {
            arguments.map { "      <arg name=\"\($0.key)\" type=\"\($0.value)\"\(rest)/>\n" }.joined()
        }
        let methods = all.map {
            "    <method name=\"\($0.name)\">\n" + tags($0.inputs, " direction=\"in\"")
                + tags($0.outputs, " direction=\"out\"") + "    </method>\n"
        }
        let signals = BusSignal.forms.map {
            "    <signal name=\"\($0.key)\">\n" + tags($0.value, "") + "    </signal>\n"
        }
        return """
            <node>
              <interface name="org.freedesktop.DBus.Peer">
                <method name="Ping"/>
                <method name="GetMachineId"><arg name="machine_uuid" type="s" direction="out"/></method>
              </interface>
              <interface name="org.freedesktop.DBus.Introspectable">
                <method name="Introspect"><arg name="xml_data" type="s" direction="out"/></method>
              </interface>
              <interface name="\(BusServer.name)">
            \((methods + signals).joined())  </interface>
            </node>

            """
    }
}

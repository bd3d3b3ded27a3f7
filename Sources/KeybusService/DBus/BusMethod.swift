import KeybusAPI
import KeybusCore

/// A method of the D-Bus interface. They all follow from the `busForms` of the service's methods.
struct BusMethod {
    let form: BusForm
    /// Nil for a method that stops streams.
    let method: (any Method.Type)?

    static var all: [BusMethod] {
        let starters = Interface.allMethods.flatMap { method in
            method.busForms.map { BusMethod(form: $0, method: method) }
        }
        let stoppers = Set(starters.compactMap(\.form.stopper)).sorted()
        return starters + stoppers.map { BusMethod(form: BusForm(name: $0), method: nil) }
    }

    func parameters(of call: BusMessage) throws(Refusal) -> JSON {
        let signature = form.inputs.map(\.value).joined()
        guard call.signature == signature else {
            throw .invalidParameter("signature", advice: "\(form.name) takes '\(signature)'.")
        }
        return .object(
            zip(form.inputs, try call.arguments()).flatMap { input, value in
                let isLeftOut = form.zeroMeansNone.contains(input.key) && value == .number(0)
                return value.members ?? (isLeftOut ? [] : [JSON.Member(input.key, value)])
            })
    }

    static var introspection: String {
        func tags(_ arguments: BusForm.Arguments, _ rest: String) -> String {
            arguments.map { "      <arg name=\"\($0.key)\" type=\"\($0.value)\"\(rest)/>\n" }.joined()
        }
        let methods = all.map(\.form).map {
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

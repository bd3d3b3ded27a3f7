import KeybusAPI
import KeybusCore

/// `org.varlink.service`, which every Varlink service offers.
enum StandardMethods {
    private static var name: String { "org.varlink.service" }

    private static let description: String = """
        # What every Varlink service offers.
        interface org.varlink.service

        method GetInfo() -> (vendor: string, product: string, version: string, url: string, interfaces: []string)

        method GetInterfaceDescription(interface: string) -> (description: string)

        error InterfaceNotFound (interface: string)

        error MethodNotFound (method: string)

        error MethodNotImplemented (method: string)

        error InvalidParameter (parameter: string)

        error ExpectedMore ()

        """

    /// Answers a call that is none of keybus's own methods.
    static func reply(to call: VarlinkCall) throws(VarlinkError) -> JSON {
        switch call.method {
        case name + ".GetInfo":
            do { try call.parameters.allow(only: []) } catch { throw VarlinkError(error.error) }
            return JSON([
                "vendor": "keybus", "product": "keybus", "version": keybusVersion, "url": "man:keybus(1)",
                "interfaces": [name] + Interface.allCases.map(\.rawValue),
            ])
        case name + ".GetInterfaceDescription":
            guard let interface: String = call.parameters["interface"]?.decoded() else {
                throw VarlinkError(Refusal.invalidParameter("interface").error)
            }
            return JSON(["description": try Interface(known: interface)?.description ?? description])
        case let method:
            _ = try Interface(known: String(method[..<(method.lastIndex(of: ".") ?? method.endIndex)]))
            let message = "There is no such method. 'GetInterfaceDescription' lists the methods."
            throw VarlinkError(standard: "MethodNotFound", JSON(["method": method, "message": message]))
        }
    }
}

extension Interface {
    /// Nil for the standard interface.
    fileprivate init?(known name: String) throws(VarlinkError) {
        guard name != "org.varlink.service" else { return nil }
        guard let interface = Interface(rawValue: name) else {
            let message = "There is no such interface. 'GetInfo' lists the interfaces."
            throw VarlinkError(standard: "InterfaceNotFound", JSON(["interface": name, "message": message]))
        }
        self = interface
    }
}

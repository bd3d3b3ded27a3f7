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
    /// - Parameter isTest: Whether the service has the interface of the test keyboard.
    static func reply(to call: VarlinkCall, isTest: Bool) throws(VarlinkError) -> JSON {
        let interfaces = [name] + Interface.allCases.map(\.rawValue) + (isTest ? [TestStep.interface] : [])
        func require(_ interface: String) throws(VarlinkError) {
            guard !interfaces.contains(interface) else { return }
            let message =
                interface == TestStep.interface
                ? "This service takes no steps of a test. Use the socket of 'keybus serve --test'."
                : "There is no such interface. 'GetInfo' lists the interfaces."
            throw VarlinkError(standard: "InterfaceNotFound", JSON(["interface": interface, "message": message]))
        }
        switch call.method {
        case name + ".GetInfo":
            do { try call.parameters.allow(only: []) } catch { throw VarlinkError(error.error) }
            return JSON([
                "vendor": "keybus", "product": "keybus", "version": keybusVersion, "url": "man:keybus(1)",
                "interfaces": interfaces,
            ])
        case name + ".GetInterfaceDescription":
            guard let interface: String = call.parameters["interface"]?.decoded() else {
                throw VarlinkError(Refusal.invalidParameter("interface").error)
            }
            try require(interface)
            let text =
                interface == TestStep.interface ? TestStep.description : Interface(rawValue: interface)?.description
            return JSON(["description": text ?? description])
        case let method:
            try require(String(method[..<(method.lastIndex(of: ".") ?? method.endIndex)]))
            let message = "There is no such method. 'GetInterfaceDescription' lists the methods."
            throw VarlinkError(standard: "MethodNotFound", JSON(["method": method, "message": message]))
        }
    }
}

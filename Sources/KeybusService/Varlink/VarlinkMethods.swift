import KeybusCore
import KeybusEngine
import KeybusWire

extension VarlinkCall {
    /// Runs the call: as one of the service's operations, or as a method that every Varlink service has.
    func run(on backend: LocalBackend, for caller: any Caller) throws(VarlinkError) -> Ticket? {
        guard let operation = Operation(named: method) else {
            caller.reply(try standardReply())
            return nil
        }
        guard !operation.streams || (wantsMore && !isOneway) else { throw VarlinkError(standard: "ExpectedMore") }
        do { return try operation.run(parameters, on: backend, for: caller) } catch { throw VarlinkError(error) }
    }

    private func standardReply() throws(VarlinkError) -> JSON {
        switch method {
        case "org.varlink.service.GetInfo":
            do { try parameters.allow(only: []) } catch { throw VarlinkError(error) }
            return JSON([
                "vendor": "keybus", "product": "keybus", "version": keybusVersion, "url": "man:keybus(1)",
                "interfaces": Interfaces.all.map(\.name),
            ])
        case "org.varlink.service.GetInterfaceDescription":
            guard let name: String = try? parameters.required("interface") else {
                throw VarlinkError(.invalidParameter("interface"))
            }
            return JSON(["description": try Self.description(of: name)])
        default:
            _ = try Self.description(of: String(method[..<(method.lastIndex(of: ".") ?? method.endIndex)]))
            throw VarlinkError(standard: "MethodNotFound", JSON(["method": method]))
        }
    }

    private static func description(of name: String) throws(VarlinkError) -> String {
        guard let interface = Interfaces.all.first(where: { $0.name == name }) else {
            throw VarlinkError(standard: "InterfaceNotFound", JSON(["interface": name]))
        }
        return interface.description
    }
}

import KeybusClient
import KeybusCore
import KeybusSystem

extension Command {
    private static let button: Option = Option(
        name: "button", value: "LABEL", help: "Choose this button; without it, none is chosen")

    static let dismiss: Command = Command(
        name: "dismiss", summary: "End an alert",
        details:
            "It ends the alert with that id, or the top one. That is for root and the user who presented it. With no such alert the status is 3.",
        operands: Operands(synopsis: "[ID]", count: 0...1), options: [button, .socket]
    ) { arguments throws(KeybusError) in
        let backend = RemoteBackend(socket: arguments.value(.socket) ?? UnixSocket.defaultPath, loop: try EventLoop())
        let label = arguments.value(button)
        func dismiss(_ id: Int64) throws(KeybusError) -> ExitStatus {
            do { try backend.dismiss(id, with: label.map(AlertChoice.label) ?? .index(-1)) } catch {
                throw error.refusal == .noSuchAlert(id: id) ? KeybusError(.system, error.description) : error
            }
            return .done
        }
        if let text = arguments.operands.first {
            guard let id = Int64(text) else { throw usageError("An alert's id is a number, not '\(text)'.") }
            return try dismiss(id)
        }
        guard let top = try backend.topAlert() else {
            throw KeybusError(.system, "No alert is open. It may have ended already.")
        }
        if let label, !top.buttons.contains(label) {
            throw usageError("--button '\(label)' is no button. Give one of: \(top.buttons.joined(separator: ", ")).")
        }
        return try dismiss(top.id)
    }
}

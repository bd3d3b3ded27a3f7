import KeybusAPI
import KeybusClient
import KeybusCore
import KeybusSystem

extension Command {
    private static let button: Option = Option(
        name: "button", value: "LABEL",
        help: "Choose this button; without it, none is chosen, or with --text the default")

    private static let text: Option = Option(
        name: "text", value: "TEXT", help: "Answer a prompt with this text; other users can see a command's arguments")

    static let dismiss: Command = Command(
        name: "dismiss", summary: "End an alert",
        details:
            "It ends the alert with that id, or the top one. That is for root, the user who presented it, and its answerer. With no such alert the status is 3.",
        operands: Operands(synopsis: "[ID]", count: 0...1), options: [button, text, .socket]
    ) { arguments throws(KeybusError) in
        let session = try Session()
        let backend = RemoteBackend(socket: arguments.value(.socket) ?? UnixSocket.defaultPath, loop: session.loop)
        let label = arguments.value(button)
        let id: Int64
        if let text = arguments.operands.first {
            guard let given = Int64(text) else { throw usageError("An alert's id is a number, not '\(text)'.") }
            id = given
        } else {
            guard let top = try topAlert(on: backend, in: session) else {
                throw KeybusError(.system, "No alert is open. It may have ended already.")
            }
            if let label, !top.buttons.contains(label) {
                throw usageError(
                    "--button '\(label)' is no button. Give one of: \(top.buttons.joined(separator: ", ")).")
            }
            id = top.id
        }
        do throws(KeybusError) {
            let options = DismissAlert.Options(id: id, button: label, text: arguments.value(text))
            _ = try backend.ask(explaining { () throws(Refusal) in try DismissAlert(options) })
        } catch {
            // An alert that has ended by itself is a failure, and no wrong usage.
            throw error.refusal == .noSuchAlert(id: id) ? KeybusError(.system, error.description) : error
        }
        return .done
    }

    private static func topAlert(on backend: any Backend, in session: Session) throws(KeybusError) -> AlertState? {
        var top: AlertState?
        let reader = Relay(to: session) { reply in
            guard case .alert(let alert) = reply.item, !session.isOver else { return }
            top = alert
            session.finish(.done)
        }
        _ = try session.run(backend, keeping: try backend.open(WatchAlerts(), for: reader))
        return top
    }
}

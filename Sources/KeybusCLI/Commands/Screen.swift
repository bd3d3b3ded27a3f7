import KeybusAPI
import KeybusClient
import KeybusCore
import KeybusSystem

extension Command {
    static let screen: Command = Command(
        name: "screen", summary: "Draw whichever alert is on top",
        details:
            "It is for the alerts of programs that draw nothing themselves, and runs until it is stopped. It draws on standard error, "
            + "and gives the terminal back while no alert is open. A prompt's text is drawn as dots.",
        options: [AlertDisplay.tty, .socket]
    ) { arguments throws(KeybusError) in
        let session = try Session()
        session.takeStopAsUsualEnd()
        let backend = RemoteBackend(socket: arguments.value(.socket) ?? UnixSocket.defaultPath, loop: session.loop)
        let display = try AlertDisplay(arguments, in: session)
        try display.start(on: backend.timeline)
        let reader = Relay(to: session) { reply in
            guard case .alert(let alert) = reply.item else { return }
            if let alert { display.show(alert) } else { display.clear(awaitsKeys: display.alert?.isGrabbed == nil) }
        }
        return try session.run(backend, keeping: try backend.open(WatchAlerts(), for: reader)) {
            display.clear(awaitsKeys: false)
        }
    }
}

import KeybusAPI
import KeybusCore

extension Command {
    static let pause: Command = Command(
        name: "pause", summary: "Withhold typing from every client",
        details:
            "The pause lasts until it is interrupted, or while the command runs, whose status it then exits with. Command keys and "
            + "dedicated devices carry on.",
        operands: Hold.operands, options: [.socket]
    ) { arguments throws(KeybusError) in
        let hold = Hold(
            announcement: "Typing is withheld. Ctrl+C ends the pause.",
            lapse: "The service went away. It keeps the pause when it starts again.")
        return try hold.run(Pause(), arguments)
    }
}

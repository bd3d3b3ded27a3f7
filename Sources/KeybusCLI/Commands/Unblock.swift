import KeybusAPI
import KeybusCore

extension Command {
    static let unblock: Command = Command(
        name: "unblock", summary: "Lift the key filter for a while",
        details:
            "The desktop gets every key until this is interrupted, or while the command runs, whose status it then exits with. "
            + "It needs root.",
        operands: Hold.operands, options: [.socket]
    ) { arguments throws(KeybusError) in
        let hold = Hold(
            announcement: "The filter is lifted. Ctrl+C puts it back.",
            lapse: "The service went away. The filter is lifted again as soon as it is back.")
        return try hold.run(Unblock(), arguments)
    }
}

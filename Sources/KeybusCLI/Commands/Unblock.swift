import KeybusAPI
import KeybusCore
import KeybusSettings

extension Command {
    private static let unblockChord: Option = Option(
        name: "chord", value: "CHORD", completion: .key, help: "Stay, and ask for the PIN at this chord")
    private static let pinFile: Option = Option(
        name: "pin-file", value: "FILE", completion: .file, help: "The file with the PIN, which only root may read")
    private static let pinAnswerer: Option = Option(
        name: "answerer", value: "USER", help: "Let this user's page take the PIN too, on its keypad")

    static let unblock: Command = Command(
        name: "unblock", summary: "Lift the key filter for a while",
        details:
            "The desktop gets every key until this is interrupted, or while the command runs, whose status it then exits with. "
            + "With --chord and --pin-file, the chord asks for the PIN. The right one lifts the filter until the chord comes again, "
            + "or for ten minutes. It needs root.",
        operands: Hold.operands, options: [unblockChord, pinFile, pinAnswerer, .socket]
    ) { arguments throws(KeybusError) in
        guard [unblockChord, pinFile, pinAnswerer].contains(where: arguments.has) else {
            let hold = Hold(
                announcement: "The filter is lifted. Ctrl+C puts it back.",
                lapse: "The service went away. The filter is lifted again as soon as it is back.")
            return try hold.run(Unblock(), arguments)
        }
        let call = try unblockByPIN(arguments)
        let hold = Hold(
            announcement: "\(call.options.chord) asks for the PIN.",
            lapse: "The service went away. The chord works again as soon as it is back.")
        return try hold.run(call, arguments)
    }

    private static func unblockByPIN(_ arguments: Arguments) throws(KeybusError) -> UnblockByPIN {
        guard let chord = arguments.value(unblockChord), let path = arguments.value(pinFile) else {
            throw usageError("A way in with a PIN needs both --chord and --pin-file.")
        }
        guard arguments.operands.isEmpty else { throw usageError("--chord runs no command. Leave one of them out.") }
        // The service gives no advice on a misspelt key.
        _ = try ChordRequest(ChordRequest.Options([chord]))
        var options = UnblockByPIN.Options()
        options.chord = chord
        options.pin = try PINFile.read(at: path)
        options.answerer = try arguments.user(pinAnswerer)
        return try explaining { () throws(Refusal) in try UnblockByPIN(options) }
    }
}

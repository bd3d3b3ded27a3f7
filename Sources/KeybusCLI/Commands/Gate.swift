import KeybusCore
import KeybusInput
import KeybusService
import KeybusSystem

extension Command {
    static let gate: Command = Command(
        name: "gate", summary: "Hide the filtered keyboards from the desktop, or show them",
        details:
            "The units and the udev rules of keybus-filter run this. 'start' and 'follow' close or open the gate as the service's rules "
            + "say, and 'open' opens it. 'properties' prints what udev is to add to a device. 'release' lets go of the keys that a "
            + "service has left down on its twins.",
        operands: Operands(synopsis: "ACTION", count: 1...1), options: []
    ) { arguments throws(KeybusError) in
        switch arguments.operands[0] {
        case "start": try Gate.start()
        case "follow": try Gate.follow()
        case "open": try Gate.open()
        case "properties": return try Output.print(DesktopProperties.text(of: Gate.properties()))
        case "release": Twin.releaseKeysOfAll()
        case let action: throw usageError("'\(action)' is no action. Give start, follow, open, properties or release.")
        }
        return .done
    }
}

import KeybusCore
import KeybusSettings

extension Command {
    static let dedicate: Command = Command(
        name: "dedicate", summary: "Keep a scanner's typing for its own readers",
        details:
            "It asks for a scan, or for a press of a device that is no full keyboard, and prints the udev rule for the device that "
            + "made it. --device names the device instead. A dedicated device types into no window, and has its own layout, locks and "
            + "group. The flags of 'keybus lines' become its settings for every reader. A device that has a rule keeps the "
            + "settings that you don't give. With --model and --device VENDOR:PRODUCT, neither the device nor the service need be there.",
        options: DedicationFlags.options + Option.lineOptions + [.timeout, .socket, .direct, .replay, .device]
    ) { arguments throws(KeybusError) in
        guard arguments.has(DedicationFlags.allowLEDs) else { return try Dedication(arguments).run() }
        if let other = dedicate.options.first(where: { $0 != DedicationFlags.allowLEDs && arguments.has($0) }) {
            throw usageError(
                "--allow-leds dedicates nothing, and --install does its job too. Give it without \(other.flag).")
        }
        try Installation.requireRoot(for: DedicationFlags.allowLEDs.flag)
        guard ServiceUnit().isInstalled else {
            throw KeybusError(
                .system,
                "keybus.service is not installed here. Let the user of 'keybus serve' write to /dev/input instead.")
        }
        try Installation.allowLEDs()
        warn("\(ServiceUnit.ledDropIn) is saved, so the service may set the LEDs of dedicated devices.")
        return .done
    }
}

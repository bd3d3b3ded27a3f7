import Glibc
import KeybusCore

extension InputNode {
    /// Whether a program has made the device, as a remapper does. Its bus doesn't show that, since a program may claim any.
    ///
    /// A Bluetooth LE device comes through uhid. It lies under `/sys/devices/virtual/misc`, and is real.
    package static func isVirtual(_ device: DeviceIdentity) -> Bool {
        guard let name = device.path?.split(separator: "/").last, let place = realpath("/sys/class/input/" + name, nil)
        else { return false }
        defer { free(place) }
        return String(cString: place).hasPrefix("/sys/devices/virtual/input/")
    }
}

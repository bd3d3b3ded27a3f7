import KeybusCore
import KeybusSystem

/// Finds scanners that are set to a mode in which they have no event node, so that keybus never sees them.
package struct OtherModes {
    private let sysfs: String

    package init(sysfs: String = "/sys") { self.sysfs = sysfs }

    /// A sentence for each scanner in HID POS mode.
    package var posAdvice: [String] {
        let folder = sysfs + "/bus/hid/devices/"
        let all = Files.names(in: folder).map { HIDDevice(folder: folder + $0) }
        // In keyboard mode, many scanners keep a HID POS interface beside the keyboard, for their maker's tools.
        let typing = all.filter { Files.mayExist($0.folder + "/input") }.map(\.unit)
        let scanners = all.filter { !typing.contains($0.unit) && $0.isScanner }
        return Dictionary(grouping: scanners, by: \.unit).values.map { interfaces in
            "'\(interfaces[0].name)' (\(interfaces[0].ids)) is a scanner in HID POS mode, in which it types nothing. "
                + "Set it to keyboard mode, with the code for USB HID keyboard in its manual."
        }.sorted()
    }

    /// For a scanner that has not been heard. Nothing shows whether a serial port is a scanner's.
    package var serialAdvice: String {
        let folder = sysfs + "/class/tty/"
        let ports = Files.names(in: folder).filter { $0.hasPrefix("ttyACM") || $0.hasPrefix("ttyUSB") }.map { name in
            // The USB device is the parent of a ttyACM's interface, and one step further up for a ttyUSB.
            let product = ["/device/../product", "/device/../../product"].lazy.compactMap {
                Files.text(at: folder + name + $0)
            }.first
            return "/dev/" + name + (product.map { " ('\($0)')" } ?? "")
        }
        let suspects = ports.isEmpty ? "" : " It may be \(ports.joined(separator: " or "))."
        return "A scanner that is set to be a USB serial port types nothing.\(suspects) "
            + "Set it to keyboard mode, with the code for USB HID keyboard in its manual."
    }
}

private struct HIDDevice {
    let folder: String
    let name: String
    /// `05e0:1300`.
    let ids: String
    /// The same for all interfaces of one device.
    let unit: [String]

    init(folder: String) {
        let lines = (Files.text(at: folder + "/uevent") ?? "").utf8.split(separator: 0x0A)
        func value(_ key: String) -> String {
            let line = lines.first { $0.starts(with: (key + "=").utf8) }
            return line.map { String(decoding: $0.dropFirst(key.utf8.count + 1), as: UTF8.self) } ?? ""
        }
        self.folder = folder
        name = value("HID_NAME")
        ids = value("HID_ID").split(separator: ":").dropFirst().map { $0.suffix(4).lowercased() }.joined(separator: ":")
        unit = [ids, value("HID_UNIQ"), DedicationRule.port(inPhys: value("HID_PHYS"))]
    }

    var isScanner: Bool {
        HIDDescriptor(Files.bytes(at: folder + "/report_descriptor") ?? []).usagePages.contains(
            HIDDescriptor.scannerPage)
    }
}

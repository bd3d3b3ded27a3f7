/// The udev properties by which a desktop finds and sets up an input device.
package enum DesktopProperties {
    /// A device has this while the gate hides it.
    package static var hiddenMark: String { "BEHIND_KEYBUS_GATE" }

    /// libinput heeds the first of these, and Xorg's older evdev driver only the second.
    private static var hiding: [String: String] { ["LIBINPUT_IGNORE_DEVICE": "1", "ID_INPUT": "0"] }
    private static var prefixes: [String] { ["ID_", "LIBINPUT_", "XKB", "WL_", "MOUSE_", "POINTINGSTICK_"] }

    /// What to set on a device to hide it. Its own values are kept under other names, for its twin.
    package static func hiding(_ device: [String: String]) -> [String: String] {
        var added = hiding
        added[hiddenMark] = "1"
        for name in hiding.keys { added[keptName(of: name)] = device[name] ?? "0" }
        return added
    }

    /// What to set on a twin, so that it is its device to the desktop. A twin has no parent that a rule could match.
    package static func copying(_ device: [String: String], to twin: [String: String]) -> [String: String] {
        // A program can't take a property away, but a desktop reads 0 as no.
        var added = twin.filter { $0.key.hasPrefix("ID_INPUT") }.mapValues { _ in "0" }
        for (name, value) in device where prefixes.contains(where: name.uppercased().hasPrefix) { added[name] = value }
        for name in hiding.keys { added[name] = device[keptName(of: name)] ?? added[name] }
        return added
    }

    /// As udev imports them.
    package static func text(of properties: [String: String]) -> String {
        let lines = properties.map { "\($0.key)=\($0.value)" }.filter { !$0.utf8.contains { $0 == 0x0A || $0 == 0x0D } }
        return lines.sorted().map { $0 + "\n" }.joined()
    }

    private static func keptName(of name: String) -> String { hiddenMark + "_" + name }
}

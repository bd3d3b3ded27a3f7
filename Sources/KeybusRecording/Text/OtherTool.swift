/// A tool whose output people attach to bug reports too, but that keybus doesn't read.
struct OtherTool {
    private static let marks: [(name: String, marks: [StaticString])] = [
        ("libinput debug-events", [" KEYBOARD_KEY ", " DEVICE_ADDED ", " POINTER_BUTTON ", " SWITCH_TOGGLE "]),
        ("getevent", ["EV_KEY       ", "EV_SYN       ", "add device 1: /dev/input/", "0000 0000 00000000"]),
        ("xev", ["KeyPress event, serial", "KeyRelease event, serial", " (keysym 0x"]),
        ("wev", ["wl_keyboard] key:"]),
        ("xinput", ["key press   ", "key release ", "KeyPress)", "KeyRelease)"]),
        ("showkey", ["kb mode was ", "press any key (program terminates", "Press any keys - Ctrl-D"]),
        ("usbhid-dump", [":STREAM  ", ":DESCRIPTOR  "]),
        ("keyd monitor", ["device added: "]),
        (
            "python-evdev",
            ["key event at ", "synchronization event at ", "relative axis event at ", "absolute axis event at "]
        ),
        ("ir-keytable", [": event type EV_", ": lirc protocol("]),
    ]

    let name: String

    init?(printing line: Scanner) {
        if Self.isOfHIDRecorder(line) {
            name = "hid-recorder"
        } else if line.starts(with: "keycode "), line.contains(" press") || line.contains(" release") {
            name = "showkey"
        } else if Self.isOfPythonEvdev(line) {
            name = "python-evdev"
        } else if Self.isOfKeyd(line) {
            name = "keyd monitor"
        } else if let known = Self.marks.first(where: { $0.marks.contains(where: line.contains) }) {
            name = known.name
        } else {
            return nil
        }
    }

    func refusal(line: Int) -> Damage {
        Damage(
            line: line,
            "this is the output of \(name), which keybus doesn't read. "
                + "Record again with evemu-record, libinput record --show-keycodes or evtest")
    }

    /// An event as `print` shows it, or a row of `python -m evdev.evtest`.
    private static func isOfPythonEvdev(_ line: Scanner) -> Bool {
        (line.starts(with: "event at ") && line.contains(", type "))
            || (line.starts(with: "time ") && line.contains(" (EV_") && !line.contains(", type "))
    }

    /// A device's name, its ids, and a key that goes down or up, with tabs between them.
    private static func isOfKeyd(_ line: Scanner) -> Bool {
        guard let ids = line.after("\t"), ids.count > 9, ids.bytes[4] == 0x3A, let key = ids.after("\t")?.after(" ")
        else { return false }
        return key.equals("down") || key.equals("up")
    }

    /// Its reports have evemu's tag, but a length and that many bytes behind their time.
    static func isOfHIDRecorder(_ line: Scanner) -> Bool {
        var rest = line
        guard rest.skip("R: ") || (rest.skip("E: ") && rest.timestamp() != nil && rest.skip(" ")), rest.next != 0x30,
            let length = rest.number(radix: 10), rest.skip(" ")
        else { return false }
        let bytes = rest.bytes.split(separator: 0x20)
        return bytes.allSatisfy { $0.count == 2 } && (bytes.count == length || bytes.count > 2)
    }
}

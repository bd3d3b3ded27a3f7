private import CKeybusEvdev

extension KeyCode: CustomStringConvertible {
    /// Creates a key or a control from its evdev name in any case, or from its code in hex. `KEY_` may be left out.
    ///
    ///     KeyCode(name: "esc"), KeyCode(name: "KEY_F13"), KeyCode(name: "0x1d2"), KeyCode(name: "btn_side")
    public init?(name: String) {
        let name = name.uppercased()
        let (type, prefix) = Self.prefixes.first { name.hasPrefix($0.text) } ?? (1, "")
        let (bare, full) = (name.dropFirst(prefix.count), prefix.isEmpty ? "KEY_" + name : name)
        guard !name.utf8.contains(0), bare != "MAX" else { return nil }
        let code =
            bare.hasPrefix("0X") && (prefix.isEmpty || type != 1)
            ? UInt16(bare.dropFirst(2), radix: 16)
            : UInt16(exactly: libevdev_event_code_from_name(UInt32(type), full)) ?? Self.aliases[full]
        guard let code else { return nil }
        self.init(type: type, code: code)
    }

    /// The evdev name, such as `KEY_ENTER`, or the code in hex where the key has none.
    public var description: String {
        nameBytes.map { String(cString: $0) } ?? (isSwitch ? "SW_0x" : isDial ? "REL_0x" : "0x")
            + String(eventCode, radix: 16)
    }

    private static let prefixes: [(type: UInt16, text: String)] = [(1, "KEY_"), (1, "BTN_"), (5, "SW_"), (2, "REL_")]

    /// The name in libevdev's static storage, for callers that must not allocate.
    package var nameBytes: UnsafePointer<CChar>? {
        // libevdev calls the last codes KEY_MAX and REL_MAX, which are bounds and no names.
        rawValue == KEY_MAX || rawValue >= Self.limit - 1
            ? nil : libevdev_event_code_get_name(UInt32(eventType), UInt32(eventCode))
    }

    /// The name as people type it: `enter`, `f13`, `btn_side`, `0x2ff`.
    package var shortName: String {
        (description.hasPrefix("KEY_") ? String(description.dropFirst(4)) : description).lowercased()
    }

    /// The short name of every key and control that has a name.
    package static let shortNames: [String] = KeySet.everything.filter { $0.nameBytes != nil }.map(\.shortName)

    /// Whether the kernel has this name for something that keybus never reads, such as a touch or an absolute axis.
    package static func isNeverRead(_ name: String) -> Bool {
        let name = name.uppercased()
        guard KeyCode(name: name) == nil, !name.utf8.contains(0) else { return false }
        let isBound = ["KEY", "REL", "ABS", "SW"].contains { name == $0 + "_MAX" || name == $0 + "_CNT" }
        return isBound || aliases[name] != nil || name.hasPrefix("ABS_")
            || libevdev_event_code_from_code_name(name) >= 0
    }

    /// - Parameter advises: Looks for the nearest name, which takes milliseconds that the service doesn't have.
    package init(parsing name: String, advises: Bool = true) throws(KeybusError) {
        guard let key = KeyCode(name: name) else {
            let advice = advises ? " " + Self.advice(forUnknown: name) : ""
            throw KeybusError(.invalidArgument, "Unknown key '\(name)'.\(advice)")
        }
        self = key
    }

    private static func advice(forUnknown name: String) -> String {
        let lower = name.lowercased()
        let bare = lower.hasPrefix("key_") ? String(lower.dropFirst(4)) : lower
        if ["btn_touch", "btn_tool", "btn_stylus", "abs_"].contains(where: bare.hasPrefix) {
            return "Touches, tools and absolute axes are never read."
        }
        let everyday = [
            "escape": "esc", "return": "enter", "ctrl": "leftctrl", "control": "leftctrl", "shift": "leftshift",
            "alt": "leftalt", "altgr": "rightalt", "meta": "leftmeta", "super": "leftmeta", "del": "delete",
            "pgup": "pageup", "pgdn": "pagedown", "period": "dot", "printscreen": "sysrq",
            "/": "slash", "\\": "backslash", ",": "comma", ".": "dot", "-": "minus", "=": "equal", ";": "semicolon",
            "'": "apostrophe", "`": "grave", "[": "leftbrace", "]": "rightbrace", " ": "space",
        ]
        // The monitor shows codes in decimal, where a key's own name may be a digit.
        let coded = UInt16(bare).map(KeyCode.init(rawValue:)).flatMap { $0.isKey ? $0.shortName : nil }
        guard !bare.hasPrefix("0x"),
            let match = everyday[bare] ?? coded ?? (bare.count > 1 ? nearest(to: bare, among: shortNames) : nil),
            let key = KeyCode(name: match)
        else { return "Give an evdev name such as esc or F13, or a key's code in hex. 'keybus monitor' shows them." }
        return "Did you mean '\(match)' (\(key))?"
    }
}

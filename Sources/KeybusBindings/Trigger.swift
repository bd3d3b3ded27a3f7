import KeybusCore

/// A line of triggerhappy's: one event with one value, while exactly some other keys are held.
package struct Trigger {
    struct Condition: Hashable {
        let key: KeyCode
        let value: Int32
        /// The other keys that are down, in code order.
        let held: [KeyCode]
    }

    let condition: Condition
    package let action: Bindings.Action
    /// The names of its keys as the line has them. Some codes have several names.
    private let names: [KeyCode: String]

    /// Why the line can never fire under keybus, if that is so.
    static func causeOfSilence(_ action: Bindings.Action) -> String? {
        if action.name.hasPrefix("<") {
            return
                "no device has a triggerhappy tag, so this never fires. Put a line 'device PATTERN' in the tag's place"
        }
        let names = action.name.split(separator: "+").map(String.init)
        return names.first(where: KeyCode.isNeverRead).map { name in
            "\(name) is never read, so this never fires. keybus reads no touch, tool or absolute axis"
        }
    }

    init(_ action: Bindings.Action, value: Int32) throws(KeybusError) {
        func lacking(_ feature: String, _ advice: String) -> KeybusError {
            KeybusError(.invalidArgument, "triggerhappy's \(feature) are not supported. \(advice)")
        }
        if action.name.contains("@") || action.command.hasPrefix("@") {
            throw lacking("modes", "Keep the mode in a file, and test that in the command")
        }
        if action.command.hasPrefix("<") {
            throw lacking("emitted keys", "Remap the key with udev's hwdb, or with keyd")
        }
        let words = action.name.split(separator: "+", omittingEmptySubsequences: false).map(String.init)
        let keys = try words.map { name throws(KeybusError) in try KeyCode(parsing: name) }
        let key = keys[0]
        let held = KeySet(keys.dropFirst())
        guard key.isDial ? value != 0 : (0...(key.isSwitch ? 1 : 2)).contains(value) else {
            let values =
                key.isDial ? "its steps, such as 1 or -1" : key.isSwitch ? "0 or 1" : "1 (down), 0 (up) or 2 (repeat)"
            throw KeybusError(.invalidArgument, "\(key) never has the value \(value). Give \(values)")
        }
        guard !held[key], held.allSatisfy({ $0.eventType == 1 }) else {
            throw KeybusError(
                .invalidArgument, "'\(action.name)' can't fire. After the first, name other keys or buttons")
        }
        condition = Condition(key: key, value: value, held: Array(held))
        self.action = action
        let spelt = zip(keys, words).map { ($0, $1.contains("_") && $1 == $1.uppercased() ? $1 : $0.description) }
        names = Dictionary(spelt) { first, _ in first }
    }

    package var value: Int32 { condition.value }

    /// A chord that needs the same access as this line does.
    package var need: Chord {
        let key = condition.key
        guard key.eventType == 1 else {
            return Chord(key, holding: condition.held, gesture: key.isSwitch ? .on : .plus)
        }
        // The flags of a key's event show the modifiers, even to a client that may not see their keys.
        let general: [KeyCode: Modifiers] = [
            .leftControl: .control, .rightControl: .control, .leftAlt: .alt, .leftMeta: .meta, .rightMeta: .meta,
        ]
        return Chord(
            key, modifiers: Modifiers(condition.held.compactMap { general[$0] }),
            holding: condition.held.filter(\.physicalFlag.isEmpty), gesture: condition.value == 2 ? .repeat : .down)
    }

    /// What triggerhappy gives a command. Its list of held keys is the one from just before the event.
    package func variables(devicePath: String) -> [String: String] {
        let wasDown = condition.key.eventType == 1 && condition.value != 1
        let held = KeySet(condition.held + (wasDown ? [condition.key] : []))
        return [
            "TH_DEVICE": devicePath, "TH_EVENT": names[condition.key] ?? "", "TH_VALUE": String(condition.value),
            "TH_KEYSTATE": held.compactMap { names[$0] }.joined(separator: "+"),
        ]
    }
}

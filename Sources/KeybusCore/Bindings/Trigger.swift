/// A line of triggerhappy's: one event with one value, while exactly some other keys are held.
package struct Trigger {
    struct Condition: Hashable {
        let key: KeyCode
        let value: Int32
        /// The modifiers are taken from an event's flags, which show them to a client that may not see their keys.
        let modifiers: Modifiers
        /// The other keys, in code order.
        let held: [KeyCode]
    }

    let condition: Condition
    let action: Bindings.Action

    var key: KeyCode { condition.key }

    init(_ action: Bindings.Action, value: Int32) throws(KeybusError) {
        func lacking(_ feature: String, _ advice: String) -> KeybusError {
            KeybusError(.invalidArgument, "triggerhappy's \(feature) are not supported. \(advice)")
        }
        if action.name.hasPrefix("<") { throw lacking("tags", "Put a line 'device PATTERN' above this one") }
        if action.name.contains("@") || action.command.hasPrefix("@") {
            throw lacking("modes", "Keep the mode in a file, and test that in the command")
        }
        if action.command.hasPrefix("<") {
            throw lacking("emitted keys", "Remap the key with udev's hwdb, or with keyd")
        }
        let keys = try action.name.split(separator: "+", omittingEmptySubsequences: false).map {
            name throws(KeybusError) in try KeyCode(parsing: String(name))
        }
        let (key, held) = (keys[0], KeySet(keys.dropFirst()))
        guard key.isDial ? value != 0 : (0...(key.isSwitch ? 1 : 2)).contains(value) else {
            let values =
                key.isDial ? "its steps, such as 1 or -1" : key.isSwitch ? "0 or 1" : "1 (down), 0 (up) or 2 (repeat)"
            throw KeybusError(.invalidArgument, "\(key) never has the value \(value). Give \(values)")
        }
        guard !held[key], held.allSatisfy({ $0.eventType == 1 }) else {
            throw KeybusError(
                .invalidArgument, "'\(action.name)' can't fire. After the first, name other keys or buttons")
        }
        condition = Condition(
            key: key, value: value, modifiers: Modifiers(held.map(\.physicalFlag)),
            held: held.filter(\.physicalFlag.isEmpty))
        self.action = action
    }
}

/// Finds the triggerhappy lines for each event of a stream.
package struct TriggerMatcher {
    private static let sidedFlags: Modifiers = Modifiers(KeyCode.all.map(\.physicalFlag))

    private let actions: [Trigger.Condition: [Bindings.Action]]
    private var held: [DeviceKey] = []
    package let keys: KeySet

    package init(_ triggers: [Trigger]) {
        actions = Dictionary(grouping: triggers, by: \.condition).mapValues { $0.map(\.action) }
        keys = KeySet(triggers.flatMap { $0.condition.held + [$0.key] })
    }

    /// The event's value as the kernel gives it, and the lines that it fires.
    package mutating func receive(_ event: Event) -> (value: Int32, actions: [Bindings.Action]) {
        guard event.kind.isKey || event.kind.hasValue, !event.isInitial else { return (0, []) }
        if event.kind == .down, event.key.physicalFlag.isEmpty { held.append(DeviceKey(of: event)) }
        if event.kind == .up { held.removeAll { $0 == DeviceKey(of: event) } }
        let value = event.kind.hasValue ? event.value : event.kind == .down ? 1 : event.kind == .up ? 0 : 2
        let condition = Trigger.Condition(
            key: event.key, value: value,
            modifiers: event.flags.intersection(Self.sidedFlags).subtracting(event.key.physicalFlag),
            held: KeySet(held.map(\.key)).filter { $0 != event.key })
        return (value, actions[condition] ?? [])
    }
}

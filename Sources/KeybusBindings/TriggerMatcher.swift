import KeybusCore

/// Finds the triggerhappy lines for each event of a stream.
package struct TriggerMatcher {
    private static let modifierKeys: [KeyCode] = KeyCode.all.filter { !$0.physicalFlag.isEmpty }

    private let triggers: [Trigger.Condition: [Trigger]]
    /// The keys that are down, each with the lines that would stop what its down has started.
    private var held: [(key: DeviceKey, stoppers: [Trigger])] = []

    package init(_ triggers: [Trigger]) { self.triggers = Dictionary(grouping: triggers, by: \.condition) }

    /// - Returns: The lines that fire, and whether they stop what an earlier line has started.
    package mutating func receive(_ event: Event) -> (triggers: [Trigger], areOwed: Bool) {
        guard event.kind.isKey || event.kind.hasValue, !event.isInitial else { return ([], false) }
        // The flags also show the modifiers whose keys the client may not see.
        let modifiers = Self.modifierKeys.filter { event.flags.contains($0.physicalFlag) }
        let others = KeySet(held.map(\.key.key) + modifiers).filter { $0 != event.key }
        func lines(_ value: Int32) -> [Trigger] {
            triggers[Trigger.Condition(key: event.key, value: value, held: others)] ?? []
        }
        switch event.kind {
        case .down:
            held.append((DeviceKey(of: event), lines(1).isEmpty ? [] : lines(0)))
            return (lines(1), false)
        case .up:
            let stoppers = held.firstIndex { $0.key == DeviceKey(of: event) }.map { held.remove(at: $0).stoppers } ?? []
            // A release that nobody made starts nothing.
            return (event.isSynthetic ? stoppers : lines(0), !stoppers.isEmpty)
        case .repeat: return (lines(2), false)
        default: return (lines(event.value), false)
        }
    }
}

import KeybusCore

/// Finds the triggerhappy lines for each event of a stream.
struct TriggerMatcher {
    /// A line that stops what another has started on a device.
    typealias Stopper = (trigger: Trigger, device: UInt32)

    private struct Press {
        let key: DeviceKey
        /// The lines that would stop what its down has started.
        var stoppers: [Trigger]
        /// True once those have run at a reload.
        var isStopped: Bool = false
    }

    private static let modifierKeys: [KeyCode] = KeyCode.all.filter { !$0.physicalFlag.isEmpty }

    private var triggers: [Trigger.Condition: [Trigger]]
    private var held: [Press] = []

    init(_ triggers: [Trigger]) { self.triggers = Dictionary(grouping: triggers, by: \.condition) }

    /// - Returns: The lines that fire, and whether they stop what an earlier line has started.
    mutating func receive(_ event: Event) -> (triggers: [Trigger], areOwed: Bool) {
        guard event.kind.isKey || event.kind.hasValue, !event.isInitial else { return ([], false) }
        // The flags also show the modifiers whose keys the client may not see.
        let modifiers = Self.modifierKeys.filter { event.flags.contains($0.physicalFlag) }
        let others = KeySet(held.map(\.key.key) + modifiers).filter { $0 != event.key }
        func lines(_ value: Int32) -> [Trigger] {
            triggers[Trigger.Condition(key: event.key, value: value, held: others)] ?? []
        }
        let index = held.firstIndex { $0.key == DeviceKey(of: event) }
        switch event.kind {
        case .down:
            if let index { held.remove(at: index) }
            held.append(Press(key: DeviceKey(of: event), stoppers: lines(1).isEmpty ? [] : lines(0)))
            return (lines(1), false)
        case .up:
            guard let index else { return ([], false) }
            let press = held.remove(at: index)
            // A release that nobody made starts nothing.
            return (event.isSynthetic || press.isStopped ? press.stoppers : lines(0), !press.stoppers.isEmpty)
        case .repeat: return (index.map { held[$0].isStopped } == false ? lines(2) : [], false)
        default: return (lines(event.value), false)
        }
    }

    /// Takes other lines, and gives the stoppers of the held keys that are not among them.
    mutating func change(to next: [Trigger]) -> [Stopper] {
        triggers = Dictionary(grouping: next, by: \.condition)
        var due: [Stopper] = []
        for (index, press) in held.enumerated() {
            guard let condition = press.stoppers.first?.condition,
                triggers[condition]?.map(\.action.command) != press.stoppers.map(\.action.command)
            else { continue }
            due += press.stoppers.map { ($0, press.key.device) }
            held[index] = Press(key: press.key, stoppers: [], isStopped: true)
        }
        return due
    }

    /// Forgets the held keys of a device, or of all, and gives their stoppers.
    mutating func release(device: UInt32?) -> [Stopper] {
        let isReleased = { (press: Press) in device == nil || press.key.device == device }
        defer { held.removeAll(where: isReleased) }
        return held.filter(isReleased).flatMap { press in press.stoppers.map { ($0, press.key.device) } }
    }
}

/// Sends each allowed chord as one whole stroke, on the twin of its key.
///
/// A desktop that is late empties one twin's queue before the next one's. If Ctrl stayed down on one twin, a key that
/// was typed on another before or afterwards could meet it there. So a guarded modifier is never left down: it goes down
/// and up around its key in one frame. The desktop can't repeat such a chord, so the stroke is sent again while the key
/// is held. Shift is guarded like that while another twin has Enter or Esc. A key allocates nothing.
package struct ChordPacker {
    /// Gets each event for a twin, and whether it is the last of its frame.
    package typealias Emit = (_ event: Event, _ endsFrame: Bool) -> Void

    /// A desktop's usual delay and pace.
    private static var repeatDelay: Microseconds { 500 * .millisecond }
    private static var repeatInterval: Microseconds { 40 * .millisecond }

    private struct Modifier {
        let key: DeviceKey
        /// False for one that is down on its own twin, such as a lone keyboard's Shift.
        var isWithheld: Bool
    }

    /// When the held chord is to be sent again.
    package private(set) var deadline: Microseconds?
    private var guarded: KeySet = KeySet()
    private var guardsShift: Bool = false
    /// The twins that have a key which must not meet Shift.
    private var twinsWithEnter: [UInt32] = []
    /// The guarded modifiers and the Shift keys that are held.
    private var modifiers: [Modifier] = []
    /// The keys that went out as strokes, and are still held.
    private var struck: [DeviceKey] = []
    private var repeating: Event?

    package init() {
        modifiers.reserveCapacity(16)
        struck.reserveCapacity(16)
    }

    package mutating func change(to list: BlockList, emit: Emit) {
        guarded = list.guardedModifiers
        guardsShift = list.guardsShift
        takeBackModifiers(emit: emit)
    }

    /// For a device that has got a twin.
    package mutating func add(device: UInt32, having codes: KeySet, emit: Emit) {
        if BlockList.unshiftedKeys.contains(where: { codes[$0] }) { twinsWithEnter.append(device) }
        takeBackModifiers(emit: emit)
    }

    /// False where `receive` would only hand the key on, as it does with most.
    package func concerns(_ key: KeyCode) -> Bool { !modifiers.isEmpty || !struck.isEmpty || isTracked(key) }

    /// Takes what has passed the filter.
    package mutating func receive(_ event: Event, emit: Emit) {
        guard event.kind == .down else { return follow(event, emit: emit) }
        if isTracked(event.key) {
            let modifier = Modifier(key: DeviceKey(of: event), isWithheld: mustWithhold(DeviceKey(of: event)))
            modifiers.append(modifier)
            return modifier.isWithheld ? () : emit(event, true)
        }
        stopRepeating()
        guard modifiers.contains(where: \.isWithheld) else { return emit(event, true) }
        struck.append(DeviceKey(of: event))
        if !event.key.isModifierOrLock {
            repeating = event
            deadline = event.time + Self.repeatDelay
        }
        strike(event, emit: emit)
    }

    package mutating func advance(to time: Microseconds, emit: Emit) {
        guard let repeating, let due = deadline, due <= time else { return }
        deadline = time + Self.repeatInterval
        strike(repeating, emit: emit)
    }

    /// For a device whose twin has gone.
    package mutating func forget(device: UInt32) {
        modifiers.removeAll { $0.key.device == device }
        struck.removeAll { $0.device == device }
        twinsWithEnter.removeAll { $0 == device }
        if repeating?.device == device || !modifiers.contains(where: \.isWithheld) { stopRepeating() }
    }

    private func isTracked(_ key: KeyCode) -> Bool { key == .leftShift || key == .rightShift || guarded[key] }

    /// Whether a tracked key must stay off its twin.
    private func mustWithhold(_ key: DeviceKey) -> Bool {
        guarded[key.key] || (guardsShift && twinsWithEnter.contains { $0 != key.device })
    }

    /// Releases each modifier that is down on its twin and may no longer be.
    private mutating func takeBackModifiers(emit: Emit) {
        for index in modifiers.indices where !modifiers[index].isWithheld && mustWithhold(modifiers[index].key) {
            modifiers[index].isWithheld = true
            emit(
                Event(.up, time: 0, device: modifiers[index].key.device, key: modifiers[index].key.key, flags: []), true
            )
        }
    }

    /// Takes a repeat or an up.
    private mutating func follow(_ event: Event, emit: Emit) {
        let key = DeviceKey(of: event)
        let modifier = modifiers.first { $0.key == key }
        if modifier?.isWithheld != true, !struck.contains(key) { emit(event, true) }
        guard event.kind == .up else { return }
        modifiers.removeAll { $0.key == key }
        struck.removeAll { $0 == key }
        if modifier?.isWithheld == true || repeating.map(DeviceKey.init(of:)) == key { stopRepeating() }
    }

    private mutating func stopRepeating() {
        repeating = nil
        deadline = nil
    }

    private func strike(_ down: Event, emit: Emit) {
        func event(_ kind: EventKind, _ key: KeyCode) -> Event {
            Event(kind, time: down.time, device: down.device, key: key, flags: down.flags)
        }
        func isMissing(_ index: Int) -> Bool {
            let key = modifiers[index].key.key
            let isOnTwin = modifiers.contains { !$0.isWithheld && $0.key.key == key && $0.key.device == down.device }
            return !isOnTwin && modifiers.firstIndex { $0.key.key == key } == index
        }
        let first = modifiers.indices.first(where: isMissing)
        for index in modifiers.indices where isMissing(index) { emit(event(.down, modifiers[index].key.key), false) }
        emit(down, false)
        emit(event(.up, down.key), first == nil)
        for index in modifiers.indices.reversed() where isMissing(index) {
            emit(event(.up, modifiers[index].key.key), index == first)
        }
    }
}

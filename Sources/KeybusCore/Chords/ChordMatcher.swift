/// Finds chords and their gestures in a stream. A press costs the same however many chords there are on other keys.
package struct ChordMatcher {
    private static var usualDebounce: Microseconds { 15 * .millisecond }
    /// A file can claim any number of steps for one turn.
    private static var mostSteps: Int { 1024 }

    private let byKey: [KeyCode: [ChordFamily]]
    private let ofModifiers: [ChordFamily]
    private var debouncer: Debouncer
    private var presses: [ChordPress] = []
    private var held: [DeviceKey] = []
    private var switches: [DeviceKey: Int32] = [:]
    /// The devices that have modifiers of their own.
    private var dedicated: Set<UInt32> = []

    package init(_ request: ChordRequest) {
        let families = ChordFamily.families(of: request)
        byKey = Dictionary(grouping: families.filter { !$0.base.isModifiersOnly }, by: \.base.key)
        ofModifiers = families.filter(\.base.isModifiersOnly)
        let bouncing = families.filter { $0.isTimed || request.options.debounce != nil }.flatMap {
            $0.base.isModifiersOnly ? KeyCode.all.filter(\.mayBeModifier) : $0.base.heldKeys + [$0.base.key]
        }
        debouncer = Debouncer(keys: KeySet(bouncing), span: request.options.debounce ?? Self.usualDebounce)
    }

    package var deadline: Microseconds? { debouncer.deadline ?? nextDeadline?.time }

    package mutating func receive(_ event: Event, device: DeviceInfo?) -> [Fired] {
        if event.kind == .attached, device?.isDedicated == true { dedicated.insert(event.device) }
        var fired: [Fired] = []
        for event in debouncer.receive(event) { match(event, fired: &fired) }
        return fired
    }

    package mutating func advance(to time: Microseconds) -> [Fired] {
        var fired: [Fired] = []
        for event in debouncer.advance(to: time) { match(event, fired: &fired) }
        passDeadlines(to: min(time, debouncer.waitingSince ?? time), fired: &fired)
        return fired
    }

    private var nextDeadline: (index: Int, time: Microseconds)? {
        var next: (index: Int, time: Microseconds)?
        for index in presses.indices {
            if let time = presses[index].deadline, time < next?.time ?? .max { next = (index, time) }
        }
        return next
    }

    private mutating func passDeadlines(to time: Microseconds, fired: inout [Fired]) {
        while let next = nextDeadline, next.time <= time { presses[next.index].reachDeadline(fired: &fired) }
        presses.removeAll { $0.state == .over }
    }

    private mutating func match(_ event: Event, fired: inout [Fired]) {
        // The others carry the time at which they were noticed, and frames from before that may be yet to come.
        if event.kind.isKey || event.kind.hasValue, !event.isSynthetic, !event.isInitial {
            passDeadlines(to: event.time, fired: &fired)
        }
        switch event.kind {
        case .down: press(event, fired: &fired)
        case .repeat:
            for index in presses.indices where presses[index].isHeld && presses[index].key == DeviceKey(of: event) {
                presses[index].noteRepeat(at: event.time, fired: &fired)
            }
        case .up:
            held.removeAll { $0 == DeviceKey(of: event) }
            for index in presses.indices where ends(presses[index], event) {
                presses[index].release(event, fired: &fired)
            }
        case .switch, .turn: move(event, fired: &fired)
        case .lost:
            for index in presses.indices where event.isLoss(on: presses[index].key.device) { presses[index].noteLoss() }
        case .detached:
            dedicated.remove(event.device)
            switches = switches.filter { $0.key.device != event.device }
        // A switch may have moved unseen while another user was in front.
        case .foreground: switches = [:]
        default: break
        }
        presses.removeAll { $0.state == .over }
    }

    private mutating func press(_ down: Event, fired: inout [Fired]) {
        for index in presses.indices { presses[index].note(other: down) }
        for family in families(matching: down) {
            if let index = presses.firstIndex(where: { $0.family.base == family.base && !$0.isHeld && $0.mayBeTap }) {
                presses[index].pressAgain(down, fired: &fired)
            } else if !family.base.isModifiersOnly
                || !presses.contains(where: { $0.family.base == family.base && $0.isHeld })
            {
                presses.append(ChordPress(family, down: down, fired: &fired))
            }
        }
        held.append(DeviceKey(of: down))
    }

    private mutating func move(_ event: Event, fired: inout [Fired]) {
        var (gesture, count) = (
            event.value > 0 ? Chord.Gesture.plus : .minus, min(Int(event.value.magnitude), Self.mostSteps)
        )
        if event.kind == .switch {
            // The state that follows a loss may show a change that was lost.
            let earlier = switches.updateValue(event.value, forKey: DeviceKey(of: event))
            let hasChanged = earlier.map { $0 != event.value } ?? !event.isInitial
            (gesture, count) = (event.value != 0 ? .on : .off, hasChanged ? 1 : 0)
        }
        for text in families(matching: event).compactMap({ $0.texts[gesture] }) {
            fired += repeatElement(
                Fired(text.name, index: text.index, time: event.time, device: event.device), count: count)
        }
    }

    private func families(matching event: Event) -> [ChordFamily] {
        ((byKey[event.key] ?? []) + ofModifiers).filter { family in
            // A lid closes whatever is held.
            (event.kind == .switch && family.base == Chord(event.key))
                || family.base.matches(down: event.key, flags: event.flags) && family.base.heldKeys.allSatisfy(isHeld)
        }
    }

    private func isHeld(_ key: KeyCode) -> Bool { held.contains { $0.key == key } }

    private func ends(_ press: ChordPress, _ up: Event) -> Bool {
        guard press.isHeld else { return false }
        let base = press.family.base
        if press.key == DeviceKey(of: up) || (base.heldKeys.contains(up.key) && !isHeld(up.key)) { return true }
        let sharesModifiers =
            press.key.device == up.device || dedicated.isDisjoint(with: [press.key.device, up.device])
        return press.family.endsWithModifiers && sharesModifiers && !up.flags.isSuperset(of: base.modifiers)
    }
}

/// A chord that fires, by its index in the request.
package struct Firing {
    package let index: Int
    package let time: Microseconds
    package let device: UInt32
    package var isSynthetic: Bool = false
    /// True where a switch's chord fires for how the switch stands at the start.
    package var isInitial: Bool = false
}

/// Finds chords and their gestures in a stream whose bounce has been taken out.
///
/// A press costs next to nothing for the chords on other keys, and allocates nothing once the matcher has room.
package struct ChordMatcher {
    package typealias Emit = (Firing) -> Void

    /// A file can claim any number of steps for one turn, and any length for one press.
    private static var mostAtOnce: Int { 1024 }

    private let families: [ChordFamily]
    /// The `place` of each family, so that a search reads no object.
    private let places: [UInt16]
    private let needsHeldKeys: Bool
    private let devices: KnownDevices
    private var presses: [ChordPress] = []
    private var held: [(key: DeviceKey, modifiers: Modifiers)] = []
    private var switches: [DeviceKey: Int32] = [:]

    package init(_ request: ChordRequest?, devices: KnownDevices) {
        families = request.map(ChordFamily.families) ?? []
        places = families.map(\.place)
        needsHeldKeys = families.contains { $0.base.isModifiersOnly || !$0.base.heldKeys.isEmpty }
        self.devices = devices
    }

    package mutating func reserveRoom() {
        presses.reserveCapacity(8)
        held.reserveCapacity(needsHeldKeys ? 16 : 0)
    }

    /// Goes on with another matcher's presses of the keys that this one has too, or with none.
    package mutating func takeOver(from earlier: ChordMatcher?, at time: Microseconds) {
        presses.empty()
        for press in earlier?.presses ?? [] {
            let family = families[range(at: press.family.place)].first { $0.base == press.family.base }
            if let family, !family.needsOnlyDown { presses.append(press.moved(to: family, at: time)) }
        }
        if let earlier, earlier.needsHeldKeys, needsHeldKeys { held = earlier.held }
    }

    package var deadline: Microseconds? { presses.isEmpty ? nil : nextDeadline?.time }

    /// Takes a key, a control, or the stand-in for a key that the client may not see.
    package mutating func receive(key event: Event, emit: Emit) {
        // A synthetic event carries the time at which it was noticed, and frames from before that may be yet to come.
        if !presses.isEmpty, !event.isSynthetic, !event.isInitial { advance(to: event.time, emit: emit) }
        switch event.kind {
        case .down: press(event, emit: emit)
        case .up: if needsHeldKeys || !presses.isEmpty { release(event, emit: emit) }
        case .repeat:
            for index in presses.indices where presses[index].isHeld && presses[index].key == DeviceKey(of: event) {
                presses[index].repeatKey(at: event.time, emit: emit)
            }
        case .switch: flip(event, emit: emit)
        case .turn: turn(event, emit: emit)
        default: break
        }
    }

    package mutating func receive(notice event: Event) {
        switch event.kind {
        case .detached: switches = switches.filter { $0.key.device != event.device }
        case .lost:
            for index in presses.indices where event.isLoss(on: presses[index].key.device) {
                presses[index].loseTrack(at: event.time)
            }
            presses.removeAll { $0.state == .over }
        // A switch may have moved unseen while another user was in front.
        case .foreground: switches = [:]
        default: break
        }
    }

    @inline(never) package mutating func advance(to time: Microseconds, emit: Emit) {
        var count = 0
        while let next = nextDeadline, next.time <= time {
            presses[next.index].reachDeadline(emit: emit)
            count += 1
            if count >= Self.mostAtOnce { presses[next.index].skipPulses(until: time) }
        }
        presses.removeAll { $0.state == .over }
    }

    private var nextDeadline: (index: Int, time: Microseconds)? {
        var next: (index: Int, time: Microseconds)?
        for index in presses.indices {
            if let time = presses[index].deadline, time < next?.time ?? .max { next = (index, time) }
        }
        return next
    }

    private mutating func press(_ down: Event, emit: Emit) {
        for index in presses.indices {
            if !down.isHidden { presses[index].judge(visible: down) }
            guard devices.sharesModifiers(presses[index].key.device, down.device),
                !down.isHidden || presses[index].family.countsHiddenKeys
            else { continue }
            presses[index].countOtherKey(at: down.time, emit: emit)
        }
        guard !down.isHidden else { return }
        for index in range(of: down.key) where matches(families[index], down) {
            start(families[index], by: down, emit: emit)
        }
        guard needsHeldKeys else { return }
        // Caps Lock, or a Shift under Ctrl and Meta, must not start those two again.
        for index in range(at: 0)
        where !down.ownModifiers.isDisjoint(with: families[index].base.modifiers) && matches(families[index], down) {
            start(families[index], by: down, emit: emit)
        }
        held.append((DeviceKey(of: down), down.ownModifiers))
    }

    private mutating func start(_ family: ChordFamily, by down: Event, emit: Emit) {
        if family.needsOnlyDown {
            if let index = family.index(of: .down) { emit(Firing(index: index, time: down.time, device: down.device)) }
            if let index = family.index(of: .plain) { emit(Firing(index: index, time: down.time, device: down.device)) }
        } else if let index = presses.firstIndex(where: { $0.family === family && !$0.isHeld && $0.mayBeTap }) {
            presses[index].pressAgain(down, emit: emit)
        } else if !family.base.isModifiersOnly
            || !presses.contains(where: {
                $0.family === family && $0.isHeld && devices.sharesModifiers($0.key.device, down.device)
            })
        {
            presses.append(ChordPress(family, down: down, emit: emit))
        }
    }

    @inline(never) private mutating func release(_ up: Event, emit: Emit) {
        held.removeAll { $0.key == DeviceKey(of: up) }
        for index in presses.indices where presses[index].isHeld {
            let press = presses[index]
            let lacksModifier =
                devices.sharesModifiers(press.key.device, up.device)
                && !up.flags.isSuperset(of: press.family.base.modifiers)
            if lacksKey(press, after: up) || (lacksModifier && press.family.endsWithModifiers) {
                presses[index].release(up, emit: emit)
            } else if lacksModifier {
                presses[index].loseModifier(up, emit: emit)
            }
        }
        presses.removeAll { $0.state == .over }
    }

    private func lacksKey(_ press: ChordPress, after up: Event) -> Bool {
        let base = press.family.base
        guard base.isModifiersOnly else {
            return press.key == DeviceKey(of: up) || (base.heldKeys.contains(up.key) && !isHeld(up.key))
        }
        // Either Ctrl keeps `ctrl` held. But the press must end with the last key whose release this client will see.
        return !held.contains {
            devices.sharesModifiers($0.key.device, press.key.device) && !$0.modifiers.isDisjoint(with: base.modifiers)
        }
    }

    @inline(never) private mutating func flip(_ event: Event, emit: Emit) {
        // After a loss the switch's state is read again. If that differs from the last known state, a change was lost.
        let earlier = switches.updateValue(event.value, forKey: DeviceKey(of: event))
        guard earlier != event.value else { return }
        let isInitial = event.isInitial && earlier == nil
        let gesture: Chord.Gesture.Kind = event.value != 0 ? .on : .off
        // A switch's chord fires whatever modifiers are held, since a lid closes regardless of them.
        for family in families[range(of: event.key)] where family.base == Chord(event.key) || matches(family, event) {
            if !isInitial, let index = family.index(of: gesture) {
                emit(Firing(index: index, time: event.time, device: event.device))
            }
            guard let index = family.index(of: gesture, initially: true) else { continue }
            emit(Firing(index: index, time: event.time, device: event.device, isInitial: isInitial))
        }
    }

    @inline(never) private func turn(_ event: Event, emit: Emit) {
        for family in families[range(of: event.key)] where matches(family, event) {
            guard let index = family.index(of: event.value > 0 ? .plus : .minus) else { continue }
            for _ in 0..<min(Int(event.value.magnitude), Self.mostAtOnce) {
                emit(Firing(index: index, time: event.time, device: event.device))
            }
        }
    }

    private func range(of key: KeyCode) -> Range<Int> { range(at: key.rawValue) }

    private func range(at place: UInt16) -> Range<Int> {
        let start = places.partitionPoint { $0 >= place }
        var end = start
        while end < places.count, places[end] == place { end += 1 }
        return start..<end
    }

    private func matches(_ family: ChordFamily, _ event: Event) -> Bool {
        family.base.matches(down: event.key, flags: event.flags)
            && (!needsHeldKeys || family.base.heldKeys.allSatisfy(isHeld))
    }

    private func isHeld(_ key: KeyCode) -> Bool { held.contains { $0.key.key == key } }
}

/// Serves the chord `*`: it names whichever chord is pressed, once one of that chord's keys is released.
package struct ChordNamer {
    private var held: [(key: DeviceKey, modifiers: Modifiers)] = []
    /// The chord of the latest down. An earlier one was only on the way to it.
    private var candidate: (chord: Chord, key: DeviceKey)?
    private let devices: KnownDevices

    package init(devices: KnownDevices) { self.devices = devices }

    package mutating func takeOver(from earlier: ChordNamer?) {
        held = earlier?.held ?? []
        candidate = earlier?.candidate
    }

    package mutating func receive(notice event: Event) { if event.kind == .lost { candidate = nil } }

    /// Takes a key, a control, or the stand-in for a key that the client may not see.
    @inline(never) package mutating func receive(key event: Event) -> (chord: Chord, device: UInt32)? {
        let isRelated = candidate.map { devices.sharesModifiers($0.key.device, event.device) } ?? false
        switch event.kind {
        // The modifiers were on the way to a chord that the client may not see.
        case .down where event.isHidden: if isRelated, candidate?.chord.isMadeOfModifiers == true { candidate = nil }
        case .down:
            candidate = (chord(of: event), DeviceKey(of: event))
            held.append((DeviceKey(of: event), event.ownModifiers))
        case .up:
            held.removeAll { $0.key == DeviceKey(of: event) }
            guard isRelated, let (chord, key) = candidate else { return nil }
            candidate = nil
            return event.isSynthetic ? nil : (chord, key.device)
        default: break
        }
        return nil
    }

    private func chord(of down: Event) -> Chord {
        let others = held.filter { devices.sharesModifiers($0.key.device, down.device) }
        let keys = others.filter { $0.modifiers.isEmpty && $0.key.key != down.key }.map(\.key.key)
        let flags = down.flags.intersection(.chord)
        guard !down.ownModifiers.isEmpty else {
            return Chord(down.key, modifiers: flags, holding: keys, gesture: .down)
        }
        // One modifier by itself is named by its key, so that the two Ctrls can be told apart.
        guard !keys.isEmpty || flags == down.ownModifiers else { return Chord(modifiersOnly: flags) }
        let besides = flags.subtracting(down.ownModifiers).union(Modifiers(others.map(\.modifiers)))
        return Chord(down.key, modifiers: besides, holding: keys, gesture: .down)
    }
}

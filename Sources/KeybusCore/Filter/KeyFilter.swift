/// Decides which keys the desktop gets, so that it never has all keys of a blocked chord down at once.
///
/// A desktop repeats a held key by itself, under the modifiers of that moment. So before a modifier moves, each key that
/// would then make a blocked chord is taken back with a synthetic up. A key allocates nothing.
package struct KeyFilter {
    package typealias Emit = (Event) -> Void

    private struct Press {
        enum Fate {
            /// The desktop has it down.
            case sent
            /// A modifier that is blocked by itself. It is sent only around a chord that is allowed.
            case waiting
            /// A key that was blocked or taken back. The desktop gets nothing more of this press.
            case spent
        }

        let key: DeviceKey
        let scan: UInt32
        var cases: ModifierSets
        var fate: Fate

        var isModifier: Bool { cases != .plain }

        func isAny(of modifiers: Modifiers) -> Bool { !cases.flags.isDisjoint(with: modifiers) }
    }

    private var list: BlockList
    /// The keys that are down on the filtered devices, oldest first.
    private var presses: [Press] = []
    private var modifierCount: Int = 0
    /// The time and the flags of the latest event, for the events that the filter makes up.
    private var time: Microseconds = 0
    private var flags: Modifiers = []

    package init(_ list: BlockList) {
        self.list = list
        presses.reserveCapacity(32)
    }

    /// Takes a key of a filtered device. A repeat or an up whose down it has not had is passed over.
    package mutating func receive(_ event: Event, emit: Emit) {
        time = event.time
        flags = event.flags
        guard event.kind != .down else { return press(event, emit: emit) }
        guard let index = presses.lastIndex(where: { $0.key == DeviceKey(of: event) }) else { return }
        guard event.kind == .up else { return presses[index].fate == .sent ? emit(event) : () }
        if presses[index].fate == .sent, presses[index].isModifier || list.hasCompounds {
            makeWay(forReleaseAt: index, emit: emit)
        }
        let press = presses.remove(at: index)
        if press.isModifier { modifierCount -= 1 }
        if press.fate == .sent { emit(shown(event)) }
        if modifierCount > 0 { takeBackLoneModifiers(emit: emit) }
    }

    /// Applies other rules, also to the keys that are down.
    package mutating func change(to new: BlockList, at time: Microseconds, emit: Emit) {
        list = new
        self.time = time
        for index in presses.indices { presses[index].cases = new.cases(of: presses[index].key.key) }
        for index in presses.indices where !presses[index].isModifier && presses[index].fate == .waiting {
            presses[index].fate = .spent
        }
        modifierCount = presses.count(where: \.isModifier)
        takeBackKeys(under: sentCases(), emit: emit)
        takeBackLoneModifiers(emit: emit)
    }

    /// For a device that is no longer filtered, and whose twin has gone with all that it held.
    package mutating func forget(device: UInt32, at time: Microseconds, emit: Emit) {
        presses.removeAll { $0.key.device == device }
        change(to: list, at: time, emit: emit)
    }

    private mutating func press(_ down: Event, emit: Emit) {
        let cases = list.cases(of: down.key)
        presses.append(
            Press(key: DeviceKey(of: down), scan: down.scan, cases: cases, fate: cases == .plain ? .spent : .waiting))
        let last = presses.count - 1
        guard cases == .plain else { return pressModifier(down, emit: emit) }
        guard modifierCount > 0 else {
            guard !list.blocks(down.key, under: heldCases(), standing: { standingAtPress(of: $0) }) else { return }
            presses[last].fate = .sent
            return emit(down)
        }
        guard let shed = modifiersToShed(for: down.key) else { return }
        for index in 0..<last where presses[index].fate == .sent && presses[index].isAny(of: shed) {
            makeWay(forReleaseAt: index, emit: emit)
            if presses[index].fate == .sent { takeBack(index, emit: emit) }
        }
        for index in 0..<last where presses[index].fate == .waiting && !presses[index].isAny(of: shed) {
            send(modifierAt: index, as: madeUp(.down, of: presses[index]), emit: emit)
        }
        presses[last].fate = .sent
        emit(shown(down))
    }

    /// The fewest modifiers that the desktop must be without for this key. Nil if the key can't pass at all.
    private func modifiersToShed(for key: KeyCode) -> Modifiers? {
        func passes(without shed: Modifiers) -> Bool {
            !list.blocks(key, under: heldCases(without: shed), standing: { standingAtPress(of: $0, without: shed) })
        }
        if passes(without: []) { return [] }
        guard !list.blocksOutright(key, under: heldCases(), standing: { standingAtPress(of: $0) }) else { return nil }
        if passes(without: .altGr) { return .altGr }
        if passes(without: .shift) { return .shift }
        let both = Modifiers.altGr.union(.shift)
        return passes(without: both) ? both : nil
    }

    private mutating func pressModifier(_ down: Event, emit: Emit) {
        modifierCount += 1
        let last = presses.count - 1
        // A key that is held must not go on repeating by itself while its user means a chord that is blocked.
        takeBackKeys(under: heldCases(), emit: emit)
        takeBackLoneModifiers(emit: emit)
        let next = sentCases().combined(with: presses[last].cases)
        if !list.blocks(nil, under: next, standing: { $0 == down.key || isSent($0) ? .down : .up }) {
            send(modifierAt: last, as: down, emit: emit)
        }
    }

    private mutating func send(modifierAt index: Int, as event: Event, emit: Emit) {
        takeBackKeys(under: sentCases().combined(with: presses[index].cases), emit: emit)
        presses[index].fate = .sent
        emit(shown(event))
    }

    /// Takes back whatever would make a blocked chord once that key is up.
    private mutating func makeWay(forReleaseAt leaving: Int, emit: Emit) {
        takeBackKeys(under: sentCases(without: leaving), besides: leaving, emit: emit)
        guard presses[leaving].isModifier else { return }
        takeBackLoneModifiers(besides: leaving, emit: emit)
    }

    /// A key that is taken back may have been what allowed another, so the search begins again after each.
    private mutating func takeBackKeys(under cases: ModifierSets, besides leaving: Int? = nil, emit: Emit) {
        func isBlocked(_ index: Int) -> Bool {
            isSentKey(index) && index != leaving
                && list.blocks(presses[index].key.key, under: cases) { key in
                    standing(of: key) { presses[$0].fate == .sent && $0 != leaving }
                }
        }
        while let index = presses.indices.first(where: isBlocked) { takeBack(index, emit: emit) }
    }

    /// Once the last key of an allowed chord is up, its modifiers may be a blocked chord by themselves.
    private mutating func takeBackLoneModifiers(besides leaving: Int? = nil, emit: Emit) {
        guard !presses.indices.contains(where: isSentKey) else { return }
        func isBlocked(without other: Int? = nil) -> Bool {
            func remains(_ index: Int) -> Bool { presses[index].fate == .sent && index != leaving && index != other }
            return list.blocks(nil, under: cases(where: remains)) { key in
                presses.indices.contains { remains($0) && presses[$0].key.key == key } ? .down : .up
            }
        }
        func isCandidate(_ index: Int) -> Bool { presses[index].fate == .sent && index != leaving }
        while isBlocked(),
            let index = presses.indices.last(where: { isCandidate($0) && !isBlocked(without: $0) })
                ?? presses.indices.last(where: isCandidate)
        {
            takeBack(index, emit: emit)
        }
    }

    private mutating func takeBack(_ index: Int, emit: Emit) {
        presses[index].fate = presses[index].isModifier ? .waiting : .spent
        emit(shown(madeUp(.up, of: presses[index])))
    }

    // MARK: The state

    private func isSentKey(_ index: Int) -> Bool { presses[index].fate == .sent && !presses[index].isModifier }
    private func isSent(_ key: KeyCode) -> Bool { presses.contains { $0.key.key == key && $0.fate == .sent } }
    private func sentCases(without other: Int? = nil) -> ModifierSets {
        cases { presses[$0].fate == .sent && $0 != other }
    }

    private func standing(of key: KeyCode, isOnDesktop: (Int) -> Bool) -> BlockList.Standing {
        if presses.indices.contains(where: { presses[$0].key.key == key && isOnDesktop($0) }) { return .down }
        return presses.contains { $0.key.key == key } ? .withheld : .up
    }

    /// How a key will stand once the modifiers that wait have been sent.
    private func standingAtPress(of key: KeyCode, without shed: Modifiers = []) -> BlockList.Standing {
        standing(of: key) { presses[$0].fate != .spent && !presses[$0].isAny(of: shed) }
    }

    /// The modifiers that the user holds. The flags add those that were found held, or are held on a device that is skipped.
    private func heldCases(without shed: Modifiers = []) -> ModifierSets {
        guard modifierCount > 0 || !flags.isDisjoint(with: .chord) else { return .plain }
        let elsewhere = flags.intersection(.chord).subtracting(cases { _ in true }.flags)
        let kept = cases { !presses[$0].isAny(of: shed) }
        return kept.union(kept.combined(with: ModifierSets(exactly: elsewhere)))
    }

    private func cases(where counts: (Int) -> Bool) -> ModifierSets {
        presses.indices.reduce(.plain) {
            presses[$1].isModifier && counts($1) ? $0.combined(with: presses[$1].cases) : $0
        }
    }

    private func madeUp(_ kind: EventKind, of press: Press) -> Event {
        var event = Event(
            kind, time: time, device: press.key.device, key: press.key.key, flags: flags.subtracting(.keypad))
        event.scan = kind == .down ? press.scan : 0
        event.isSynthetic = kind == .up
        return event
    }

    /// The event without the flags of the modifiers that the desktop doesn't have.
    private func shown(_ event: Event) -> Event {
        guard modifierCount > 0 else { return event }
        var shown = event
        for press in presses where press.fate == .waiting { shown.flags = shown.flags.releasing(press.key.key) }
        return shown
    }
}

/// What the keys of one keymap can be, over all of its layouts.
package struct KeyRoles: Sendable {
    let printing: KeySet
    /// For each key that is a modifier in some layout, what it is in each layout.
    let roles: [KeyCode: [Modifiers]]

    package init(printing: KeySet, roles: [KeyCode: [Modifiers]]) {
        self.printing = printing
        self.roles = roles
    }

    func isAltGr(_ key: KeyCode) -> Bool { roles[key]?.allSatisfy { $0 == .altGr } == true }

    /// What the key adds to the modifiers: what it is physically, or what it is in one of the layouts.
    func cases(of key: KeyCode) -> ModifierSets {
        let physical: [KeyCode: Modifiers] = [
            .leftControl: .control, .rightControl: .control, .leftShift: .shift, .rightShift: .shift, .leftAlt: .alt,
            .rightAlt: isAltGr(.rightAlt) ? [] : .alt, .leftMeta: .meta, .rightMeta: .meta,
        ]
        return ModifierSets(([physical[key] ?? []] + (roles[key] ?? [[]])).map(ModifierSets.init(exactly:)))
    }

    /// The keys that `shortcuts` lets pass, as long as no modifier but Shift and AltGr is held.
    var plainKeys: KeySet {
        let others: [KeyCode] = [
            .enter, .keypadEnter, .escape, .tab, .left, .right, .up, .down, .backspace, .delete, .insert, .home, .end,
            .pageUp,
            .pageDown, .capsLock, .numLock, .mute, .volumeUp, .volumeDown,
        ]
        let digitPads = KeyCode.all.filter { $0.keypadCharacter(typing: KeyText()) != nil }
        return printing.union(KeySet(others + digitPads + roles.keys.filter(isAltGr)))
    }
}

/// The filter's rules for one keymap, as tables in which a key is looked up at once.
package final class BlockList: Sendable {
    /// A rule that depends on which other physical keys are down.
    private struct Compound {
        let keys: [KeyCode]
        /// Those of its keys that are no modifiers.
        let subjects: [KeyCode]
        let cases: ModifierSets
        /// A rule such as `any+meta` also holds for every key that is pressed under its modifiers.
        let coversOtherKeys: Bool
        let isAllowed: Bool
    }

    private struct Row {
        var cases: ModifierSets = .plain
        var blocked: ModifierSets = []
        var allowed: ModifierSets = []
    }

    /// By key code. Row 0 is for modifiers that are held with no other key.
    private let rows: [Row]
    private let compounds: [Compound]
    private let skipped: [String]
    /// The keys that are a part of some blocked chord.
    private let concerned: KeySet

    package init(_ rules: FilterRules, roles: KeyRoles) {
        var rows = (0..<KeyCode.count).map { Row(cases: roles.cases(of: KeyCode(rawValue: UInt16($0)))) }
        let modifierKeys = KeyCode.all.filter { rows[Int($0.rawValue)].cases != .plain }
        var concerned = KeySet()
        if rules.blocksShortcuts {
            let shortcuts = ModifierSets { !$0.isDisjoint(with: .shortcut) }
            let plainKeys = roles.plainKeys
            for code in rows.indices {
                rows[code].blocked = code == 0 || plainKeys[KeyCode(rawValue: UInt16(code))] ? shortcuts : .all
            }
            concerned = .keys
        }
        var compounds: [Compound] = []
        for (chord, isAllowed) in rules.blocked.flatMap(Self.withMagicKey).map({ ($0, false) })
            + rules.allowed.map({ ($0, true) })
        {
            let keys = chord.isModifiersOnly ? [] : chord.heldKeys + [chord.key]
            let own = keys.reduce(chord.modifiers) { $0.union(rows[Int($1.rawValue)].cases.flags) }
            let cases = ModifierSets {
                $0.isSuperset(of: chord.modifiers) && (chord.allowsAnyModifiers || $0.isSubset(of: own))
            }
            let subjects = keys.filter { !modifierKeys.contains($0) }
            if keys.count == 1, subjects == keys {
                if isAllowed {
                    rows[Int(chord.key.rawValue)].allowed.formUnion(cases)
                } else {
                    rows[Int(chord.key.rawValue)].blocked.formUnion(cases)
                }
            } else {
                compounds.append(
                    Compound(
                        keys: keys, subjects: subjects, cases: cases,
                        coversOtherKeys: subjects.isEmpty && chord.allowsAnyModifiers, isAllowed: isAllowed))
            }
            guard !isAllowed else { continue }
            concerned = concerned.union(
                KeySet(
                    keys + modifierKeys.filter { !rows[Int($0.rawValue)].cases.flags.isDisjoint(with: chord.modifiers) }
                ))
            if subjects.isEmpty, chord.allowsAnyModifiers { concerned = .keys }
        }
        self.rows = rows
        self.compounds = compounds
        self.concerned = concerned
        skipped = rules.skipped
    }

    /// Whether the desktop must get this device's keys through the filter.
    package func concerns(_ identity: DeviceIdentity, codes: KeySet) -> Bool {
        !codes.intersection(concerned).isEmpty && !identity.matches(skipped)
    }

    /// `.plain` for a key that is no modifier.
    func cases(of key: KeyCode) -> ModifierSets { rows[Int(key.rawValue)].cases }

    /// - Parameters:
    ///   - key: Nil asks about modifiers that are held with no other key.
    ///   - isDown: Says which other keys are down.
    func blocks(_ key: KeyCode?, under cases: ModifierSets, isDown: (KeyCode) -> Bool) -> Bool {
        var row = rows[Int(key?.rawValue ?? 0)]
        for rule in compounds {
            let applies = key.map { rule.coversOtherKeys || rule.subjects.contains($0) } ?? rule.subjects.isEmpty
            guard applies, rule.keys.allSatisfy({ $0 == key || isDown($0) }) else { continue }
            if rule.isAllowed { row.allowed.formUnion(rule.cases) } else { row.blocked.formUnion(rule.cases) }
        }
        return !row.blocked.subtracting(row.allowed).isDisjoint(with: cases)
    }

    /// The kernel takes SysRq with either Alt key for its magic key, whatever the layout and whatever else is held.
    private static func withMagicKey(_ chord: Chord) -> [Chord] {
        guard chord.key == .sysrq, chord.modifiers == .alt else { return [chord] }
        return [chord]
            + [KeyCode.leftAlt, .rightAlt].map { alt in
                var magic = Chord(.sysrq, holding: [alt], gesture: .down)
                magic.allowsAnyModifiers = true
                return magic
            }
    }
}

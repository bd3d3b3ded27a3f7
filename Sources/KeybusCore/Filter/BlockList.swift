/// The filter's rules for one keymap, as tables in which a key is looked up at once.
package final class BlockList: Sendable {
    /// How another key stands, for a rule that names it.
    enum Standing {
        case up
        /// The user holds it, but the desktop won't have it. It counts for a `block`, and not for an `allow`.
        case withheld
        case down
    }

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
        /// The cases that the desktop mustn't get either, but in which the key may pass without its Shift or AltGr.
        var softened: ModifierSets = []
        var allowed: ModifierSets = []
    }

    package let scope: FilterScope
    /// The modifiers that `shortcuts` lets pass only around a key.
    package let guardedModifiers: KeySet
    /// Whether Enter and Esc must reach the desktop without Shift.
    let guardsShift: Bool
    /// By key code. Row 0 is for modifiers that are held with no other key.
    private let rows: [Row]
    private let compounds: [Compound]

    package init(_ rules: FilterRules, roles: KeyRoles) {
        var rows = (0..<KeyCode.count).map { Row(cases: roles.cases(of: KeyCode(rawValue: UInt16($0)))) }
        if rules.blocksShortcuts { Self.blockShortcuts(in: &rows, roles: roles) }
        let modifierKeys = KeySet.keys.filter { rows[Int($0.rawValue)].cases != .plain }
        var concerned = rules.blocksShortcuts ? KeySet.keys : KeySet()
        var compounds: [Compound] = []
        for (chord, isAllowed) in rules.blocked.flatMap(Self.withEquals).map({ ($0, false) })
            + rules.allowed.map({ ($0, true) })
        {
            let keys = chord.isModifiersOnly ? [] : chord.heldKeys + [chord.key]
            // AltGr makes no other chord of a blocked one, but an `allow` must name it.
            let own = keys.reduce(chord.modifiers.union(isAllowed ? [] : .altGr)) {
                $0.union(rows[Int($1.rawValue)].cases.flags)
            }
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
            let holders = modifierKeys.filter { !rows[Int($0.rawValue)].cases.flags.isDisjoint(with: chord.modifiers) }
            concerned = concerned.union(KeySet(keys + holders))
            if subjects.isEmpty, chord.allowsAnyModifiers { concerned = .keys }
        }
        self.rows = rows
        self.compounds = compounds
        let powerKeys = FilterScope.powerKeys.filter {
            let row = rows[Int($0.rawValue)]
            return row.blocked.subtracting(row.allowed).contains(.plain)
        }
        scope = FilterScope(concerned: concerned, blockedPowerKeys: KeySet(powerKeys), skipped: rules.skipped)
        let guarded = modifierKeys.filter { key in
            let row = Self.applying(compounds, to: rows[0], of: nil) { $0 == key ? .down : .up }
            return !row.blocked.subtracting(row.allowed).isDisjoint(with: rows[Int(key.rawValue)].cases)
        }
        guardedModifiers = KeySet(rules.blocksShortcuts ? guarded : [])
        guardsShift = rules.blocksShortcuts
    }

    /// With Shift, these open a browser's window and its task manager.
    static var unshiftedKeys: [KeyCode] { [.enter, .keypadEnter, .escape] }

    /// Whether some rule names several physical keys, so that the release of any key may change what is allowed.
    var hasCompounds: Bool { !compounds.isEmpty }

    /// `.plain` for a key that is no modifier.
    func cases(of key: KeyCode) -> ModifierSets { rows[Int(key.rawValue)].cases }

    /// - Parameter key: Nil asks about modifiers that are held with no other key.
    func blocks(_ key: KeyCode?, under cases: ModifierSets, standing: (KeyCode) -> Standing) -> Bool {
        var row = rows[Int(key?.rawValue ?? 0)]
        if hasCompounds { row = Self.applying(compounds, to: row, of: key, standing: standing) }
        return !row.blocked.union(row.softened).subtracting(row.allowed).isDisjoint(with: cases)
    }

    /// Whether the key must not pass even without its Shift and its AltGr.
    func blocksOutright(_ key: KeyCode, under cases: ModifierSets, standing: (KeyCode) -> Standing) -> Bool {
        let row = Self.applying(compounds, to: rows[Int(key.rawValue)], of: key, standing: standing)
        return !row.blocked.subtracting(row.allowed).isDisjoint(with: cases)
    }

    private static func applying(
        _ compounds: [Compound], to plain: Row, of key: KeyCode?, standing: (KeyCode) -> Standing
    ) -> Row {
        var row = plain
        for rule in compounds {
            let applies = key.map { rule.coversOtherKeys || rule.subjects.contains($0) } ?? rule.subjects.isEmpty
            guard applies else { continue }
            let isWhole = rule.keys.allSatisfy {
                $0 == key || (rule.isAllowed ? standing($0) == .down : standing($0) != .up)
            }
            guard isWhole else { continue }
            if rule.isAllowed { row.allowed.formUnion(rule.cases) } else { row.blocked.formUnion(rule.cases) }
        }
        return row
    }

    private static func blockShortcuts(in rows: inout [Row], roles: KeyRoles) {
        let shortcuts = ModifierSets { !$0.isDisjoint(with: .shortcut) }
        // A desktop with another layout takes right Alt for Alt, and Alt+Left leaves a page.
        let withAltGr = ModifierSets { $0.contains(.altGr) }
        let plainKeys = roles.plainKeys
        for code in rows.indices {
            let key = KeyCode(rawValue: UInt16(code))
            rows[code].blocked = plainKeys[key] ? shortcuts : .all
            if !roles.thirdLevel[key] { rows[code].softened = withAltGr }
        }
        rows[0].blocked = shortcuts.union(withAltGr)
        rows[0].softened = []
        if roles.isAltGr(.rightAlt) { rows[Int(KeyCode.rightAlt.rawValue)].cases = ModifierSets(exactly: .altGr) }
        for key in unshiftedKeys {
            rows[Int(key.rawValue)].softened.formUnion(ModifierSets { $0.contains(.shift) })
        }
    }

    /// The chord, and those that do the same in the kernel.
    private static func withEquals(_ chord: Chord) -> [Chord] {
        func variant(_ key: KeyCode, modifiers: Modifiers, holding held: [KeyCode], withAny: Bool) -> Chord {
            var variant = Chord(key, modifiers: modifiers, holding: held, gesture: .down)
            variant.allowsAnyModifiers = withAny
            return variant
        }
        let modifiers = chord.heldKeys.reduce(chord.modifiers) { $0.union(KeyRoles.none.cases(of: $1).flags) }
        if chord.key == .delete, modifiers.isSuperset(of: [.control, .alt]) {
            // The console reboots at the keypad's Delete too.
            let withAny = chord.allowsAnyModifiers
            return [chord, variant(.keypadDot, modifiers: chord.modifiers, holding: chord.heldKeys, withAny: withAny)]
        }
        guard chord.key == .sysrq, chord.modifiers == .alt else { return [chord] }
        // The kernel takes SysRq with either Alt key for its magic key, whatever the layout and whatever else is held.
        return [chord]
            + [KeyCode.leftAlt, .rightAlt].map { variant(.sysrq, modifiers: [], holding: [$0], withAny: true) }
    }
}

/// What the keys of one keymap can be, over all of its layouts.
package struct KeyRoles: Sendable {
    /// For a question that no layout changes.
    package static var none: KeyRoles { KeyRoles(printing: KeySet(), roles: [:]) }

    let printing: KeySet
    /// For each key that is a modifier in some layout, what it is in each layout.
    let roles: [KeyCode: [Modifiers]]
    /// The keys that give another character, or a dead key, with right Alt.
    let thirdLevel: KeySet

    package init(printing: KeySet, roles: [KeyCode: [Modifiers]], thirdLevel: KeySet = KeySet()) {
        self.printing = printing
        self.roles = roles
        self.thirdLevel = thirdLevel
    }

    func isAltGr(_ key: KeyCode) -> Bool { roles[key]?.allSatisfy { $0 == .altGr } == true }

    /// What the key adds to the modifiers: what it is physically, or what it is in one of the layouts.
    func cases(of key: KeyCode) -> ModifierSets {
        let physical: Modifiers =
            switch key {
            case .leftControl, .rightControl: .control
            case .leftShift, .rightShift: .shift
            case .leftAlt: .alt
            case .rightAlt: isAltGr(key) ? [] : .alt
            case .leftMeta, .rightMeta: .meta
            default: []
            }
        let own = ModifierSets(exactly: physical)
        guard let inLayouts = roles[key] else { return own.union(.plain) }
        return inLayouts.reduce(own) { $0.union(ModifierSets(exactly: $1.intersection(.chord))) }
    }

    /// The keys that `shortcuts` lets pass, as long as no modifier but Shift and AltGr is held.
    var plainKeys: KeySet {
        let others: [KeyCode] = [
            .enter, .keypadEnter, .escape, .tab, .left, .right, .up, .down, .backspace, .delete, .insert, .home, .end,
            .pageUp, .pageDown, .capsLock, .numLock, .mute, .volumeUp, .volumeDown,
        ]
        let digitPads = KeySet.keys.filter { $0.keypadCharacter(typing: KeyText()) != nil }
        return printing.union(KeySet(others + digitPads + roles.keys.filter(isAltGr)))
    }
}

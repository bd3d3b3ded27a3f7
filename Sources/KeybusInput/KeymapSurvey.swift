import CKeybusXkbCommon
import KeybusCore

/// What a keymap's keys can do, over all of its layouts and levels.
struct KeymapSurvey {
    /// The keys that type a printable character, or a dead key that becomes one.
    private(set) var printing: KeySet = KeySet()
    /// The keys that are a modifier in some layout while they are held, or have a flag of their own.
    private(set) var modifiers: KeySet = KeySet(KeyCode.all.filter { !$0.physicalFlag.isEmpty })
    /// The locks whose LEDs show that lock, and not the layout.
    private(set) var lockLEDs: Modifiers = .locks
    /// The first layout that has the Latin letters.
    private(set) var latinLayout: Int?
    private(set) var hasDeadKeys: Bool = false
    private(set) var mayStartSequences: Bool = false
    private var steadyRoles: [KeyCode: Modifiers] = [:]
    /// For each key that is a modifier in some layout, what it is in each layout.
    private(set) var roles: [KeyCode: [Modifiers]] = [:]

    init(_ keymap: OpaquePointer) {
        for key in KeyCode.all where xkb_keymap_num_layouts_for_key(keymap, key.xkbCode) > 0 {
            for layout in 0..<xkb_keymap_num_layouts_for_key(keymap, key.xkbCode) {
                for level in 0..<xkb_keymap_num_levels_for_key(keymap, key.xkbCode, layout) {
                    var symbols: UnsafePointer<xkb_keysym_t>?
                    let count = xkb_keymap_key_get_syms_by_level(keymap, key.xkbCode, layout, level, &symbols)
                    for symbol in UnsafeBufferPointer(start: symbols, count: Int(count)) { classify(symbol, on: key) }
                }
            }
            let roles = (0..<xkb_keymap_num_layouts(keymap)).map { Self.role(of: key, in: $0, of: keymap) }
            guard roles.contains(where: { !$0.isEmpty }) else { continue }
            modifiers[key] = true
            steadyRoles[key] = roles.reduce(roles[0]) { $0.intersection($1) }
            self.roles[key] = roles
        }
        guard let state = xkb_state_new(keymap) else { return }
        defer { xkb_state_unref(state) }
        for layout in 0..<xkb_keymap_num_layouts(keymap) {
            xkb_state_update_mask(state, 0, 0, 0, 0, 0, layout)
            if xkb_state_led_name_is_active(state, "Caps Lock") == 1 { lockLEDs.remove(.capsLock) }
            if xkb_state_led_name_is_active(state, "Num Lock") == 1 { lockLEDs.remove(.numLock) }
            let letters = (UInt16(16)...53).count {
                (0x61...0x7A).contains(xkb_state_key_get_utf32(state, KeyCode(rawValue: $0).xkbCode))
            }
            if letters >= 20, latinLayout == nil { latinLayout = Int(layout) }
        }
    }

    /// The modifier that the key is in every layout.
    func steadyRole(of key: KeyCode) -> Modifiers { steadyRoles[key] ?? [] }
    /// By number, since not every version of the library names the last dead key.
    static func isDead(_ symbol: xkb_keysym_t) -> Bool {
        (0xFE50...0xFE6F).contains(symbol) || (0xFE80...0xFE93).contains(symbol)
    }

    /// The modifiers that the key is in some layout.
    func possibleRole(of key: KeyCode) -> Modifiers { roles[key]?.reduce([]) { $0.union($1) } ?? [] }

    private mutating func classify(_ symbol: xkb_keysym_t, on key: KeyCode) {
        let isDead = Self.isDead(symbol)
        let scalar = xkb_keysym_to_utf32(symbol)
        if isDead || KeyText.isPrintable(scalar) { printing[key] = true }
        hasDeadKeys = hasDeadKeys || isDead || symbol == XKB_KEY_Multi_key
        // Some Arabic and Khmer keys stand for several characters, which only the Compose table knows.
        mayStartSequences = mayStartSequences || hasDeadKeys || (symbol > 0x100_0000 && scalar > 0xFF)
    }

    private static func role(of key: KeyCode, in layout: xkb_layout_index_t, of keymap: OpaquePointer) -> Modifiers {
        guard let state = xkb_state_new(keymap) else { return [] }
        defer { xkb_state_unref(state) }
        xkb_state_update_mask(state, 0, 0, 0, 0, 0, layout)
        xkb_state_update_key(state, key.xkbCode, XKB_KEY_DOWN)
        let isLock = xkb_state_serialize_mods(state, XKB_STATE_MODS_LOCKED) != 0
        return isLock ? [] : Modifiers(xkbMask: xkb_state_serialize_mods(state, XKB_STATE_MODS_DEPRESSED))
    }
}

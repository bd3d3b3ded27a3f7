import CKeybusXkbCommon
import KeybusCore

extension Keymap {
    /// What the filter needs to know of this keymap.
    package var roles: KeyRoles { KeyRoles(printing: survey.printing, roles: survey.roles, thirdLevel: thirdLevelKeys) }

    /// A key with no third level gives its first with AltGr, and so doesn't count.
    private var thirdLevelKeys: KeySet {
        var found = KeySet()
        for layout in 0..<xkb_keymap_num_layouts(handle) {
            guard let plain = xkb_state_new(handle) else { continue }
            defer { xkb_state_unref(plain) }
            guard let shifted = xkb_state_new(handle) else { continue }
            defer { xkb_state_unref(shifted) }
            xkb_state_update_mask(plain, 0, 0, 0, 0, 0, layout)
            xkb_state_update_mask(shifted, Modifiers.altGr.xkbMask, 0, 0, 0, 0, layout)
            for key in survey.printing {
                let symbol = xkb_state_key_get_one_sym(shifted, key.xkbCode)
                guard symbol != xkb_state_key_get_one_sym(plain, key.xkbCode) else { continue }
                if KeymapSurvey.isDead(symbol) || KeyText.isPrintable(xkb_keysym_to_utf32(symbol)) { found[key] = true }
            }
        }
        return found
    }
}

import CXkbCommon
import Glibc
import KeybusCore

/// A compiled layout.
package final class Keymap {
    package let layout: Layout
    let handle: OpaquePointer
    /// Nil if no key of the layout starts a sequence. The table is large, and most layouts can do without.
    let compose: OpaquePointer?
    private let roles: [Modifiers]

    package init(_ layout: Layout) throws(KeybusError) {
        guard let context = xkb_context_new(XKB_CONTEXT_NO_ENVIRONMENT_NAMES) else {
            throw KeybusError(
                .unknownLayout,
                "The layout '\(layout)' is missing, and so are all others. Run 'sudo apt install xkb-data'.")
        }
        defer { xkb_context_unref(context) }
        let handle = try Self.compile(layout, in: context)
        let needsCompose = Self.startsSequences(handle)
        // Every Latin locale's table includes this one, and it needs no locale to be installed.
        compose =
            needsCompose ? xkb_compose_table_new_from_locale(context, "en_US.UTF-8", XKB_COMPOSE_COMPILE_NO_FLAGS) : nil
        guard compose != nil || !needsCompose else {
            xkb_keymap_unref(handle)
            throw KeybusError(
                .unknownLayout,
                "The layout '\(layout)' has dead keys, and their table is missing. Run 'sudo apt install libx11-data'.")
        }
        (self.layout, self.handle) = (layout, handle)
        roles = (0..<UInt16(256)).map { code in
            guard let state = xkb_state_new(handle) else { return [] }
            defer { xkb_state_unref(state) }
            xkb_state_update_key(state, KeyCode(rawValue: code).xkbCode, XKB_KEY_DOWN)
            let isLock = xkb_state_serialize_mods(state, XKB_STATE_MODS_LOCKED) != 0
            return isLock ? [] : Modifiers(xkbMask: xkb_state_serialize_mods(state, XKB_STATE_MODS_DEPRESSED))
        }
    }

    deinit {
        xkb_compose_table_unref(compose)
        xkb_keymap_unref(handle)
    }

    /// The modifier that this layout makes of the key while it is held.
    package func role(of key: KeyCode) -> Modifiers {
        key.rawValue < 256 ? roles[Int(key.rawValue)] : Modifiers(rawValue: 0)
    }

    private static func compile(_ layout: Layout, in context: OpaquePointer) throws(KeybusError) -> OpaquePointer {
        let strings = ["evdev", layout.model, layout.name, layout.variant, layout.options].map { (name: String) in
            strdup(name)
        }
        defer { for string in strings { free(string) } }
        var names = xkb_rule_names(
            rules: strings[0], model: strings[1], layout: strings[2], variant: strings[3], options: strings[4])
        // An unknown option shows only in the log, which otherwise has nothing that we don't say better.
        var hasUnknownOption = false
        xkb_context_set_log_fn(context) { context, _, format, _ in
            guard let format, strstr(format, "Unrecognized RMLVO option") != nil else { return }
            xkb_context_get_user_data(context)?.storeBytes(of: true, as: Bool.self)
        }
        let handle = withUnsafeMutablePointer(to: &hasUnknownOption) { flag in
            xkb_context_set_user_data(context, flag)
            defer { xkb_context_set_user_data(context, nil) }
            return xkb_keymap_new_from_names(context, &names, XKB_KEYMAP_COMPILE_NO_FLAGS)
        }
        guard let handle else {
            throw KeybusError(
                .unknownLayout,
                "The layout '\(layout)'\(layout.origin.map { " from \($0)" } ?? "") is missing. "
                    + "Choose one that 'localectl list-x11-keymap-layouts' shows, or run 'sudo apt install xkb-data'.")
        }
        guard !hasUnknownOption || layout.origin != nil else {
            xkb_keymap_unref(handle)
            throw KeybusError(
                .unknownLayout,
                "An option in '\(layout.options)' is unknown. Choose from 'localectl list-x11-keymap-options'.")
        }
        return handle
    }

    private static func startsSequences(_ keymap: OpaquePointer) -> Bool {
        for code in xkb_keymap_min_keycode(keymap)...xkb_keymap_max_keycode(keymap) {
            for group in 0..<xkb_keymap_num_layouts_for_key(keymap, code) {
                for level in 0..<xkb_keymap_num_levels_for_key(keymap, code, group) {
                    var symbols: UnsafePointer<xkb_keysym_t>?
                    guard xkb_keymap_key_get_syms_by_level(keymap, code, group, level, &symbols) > 0,
                        let symbol = symbols?.pointee
                    else { continue }
                    let deadKeys = (
                        XKB_KEY_dead_grave...XKB_KEY_dead_currency, XKB_KEY_dead_a...XKB_KEY_dead_longsolidusoverlay
                    )
                    let value = Int32(truncatingIfNeeded: symbol)
                    if value == XKB_KEY_Multi_key || deadKeys.0.contains(value) || deadKeys.1.contains(value) {
                        return true
                    }
                }
            }
        }
        return false
    }
}

extension KeyCode {
    var xkbCode: xkb_keycode_t { xkb_keycode_t(rawValue) + 8 }
}

extension Modifiers {
    /// XKB's eight real modifiers have fixed bits: Shift, Lock, Control, and Mod1 to Mod5.
    private static let xkbOrder: [Modifiers] = [.shift, .capsLock, .control, .alt, .numLock, [], .meta, .altGr]

    init(xkbMask: xkb_mod_mask_t) {
        self = []
        for bit in 0..<8 where xkbMask >> bit & 1 != 0 { formUnion(Self.xkbOrder[bit]) }
    }

    /// The bit of one flag.
    var xkbMask: xkb_mod_mask_t { Self.xkbOrder.firstIndex(of: self).map { 1 << $0 } ?? 0 }
}

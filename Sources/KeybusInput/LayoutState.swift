import CKeybusXkbCommon
import KeybusCore

/// libxkbcommon's state of the modifiers and the layout, whose locks can also be set with no key.
///
/// libxkbcommon forbids driving one state both by keys and by masks. So the keys drive one state. Where a lock has been
/// set from outside, a second state copies the first by masks, with that lock flipped.
struct LayoutState: ~Copyable {
    private static let lockMask: xkb_mod_mask_t = Modifiers.capsLock.xkbMask | Modifiers.numLock.xkbMask

    private let keymap: OpaquePointer
    private var driven: OpaquePointer
    private let copy: OpaquePointer
    /// For asking what a key would give under other modifiers.
    private let scratch: OpaquePointer
    private var flippedLocks: xkb_mod_mask_t = 0
    private var held: KeySet = KeySet()
    private var heldCount: Int = 0
    private var lockedLayout: xkb_layout_index_t = 0
    /// For each layout that has been reached, the chords that led there from the first layout.
    private var ways: [xkb_layout_index_t: [[KeyCode]]] = [0: []]

    init(_ keymap: Keymap) throws(KeybusError) {
        guard let driven = xkb_state_new(keymap.handle), let copy = xkb_state_new(keymap.handle),
            let scratch = xkb_state_new(keymap.handle)
        else {
            throw KeybusError(.system, "Out of memory for the layout.")
        }
        self.keymap = keymap.handle
        self.driven = driven
        self.copy = copy
        self.scratch = scratch
    }

    deinit {
        xkb_state_unref(driven)
        xkb_state_unref(copy)
        xkb_state_unref(scratch)
    }

    /// The state to ask for symbols and modifiers.
    var current: OpaquePointer { flippedLocks == 0 ? driven : copy }
    var hasKeysDown: Bool { heldCount > 0 }
    var locks: KeyTranslator.Locks { (xkb_state_serialize_mods(current, XKB_STATE_MODS_LOCKED), lockedLayout) }

    func isDown(_ key: KeyCode) -> Bool { held[key] }

    /// What the key types with AltGr in place of Ctrl and Alt, as Windows takes those two. 0 if it has no such character.
    func thirdLevel(of key: KeyCode) -> UInt32 {
        let held = xkb_state_serialize_mods(current, XKB_STATE_MODS_DEPRESSED) & Modifiers.shift.xkbMask
        let (locks, layout) = (locks.modifiers, xkb_state_serialize_layout(current, XKB_STATE_LAYOUT_EFFECTIVE))
        xkb_state_update_mask(scratch, held | Modifiers.altGr.xkbMask, 0, locks, 0, 0, layout)
        let level = xkb_state_key_get_level(scratch, key.xkbCode, xkb_state_key_get_layout(scratch, key.xkbCode))
        guard key.isCharacterKey, !key.isOnKeypad, level == 2 || level == 3 else { return 0 }
        let (symbol, scalar) = (
            xkb_state_key_get_one_sym(scratch, key.xkbCode), xkb_state_key_get_utf32(scratch, key.xkbCode)
        )
        return KeyText.isPrintable(scalar) ? scalar : KeymapSurvey.isDead(symbol) ? Event.deadThirdLevel : 0
    }

    /// Says whether the state has changed.
    mutating func move(_ key: KeyCode, isDown: Bool) -> Bool {
        held[key] = isDown
        heldCount += isDown ? 1 : -1
        let changes = xkb_state_update_key(driven, key.xkbCode, isDown ? XKB_KEY_DOWN : XKB_KEY_UP).rawValue
        guard changes != 0 else { return false }
        if changes & XKB_STATE_LAYOUT_LOCKED.rawValue != 0 { rememberSwitch(by: key) }
        if flippedLocks != 0 { updateCopy() }
        return true
    }

    /// - Parameter modifiers: The keys that stay down. A lock's own key that is still down would undo this at its release.
    mutating func set(_ locks: KeyTranslator.Locks, keeping modifiers: KeySet) {
        for key in held.subtracting(modifiers) { _ = move(key, isDown: false) }
        if locks.layout != lockedLayout { go(to: locks.layout) }
        flippedLocks = xkb_state_serialize_mods(driven, XKB_STATE_MODS_LOCKED) ^ locks.modifiers
        updateCopy()
    }

    private mutating func rememberSwitch(by key: KeyCode) {
        let earlier = exchange(&lockedLayout, with: xkb_state_serialize_layout(driven, XKB_STATE_LAYOUT_LOCKED))
        guard ways[lockedLayout] == nil, let way = ways[earlier] else { return }
        ways[lockedLayout] = way + [held.filter { $0 != key } + [key]]
    }

    /// What a key does depends on the layout, so the state that the keys drive must itself be in the right one.
    private mutating func go(to layout: xkb_layout_index_t) {
        guard let way = ways[layout], let fresh = xkb_state_new(keymap) else { return }
        for chord in way {
            for key in chord { xkb_state_update_key(fresh, key.xkbCode, XKB_KEY_DOWN) }
            for key in chord.reversed() { xkb_state_update_key(fresh, key.xkbCode, XKB_KEY_UP) }
        }
        for key in held { xkb_state_update_key(fresh, key.xkbCode, XKB_KEY_DOWN) }
        xkb_state_unref(exchange(&driven, with: fresh))
        lockedLayout = xkb_state_serialize_layout(driven, XKB_STATE_LAYOUT_LOCKED)
    }

    private func updateCopy() {
        func mods(_ component: xkb_state_component) -> xkb_mod_mask_t { xkb_state_serialize_mods(driven, component) }
        func layout(_ component: xkb_state_component) -> xkb_layout_index_t {
            xkb_state_serialize_layout(driven, component)
        }
        // A lock is on while its key is down, whichever way that press goes. A flip alone would make it off.
        let heldLocks = mods(XKB_STATE_MODS_DEPRESSED) & Self.lockMask
        xkb_state_update_mask(
            copy, mods(XKB_STATE_MODS_DEPRESSED), mods(XKB_STATE_MODS_LATCHED),
            (mods(XKB_STATE_MODS_LOCKED) ^ flippedLocks) | (heldLocks & flippedLocks),
            layout(XKB_STATE_LAYOUT_DEPRESSED), layout(XKB_STATE_LAYOUT_LATCHED), layout(XKB_STATE_LAYOUT_LOCKED))
    }
}

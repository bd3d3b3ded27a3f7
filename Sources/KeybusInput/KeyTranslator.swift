import CKeybusXkbCommon
import KeybusCore

/// The layout's state for one set of keyboards: the general flags, and the text of each key.
package final class KeyTranslator {
    /// What libxkbcommon said of a key, which holds until the state changes.
    private struct Memo {
        var generation: UInt64 = 0
        var symbol: xkb_keysym_t = 0
        /// Pressing the key in this state changes nothing, so libxkbcommon need not hear of it.
        var isInert: Bool = false
        var text: KeyText = KeyText()
    }

    /// What the keymap says of a key in any state.
    private struct Traits {
        var plainClass: KeyClass = .command
        var isModifier: Bool = false
    }

    package private(set) var keymap: Keymap
    // This is computed, since a stored property that another module reads costs an exclusivity check.
    package var flags: Modifiers { generalFlags }

    private var state: LayoutState
    private var compose: OpaquePointer?
    private let memos: UnsafeMutablePointer<Memo> = .allocate(capacity: KeyCode.count)
    private let traits: UnsafeMutablePointer<Traits> = .allocate(capacity: KeyCode.count)
    private var generalFlags: Modifiers = []
    /// When the dead key or Compose sequence that is under way began.
    private var sequenceStart: Microseconds?
    private var generation: UInt64 = 1
    /// True while the layout has no key down and no latch, either of which may be waiting for the next key.
    private var isAtRest: Bool = true

    package init(_ keymap: Keymap) throws(KeybusError) {
        self.keymap = keymap
        state = try LayoutState(keymap)
        memos.initialize(repeating: Memo(), count: KeyCode.count)
        start()
    }

    deinit {
        memos.deallocate()
        traits.deallocate()
        xkb_compose_state_unref(compose)
    }

    /// Starts afresh with another keymap, with no key held and no lock on.
    package func change(to new: Keymap) throws(KeybusError) {
        state = try LayoutState(new)
        xkb_compose_state_unref(compose)
        keymap = new
        start()
    }

    package func isModifier(_ key: KeyCode) -> Bool { traits(of: key).pointee.isModifier }

    /// - Parameter held: The keys that are down on the key's own device.
    package func classify(_ key: KeyCode, acting: Modifiers, held: () -> KeySet) -> KeyClass {
        acting.isDisjoint(with: .shortcut)
            ? traits(of: key).pointee.plainClass : keymap.classes.classify(key, acting: acting, held: held())
    }

    /// The key's text on its own. Read it before `press`, which changes the state.
    package func text(of key: KeyCode) -> KeyText { memo(of: key).pointee.text }

    /// Gives a down its text, with dead keys and Compose.
    package func spell(_ down: inout Event) {
        let memo = memo(of: down.key).pointee
        down.text = memo.text
        if generalFlags.isSuperset(of: [.control, .alt]) { down.thirdLevel = state.thirdLevel(of: down.key) }
        guard let compose else { return }
        // Only typing keys take part in a sequence. Every member sees the other keys, whose text must not give a dead
        // key away.
        guard down.keyClass == .typing || memo.symbol == XKB_KEY_Multi_key else {
            return memo.text.isEmpty ? () : cancelSequence()
        }
        guard xkb_compose_state_feed(compose, memo.symbol) == XKB_COMPOSE_FEED_ACCEPTED else { return }
        let start = sequenceStart
        sequenceStart = nil
        down.sequence = start.map { Event.Sequence(start: $0, plainScalar: memo.text.firstScalar) }
        switch xkb_compose_state_get_status(compose) {
        case XKB_COMPOSE_COMPOSING:
            down.text = KeyText()
            down.isDead = true
            sequenceStart = start ?? down.time
        case XKB_COMPOSE_COMPOSED: down.text = Self.text { xkb_compose_state_get_utf8(compose, $0, $1) }
        // A key that fits no sequence keeps its own text. Swallowing it would be a silent loss.
        default: break
        }
    }

    @inline(never) package func cancelSequence() {
        if let compose { xkb_compose_state_reset(compose) }
        sequenceStart = nil
    }

    package func press(_ key: KeyCode) {
        let (memo, wasAtRest) = (memo(of: key), isAtRest)
        if wasAtRest, memo.pointee.isInert { return }
        isAtRest = false
        if state.move(key, isDown: true) { stateChanged() } else if wasAtRest { memo.pointee.isInert = true }
    }

    package func release(_ key: KeyCode) {
        guard !isAtRest, state.isDown(key) else { return }
        if state.move(key, isDown: false) { stateChanged() } else { updateRest() }
    }

    package typealias Locks = (modifiers: UInt32, layout: UInt32)

    package var locks: Locks {
        get { state.locks }
        set {
            state.set(newValue, keeping: keymap.modifierKeys)
            stateChanged()
        }
    }

    /// The locks that a key which is down is toggling.
    package var heldLocks: Modifiers { Modifiers(xkbMask: mods(XKB_STATE_MODS_DEPRESSED)).intersection(.locks) }

    package func set(_ lock: Modifiers, isOn: Bool) {
        if flags.contains(lock) != isOn { locks.modifiers ^= lock.xkbMask }
    }

    private func start() {
        compose = keymap.compose.flatMap { xkb_compose_state_new($0, XKB_COMPOSE_STATE_NO_FLAGS) }
        for code in 0..<KeyCode.count {
            let key = KeyCode(rawValue: UInt16(code))
            (traits + code).initialize(
                to: Traits(
                    plainClass: keymap.classes.classify(key, inShortcut: false), isModifier: keymap.modifierKeys[key]))
        }
        sequenceStart = nil
        stateChanged()
    }

    private func traits(of key: KeyCode) -> UnsafeMutablePointer<Traits> {
        traits + min(Int(key.rawValue), KeyCode.count - 1)
    }

    private func mods(_ component: xkb_state_component) -> xkb_mod_mask_t {
        xkb_state_serialize_mods(state.current, component)
    }
    private func group(_ component: xkb_state_component) -> xkb_layout_index_t {
        xkb_state_serialize_layout(state.current, component)
    }

    private func updateRest() {
        isAtRest = !state.hasKeysDown && mods(XKB_STATE_MODS_LATCHED) == 0 && group(XKB_STATE_LAYOUT_LATCHED) == 0
    }

    private func stateChanged() {
        generation += 1
        updateRest()
        let locks = Modifiers(xkbMask: mods(XKB_STATE_MODS_LOCKED)).intersection(.locks)
        generalFlags = Modifiers(xkbMask: mods(XKB_STATE_MODS_EFFECTIVE)).subtracting(.locks).union(locks)
    }

    private func memo(of key: KeyCode) -> UnsafeMutablePointer<Memo> {
        let memo = memos + min(Int(key.rawValue), KeyCode.count - 1)
        if memo.pointee.generation != generation { memo.pointee = lookUp(key) }
        return memo
    }

    private func lookUp(_ key: KeyCode) -> Memo {
        Memo(
            generation: generation, symbol: xkb_state_key_get_one_sym(state.current, key.xkbCode),
            text: Self.text { xkb_state_key_get_utf8(state.current, key.xkbCode, $0, $1) })
    }

    private static func text(_ fill: (UnsafeMutablePointer<CChar>?, Int) -> Int32) -> KeyText {
        withUnsafeTemporaryAllocation(of: CChar.self, capacity: 64) { buffer in
            let count = min(Int(fill(buffer.baseAddress, buffer.count)), buffer.count - 1)
            // Ctrl+Space gives a NUL, which is no text.
            guard count > 0, buffer[0] != 0 else { return KeyText() }
            return KeyText(utf8: UnsafeRawBufferPointer(start: buffer.baseAddress, count: count))
        }
    }
}

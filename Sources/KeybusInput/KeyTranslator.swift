import CXkbCommon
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

    package let keymap: Keymap
    package private(set) var flags: Modifiers = []

    private let state: OpaquePointer
    private let compose: OpaquePointer?
    private let memos: UnsafeMutablePointer<Memo>
    /// When the dead key or Compose sequence that is under way began.
    private var sequenceStart: Microseconds?
    private var generation: UInt64 = 1
    /// The keys that libxkbcommon knows to be down.
    private var reported: KeySet = KeySet()
    private var reportedCount: Int = 0
    private var hasLatch: Bool = false

    package init(_ keymap: Keymap) throws(KeybusError) {
        guard let state = xkb_state_new(keymap.handle) else {
            throw KeybusError(.system, "Out of memory for the layout.")
        }
        (self.keymap, self.state) = (keymap, state)
        compose = keymap.compose.flatMap { xkb_compose_state_new($0, XKB_COMPOSE_STATE_NO_FLAGS) }
        memos = .allocate(capacity: KeyCode.count)
        memos.initialize(repeating: Memo(), count: KeyCode.count)
    }

    deinit {
        memos.deallocate()
        xkb_compose_state_unref(compose)
        xkb_state_unref(state)
    }

    package func isModifier(_ key: KeyCode) -> Bool { keymap.survey.modifiers[key] }

    /// The key's text on its own. Read it before `press`, which changes the state.
    package func text(of key: KeyCode) -> KeyText { memo(of: key).pointee.text }

    /// Gives a down its text, with dead keys and Compose.
    package func spell(_ down: inout Event) {
        let memo = memo(of: down.key).pointee
        down.text = memo.text
        guard let compose else { return }
        // Everyone may see any other key, so its text must not depend on a dead key that they may not.
        guard down.keyClass == .typing || memo.symbol == XKB_KEY_Multi_key else {
            return memo.text.isEmpty ? () : cancelSequence()
        }
        guard xkb_compose_state_feed(compose, memo.symbol) == XKB_COMPOSE_FEED_ACCEPTED else { return }
        let start = sequenceStart.take()
        down.sequence = start.map { Event.Sequence(start: $0, plainScalar: memo.text.firstScalar) }
        switch xkb_compose_state_get_status(compose) {
        case XKB_COMPOSE_COMPOSING: (down.text, sequenceStart) = (KeyText(), start ?? down.time)
        case XKB_COMPOSE_COMPOSED: down.text = Self.text { xkb_compose_state_get_utf8(compose, $0, $1) }
        // A key that fits no sequence keeps its own text. Swallowing it would be a silent loss.
        default: break
        }
    }

    package func cancelSequence() {
        if let compose { xkb_compose_state_reset(compose) }
        sequenceStart = nil
    }

    package func press(_ key: KeyCode) {
        // A held key or a latch may wait for the next key, whichever it is.
        let isAtRest = reportedCount == 0 && !hasLatch
        let memo = memo(of: key)
        if isAtRest, memo.pointee.isInert { return }
        reported[key] = true
        reportedCount += 1
        let changes = xkb_state_update_key(state, key.xkbCode, XKB_KEY_DOWN)
        if changes.rawValue != 0 { stateChanged() } else if isAtRest { memo.pointee.isInert = true }
    }

    package func release(_ key: KeyCode) {
        guard reported[key] else { return }
        reported[key] = false
        reportedCount -= 1
        if xkb_state_update_key(state, key.xkbCode, XKB_KEY_UP).rawValue != 0 { stateChanged() }
    }

    package typealias Locks = (modifiers: UInt32, layout: UInt32)

    package var locks: Locks {
        get { (mods(XKB_STATE_MODS_LOCKED), group(XKB_STATE_LAYOUT_LOCKED)) }
        set {
            xkb_state_update_mask(
                state, mods(XKB_STATE_MODS_DEPRESSED), mods(XKB_STATE_MODS_LATCHED), newValue.modifiers,
                group(XKB_STATE_LAYOUT_DEPRESSED), group(XKB_STATE_LAYOUT_LATCHED), newValue.layout)
            stateChanged()
        }
    }

    package func set(_ lock: Modifiers, isOn: Bool) {
        if flags.contains(lock) != isOn { locks.modifiers ^= lock.xkbMask }
    }

    private func mods(_ component: xkb_state_component) -> xkb_mod_mask_t { xkb_state_serialize_mods(state, component) }
    private func group(_ component: xkb_state_component) -> xkb_layout_index_t {
        xkb_state_serialize_layout(state, component)
    }

    private func stateChanged() {
        generation += 1
        hasLatch = mods(XKB_STATE_MODS_LATCHED) != 0 || group(XKB_STATE_LAYOUT_LATCHED) != 0
        let locks = Modifiers(xkbMask: mods(XKB_STATE_MODS_LOCKED)).intersection(.locks)
        flags = Modifiers(xkbMask: mods(XKB_STATE_MODS_EFFECTIVE)).subtracting(.locks).union(locks)
    }

    private func memo(of key: KeyCode) -> UnsafeMutablePointer<Memo> {
        let memo = memos + min(Int(key.rawValue), KeyCode.count - 1)
        if memo.pointee.generation != generation { memo.pointee = lookUp(key) }
        return memo
    }

    private func lookUp(_ key: KeyCode) -> Memo {
        Memo(
            generation: generation, symbol: xkb_state_key_get_one_sym(state, key.xkbCode),
            text: Self.text { xkb_state_key_get_utf8(state, key.xkbCode, $0, $1) })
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

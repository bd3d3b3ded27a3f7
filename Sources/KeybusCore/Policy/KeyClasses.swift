/// What a press can give away. It is settled at the down, and the repeats and the up follow that.
package enum KeyClass: UInt8, Sendable {
    case command
    /// A typing key, pressed while its device holds Ctrl, Meta or left Alt.
    case shortcut
    case typing
}

/// Which keys of one keymap are typing, and which make shortcuts.
package struct KeyClasses: Sendable {
    private let typing: KeySet
    private let shortcutRoles: [(key: KeyCode, role: Modifiers)]

    /// - Parameters:
    ///   - printing: The keys that type a printable character at any level of any layout.
    ///   - role: The modifier that a key is in every layout.
    package init(printing: KeySet, role: (KeyCode) -> Modifiers) {
        typing = KeySet(KeyCode.all.filter { !Self.isCommandByCode($0) }).union(printing)
        // The desktop may use right Alt as AltGr, whatever our layout says.
        shortcutRoles = KeyCode.all.filter { $0 != .rightAlt }
            .map { ($0, role($0).intersection($0 == .leftAlt ? .shortcut : [.control, .meta])) }
            .filter { !$0.1.isEmpty }
    }

    /// The classes as far as they are known without the service's keymap.
    package static var byCode: KeyClasses { KeyClasses(printing: KeySet()) { _ in [] } }

    /// - Parameters:
    ///   - held: The keys that are down on the same device.
    ///   - acting: The modifiers in force. A held key may have switched the layout instead of setting its own.
    @inline(never) package func classify(_ key: KeyCode, acting: Modifiers, held: KeySet) -> KeyClass {
        classify(key, inShortcut: shortcutRoles.contains { held[$0.key] && !acting.isDisjoint(with: $0.role) })
    }

    package func classify(_ key: KeyCode, inShortcut: Bool) -> KeyClass {
        // Scanners spell characters with Alt and the keypad's digits.
        !typing[key] ? .command : inShortcut && key.keypadDigit == nil ? .shortcut : .typing
    }

    fileprivate static func isCommandByCode(_ key: KeyCode) -> Bool {
        switch key.rawValue {
        case 1, 15, 28, 29, 56, 59...68, 70, 87, 88, 96, 97, 99, 102...116, 119, 125...178, 181...194, 200...213,
            120, 215...239, 241...248, 0x160...0x1b1, 0x1b4...0x1bf, 0x1d0...0x1e5, 0x210...0x21f, 0x230...0x251, 0x27a,
            0x290...0x2ad, 0x2b0...0x2bc:
            true
        default: false
        }
    }
}

extension KeyCode {
    /// Whether a press of it adds a character to a text, whatever the layout.
    package var isCharacterKey: Bool { Self.characterKeys[self] }

    private static let characterKeys: KeySet = KeySet(
        KeySet.keys.filter {
            !KeyClasses.isCommandByCode($0) && !$0.mayBeModifier && $0 != .backspace && $0 != .numLock
        })
}

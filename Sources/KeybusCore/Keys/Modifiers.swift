/// The modifier flags of an event: the state after it.
///
/// The general flags follow the layout, as a desktop's do. The sided flags name physical keys.
public struct Modifiers: OptionSet, Hashable, Sendable, CustomStringConvertible {
    /// The flags, as in word 12 of the record.
    public let rawValue: UInt32

    /// Creates flags from their bits.
    @inlinable public init(rawValue: UInt32) { self.rawValue = rawValue }

    /// Caps Lock is on.
    @inlinable public static var capsLock: Modifiers { Modifiers(rawValue: 0x10000) }
    /// A key that the layout makes Shift is held.
    @inlinable public static var shift: Modifiers { Modifiers(rawValue: 0x20000) }
    /// A key that the layout makes Ctrl is held.
    @inlinable public static var control: Modifiers { Modifiers(rawValue: 0x40000) }
    /// A key that the layout makes Alt is held.
    @inlinable public static var alt: Modifiers { Modifiers(rawValue: 0x80000) }
    /// A key that the layout makes Meta is held.
    @inlinable public static var meta: Modifiers { Modifiers(rawValue: 0x100000) }
    /// The event's own key is on the keypad.
    @inlinable public static var keypad: Modifiers { Modifiers(rawValue: 0x200000) }
    /// The Fn key is held.
    @inlinable public static var fn: Modifiers { Modifiers(rawValue: 0x800000) }
    /// A key that the layout makes AltGr is held.
    @inlinable public static var altGr: Modifiers { Modifiers(rawValue: 0x1000000) }
    /// Num Lock is on.
    @inlinable public static var numLock: Modifiers { Modifiers(rawValue: 0x2000000) }

    /// The left Ctrl key is held.
    @inlinable public static var leftControl: Modifiers { Modifiers(rawValue: 0x1) }
    /// The left Shift key is held.
    @inlinable public static var leftShift: Modifiers { Modifiers(rawValue: 0x2) }
    /// The right Shift key is held.
    @inlinable public static var rightShift: Modifiers { Modifiers(rawValue: 0x4) }
    /// The left Meta key is held.
    @inlinable public static var leftMeta: Modifiers { Modifiers(rawValue: 0x8) }
    /// The right Meta key is held.
    @inlinable public static var rightMeta: Modifiers { Modifiers(rawValue: 0x10) }
    /// The left Alt key is held.
    @inlinable public static var leftAlt: Modifiers { Modifiers(rawValue: 0x20) }
    /// The right Alt key is held.
    @inlinable public static var rightAlt: Modifiers { Modifiers(rawValue: 0x40) }
    /// The right Ctrl key is held.
    @inlinable public static var rightControl: Modifiers { Modifiers(rawValue: 0x2000) }

    /// The general flags by their names in the stream, such as `[shift, ctrl]`.
    public var description: String { "[" + names.joined(separator: ", ") + "]" }

    /// The flags that turn a key into a shortcut.
    package static var shortcut: Modifiers { Modifiers.control.union(.alt).union(.meta) }
    /// The flags that a chord must match exactly.
    package static var chord: Modifiers { shortcut.union(.shift) }
    package static var locks: Modifiers { Modifiers.capsLock.union(.numLock) }

    /// The general flags that have a name in the stream, in the order of their bits.
    package static let named: [(flag: Modifiers, name: StaticString)] = [
        (.capsLock, "caps"), (.shift, "shift"), (.control, "ctrl"), (.alt, "alt"), (.meta, "meta"), (.fn, "fn"),
        (.altGr, "altgr"), (.numLock, "num"),
    ]

    package var names: [String] { Self.named.filter { contains($0.flag) }.map(\.name.description) }

    /// The flags once the key is released, as far as one can tell without the layout.
    package func releasing(_ key: KeyCode) -> Modifiers {
        var flags = subtracting(key.physicalFlag)
        let (general, holders): (Modifiers, Modifiers) =
            switch key {
            // A common layout option makes Caps Lock a Control.
            case .leftControl, .rightControl, .capsLock: (.control, [.leftControl, .rightControl])
            case .leftShift, .rightShift: (.shift, [.leftShift, .rightShift])
            case .leftAlt, .rightAlt: (.alt, [.leftAlt, .rightAlt])
            case .leftMeta, .rightMeta: (.meta, [.leftMeta, .rightMeta])
            default: ([], [])
            }
        if flags.isDisjoint(with: holders) { flags.subtract(general) }
        if key == .rightAlt { flags.subtract(.altGr) }
        return flags
    }
}

extension KeyCode {
    /// The flag that this key sets while it is held, whatever the layout.
    package var physicalFlag: Modifiers {
        switch self {
        case .leftControl: .leftControl
        case .rightControl: .rightControl
        case .leftShift: .leftShift
        case .rightShift: .rightShift
        case .leftAlt: .leftAlt
        case .rightAlt: .rightAlt
        case .leftMeta: .leftMeta
        case .rightMeta: .rightMeta
        case .fn: .fn
        default: Modifiers(rawValue: 0)
        }
    }
}

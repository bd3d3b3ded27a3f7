/// A physical key, by its Linux evdev code, or a control: a button, a switch or a dial.
///
/// The set is open: the kernel adds codes over time, and a code with no name passes through unchanged.
public struct KeyCode: RawRepresentable, Hashable, Sendable {
    /// The evdev code, as in `linux/input-event-codes.h`. A switch's is raised by 0x300, and a dial's by 0x320.
    public let rawValue: UInt16

    /// Creates the key with the given evdev code.
    @inlinable public init(rawValue: UInt16) { self.rawValue = rawValue }

    /// The Esc key.
    @inlinable public static var escape: KeyCode { KeyCode(rawValue: 1) }
    /// The Backspace key.
    @inlinable public static var backspace: KeyCode { KeyCode(rawValue: 14) }
    /// The Tab key.
    @inlinable public static var tab: KeyCode { KeyCode(rawValue: 15) }
    /// The main Enter key.
    @inlinable public static var enter: KeyCode { KeyCode(rawValue: 28) }
    /// The space bar.
    @inlinable public static var space: KeyCode { KeyCode(rawValue: 57) }
    /// The keypad's Enter key.
    @inlinable public static var keypadEnter: KeyCode { KeyCode(rawValue: 96) }
    /// The up arrow.
    @inlinable public static var up: KeyCode { KeyCode(rawValue: 103) }
    /// The left arrow.
    @inlinable public static var left: KeyCode { KeyCode(rawValue: 105) }
    /// The right arrow.
    @inlinable public static var right: KeyCode { KeyCode(rawValue: 106) }
    /// The down arrow.
    @inlinable public static var down: KeyCode { KeyCode(rawValue: 108) }
    /// The power button.
    @inlinable public static var power: KeyCode { KeyCode(rawValue: 116) }

    package static var leftControl: KeyCode { KeyCode(rawValue: 29) }
    package static var a: KeyCode { KeyCode(rawValue: 30) }
    package static var leftShift: KeyCode { KeyCode(rawValue: 42) }
    package static var rightShift: KeyCode { KeyCode(rawValue: 54) }
    package static var leftAlt: KeyCode { KeyCode(rawValue: 56) }
    package static var capsLock: KeyCode { KeyCode(rawValue: 58) }
    package static var numLock: KeyCode { KeyCode(rawValue: 69) }
    package static var keypadDot: KeyCode { KeyCode(rawValue: 83) }
    package static var rightControl: KeyCode { KeyCode(rawValue: 97) }
    package static var rightAlt: KeyCode { KeyCode(rawValue: 100) }
    package static var delete: KeyCode { KeyCode(rawValue: 111) }
    package static var leftMeta: KeyCode { KeyCode(rawValue: 125) }
    package static var rightMeta: KeyCode { KeyCode(rawValue: 126) }
    package static var fn: KeyCode { KeyCode(rawValue: 0x1d0) }

    /// The kernel's `KEY_CNT`.
    package static var count: Int { 768 }

    /// Every key, in code order.
    package static var all: [KeyCode] { (0..<UInt16(count)).map(KeyCode.init(rawValue:)).filter(\.isKey) }

    /// False for mouse, joystick and tablet buttons, which share the `EV_KEY` event type.
    package var isKey: Bool {
        (rawValue >= 1 && rawValue < 0x100) || (rawValue >= 0x160 && rawValue < 0x220)
            || (rawValue >= 0x224 && rawValue < 0x2c0) || (rawValue >= 0x2e8 && rawValue < 0x300)
    }

    package var isEnter: Bool { self == .enter || self == .keypadEnter }
    /// Enter, and a remote's `KEY_OK` and `KEY_SELECT`.
    package var confirms: Bool { isEnter || rawValue == 0x160 || rawValue == 0x161 }
    /// Esc, and a remote's `KEY_BACK`, `KEY_EXIT` and `KEY_CANCEL`.
    package var cancels: Bool { rawValue == 1 || rawValue == 158 || rawValue == 174 || rawValue == 223 }

    package var isOnKeypad: Bool {
        switch rawValue {
        case 55, 95, 96, 98, 117, 118, 121, 179, 180: true
        default: rawValue >= 71 && rawValue <= 83
        }
    }

    package var keypadDigit: UInt8? {
        switch rawValue {
        case 71, 72, 73: UInt8(rawValue - 64)
        case 75, 76, 77: UInt8(rawValue - 71)
        case 79, 80, 81: UInt8(rawValue - 78)
        case 82: 0
        default: nil
        }
    }
}

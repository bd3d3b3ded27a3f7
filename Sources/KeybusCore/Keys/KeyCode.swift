/// A physical key, by its Linux evdev code, or a control: a button, a switch or a dial.
///
/// The set is open: the kernel adds codes over time, and a code with no name passes through unchanged.
public struct KeyCode: RawRepresentable, Hashable, Sendable {
    /// The evdev code, as in `linux/input-event-codes.h`. A switch's is raised by 0x300, and a dial's by 0x320.
    public let rawValue: UInt16

    /// Creates the key with the given evdev code.
    @inlinable public init(rawValue: UInt16) { self.rawValue = rawValue }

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

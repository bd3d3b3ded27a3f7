/// Buttons, switches and dials share one code space with the keys, so that one set or one filter can name them all.
extension KeyCode {
    private static var firstSwitch: UInt16 { 0x300 }
    private static var firstDial: UInt16 { 0x320 }

    /// One more than the largest raw value of a key or a control.
    package static var limit: Int { 0x330 }

    /// The key or control that an event of this type and code is about. Nil for one that keybus never reads.
    package init?(type: UInt16, code: UInt16) {
        switch (type, code) {
        // These are touches and the tools of tablets.
        case (1, 0x140...0x14F): return nil
        case (1, 1..<0x300): self.init(rawValue: code)
        case (2, 0..<0x10): self.init(rawValue: Self.firstDial + code)
        case (5, 0..<0x20): self.init(rawValue: Self.firstSwitch + code)
        default: return nil
        }
    }

    package var isButton: Bool { !isKey && KeyCode(type: 1, code: rawValue) != nil }
    package var isSwitch: Bool { (Self.firstSwitch..<Self.firstDial).contains(rawValue) }
    package var isDial: Bool { rawValue >= Self.firstDial && rawValue < Self.limit }
    package var isControl: Bool { isButton || isSwitch || isDial }

    /// `EV_KEY`, `EV_SW` or `EV_REL`.
    package var eventType: UInt16 { isSwitch ? 5 : isDial ? 2 : 1 }
    /// The code within `eventType`.
    package var eventCode: UInt16 { rawValue - (isSwitch ? Self.firstSwitch : isDial ? Self.firstDial : 0) }
}

extension KeySet {
    /// Every key and control.
    package static let everything: KeySet = KeySet(
        (0..<UInt16(KeyCode.limit)).map(KeyCode.init(rawValue:)).filter { $0.isKey || $0.isControl })
    package static let keys: KeySet = KeySet(KeyCode.all)
    package static let controls: KeySet = everything.subtracting(keys)
    static let buttons: KeySet = KeySet(controls.filter(\.isButton))
    package static let axes: KeySet = KeySet([0, 1].compactMap { KeyCode(type: 2, code: $0) })

    /// What is read of a device with these codes. `REL_X` and `REL_Y` together are a pointer, and no dials.
    package var readable: KeySet {
        Self.axes.subtracting(self).isEmpty ? subtracting(.axes) : self
    }

    package var hasKeys: Bool { !intersection(.keys).isEmpty }
    package var hasControls: Bool { !intersection(.controls).isEmpty }
}

/// What a device's latest presses say of the line that it is in, for a reader that has not had them.
package struct TypingTrail {
    /// Its latest down, modifiers and locks aside.
    private(set) var lastPress: Event?
    /// Whether its last line has ended by the device's own settings, with nothing but a suffix since.
    private(set) var isPastEnd: Bool = false
    package var pace: ScanPace

    init(of device: DeviceInfo) { pace = ScanPace(of: device) }

    /// False for a key that leaves no trail.
    @discardableResult mutating func follow(_ press: Event) -> Bool {
        guard press.key.isKey, !press.key.isModifierOrLock else { return false }
        lastPress = press
        let endsLine = press.marks.contains(.endsLine)
        isPastEnd = endsLine || (isPastEnd && press.mayContinueEnd)
        pace.follow(press.key, at: press.time)
        if endsLine { pace.endLine() }
        return true
    }

    /// Keys have come that are not known.
    mutating func breakOff() { isPastEnd = false }
}

/// Finds out that a scanner is set to another layout than the one that it is read in.
///
/// A scan of nothing but unshifted keys of the digit row is digits. If the layout spells those keys otherwise, then the
/// scanner's other keys don't mean what that layout says either.
package struct LayoutEvidence {
    package var showsOtherLayout: Bool = false
    private let isOpenQuestion: Bool
    private var pace: ScanPace
    private var lastPress: Microseconds = 0
    private var hasOtherKey: Bool = false
    private var isSpeltOtherwise: Bool = false

    package init(of device: DeviceInfo) {
        isOpenQuestion = device.mayHaveOtherLayout
        pace = ScanPace(of: device)
    }

    /// Takes each press, with its text.
    package mutating func follow(_ press: Event, under request: LineRequest) {
        guard isOpenQuestion, !showsOtherLayout, !press.key.isModifierOrLock else { return }
        let hasFallenSilent = press.time - lastPress > request.longestStall(atPace: pace.pace ?? 0)
        lastPress = press.time
        if hasFallenSilent || press.marks.contains(.endsLine) { endScan() }
        guard press.key.isCharacterKey, !press.isShortcut else { return }
        pace.follow(character: press.key, at: press.time)
        guard let digit = press.digitOfDigitRow else { return hasOtherKey = true }
        if press.text.firstScalar != 0x30 + UInt32(digit) { isSpeltOtherwise = true }
    }

    private mutating func endScan() {
        showsOtherLayout = pace.hasScan && isSpeltOtherwise && !hasOtherKey
        hasOtherKey = false
        isSpeltOtherwise = false
        pace.endLine()
    }
}

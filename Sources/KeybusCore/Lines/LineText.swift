/// The characters of one line so far. Each step gives the doubt that it raises, if it raises one.
struct LineText {
    /// When the line got its first key.
    var start: Microseconds = 0
    /// A dead key waits for its letter.
    var hasDeadKey: Bool = false
    var altCodes: AltCodes = AltCodes()
    /// A key with no text behind the last character, which is harmless unless another character follows.
    private(set) var stray: StrayKey?
    /// Such a key between two characters, of the kind that a person may press in the middle of a line.
    private(set) var innerStray: StrayKey?
    /// Whether it has a character that is no shortcut and no Tab.
    private(set) var hasPlainCharacter: Bool = false
    private var spelt: LineBytes = LineBytes(capacity: 256)
    /// The same line with digits for the unshifted keys of the digit row. Nil where the device's layout is known.
    private var withDigits: LineBytes?
    /// How many characters the line had behind the last one that depends on the layout in some other way.
    private var countAtLastLetter: Int = 0
    /// How many characters came ahead of the latest silence that may break a scan, and ahead of the silence before that.
    private var partStarts: (earlier: Int, latest: Int) = (0, 0)

    init(of device: DeviceInfo) { withDigits = device.mayHaveOtherLayout ? LineBytes(capacity: 256) : nil }

    var hasCharacters: Bool { spelt.scalarCount > 0 }
    var isEmpty: Bool { !hasCharacters && !altCodes.isUnderWay && !hasDeadKey }
    /// How many characters the parts on both sides of the latest silence have together.
    var countOfLastTwoParts: Int { spelt.scalarCount - partStarts.earlier }
    /// Whether a device of unknown layout has typed nothing but the digit row, and keys that every layout spells alike.
    var isOfDigitRow: Bool { withDigits != nil && countAtLastLetter == 0 }

    /// - Parameter readsDigits: Takes the keys of the digit row for digits, whatever the layout makes of them.
    func withBytes<Value>(readsDigits: Bool, _ body: (UnsafeBufferPointer<UInt8>) -> Value) -> Value {
        readsDigits ? (withDigits ?? spelt).withBytes(body) : spelt.withBytes(body)
    }

    /// The press without the effect of a dead key that belongs to another device, or to an earlier line.
    func own(_ press: Event) -> Event {
        guard !hasDeadKey, let sequence = press.sequence else { return press }
        var own = press
        own.text = KeyText(scalar: sequence.plainScalar)
        own.isDead = sequence.plainScalar == 0
        return own
    }

    /// - Parameter digit: The digit on the key, if it is an unshifted key of the digit row.
    mutating func append(_ text: KeyText, digit: UInt8?, isPlain: Bool) -> LineDoubt? {
        if let doubt = passStray() { return doubt }
        spelt.append(count: text.count) { text[$0] }
        if let digit, text.onlyScalar != nil {
            withDigits?.append(count: 1) { _ in 0x30 + digit }
        } else {
            withDigits?.append(count: text.count) { text[$0] }
            if text.isPrintable { countAtLastLetter = spelt.scalarCount }
        }
        hasPlainCharacter = hasPlainCharacter || isPlain
        return spelt.scalarCount > Limit.line.value ? .tooLong : nil
    }

    mutating func append(mapped bytes: [UInt8]) -> LineDoubt? {
        guard !bytes.isEmpty else { return nil }
        if let doubt = passStray() { return doubt }
        spelt.append(count: bytes.count) { bytes[$0] }
        withDigits?.append(count: bytes.count) { bytes[$0] }
        return spelt.scalarCount > Limit.line.value ? .tooLong : nil
    }

    mutating func erase() {
        spelt.removeLastScalar()
        withDigits?.removeLastScalar()
        let count = spelt.scalarCount
        partStarts = (min(partStarts.earlier, count), min(partStarts.latest, count))
        countAtLastLetter = min(countAtLastLetter, count)
    }

    mutating func add(_ key: StrayKey) {
        if hasCharacters, stray == nil || (key.standsInForCharacter && stray?.standsInForCharacter == false) {
            stray = key
        }
    }

    mutating func beginPart() { partStarts = (partStarts.latest, spelt.scalarCount) }

    mutating func keepOnlyLastPart() {
        spelt.removeFirst(scalars: partStarts.latest)
        withDigits?.removeFirst(scalars: partStarts.latest)
        countAtLastLetter = max(countAtLastLetter - partStarts.latest, 0)
        partStarts = (0, 0)
    }

    /// Throws the characters away. The Alt code that is under way stays, since it may spell the end of the line.
    mutating func discard() {
        spelt.removeAll()
        withDigits?.removeAll()
        countAtLastLetter = 0
        partStarts = (0, 0)
        stray = nil
        innerStray = nil
        hasDeadKey = false
        hasPlainCharacter = false
        altCodes.forgetDoubts()
    }

    mutating func clear() {
        discard()
        altCodes = AltCodes()
    }

    /// A character comes behind the key with no text.
    private mutating func passStray() -> LineDoubt? {
        guard let key = stray else { return nil }
        guard !key.standsInForCharacter else { return .strayKey }
        innerStray = innerStray ?? key
        stray = nil
        return nil
    }
}

extension DeviceInfo {
    /// True for a scanner that is read in the system's layout, though nobody has said that it is set to that one.
    var mayHaveOtherLayout: Bool { isDedicated && setup.layout == nil }
}

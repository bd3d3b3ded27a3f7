/// The characters of one line so far. Each step gives the doubt that it raises, if it raises one.
struct LineText {
    private(set) var scalars: [Unicode.Scalar] = []
    var altCode: AltCode?
    /// A key with no text, which is harmless unless a character follows.
    private(set) var stray: String?
    /// A dead key waits for its letter.
    var hasDeadKey: Bool = false
    private var hasOneDigitCode: Bool = false
    private var longestCode: Int = 0
    private var shortestHeldCode: Int?

    var isEmpty: Bool { scalars.isEmpty && altCode == nil && !hasDeadKey }

    /// The press without the effect of a dead key that belongs to another device, or to an earlier line.
    func own(_ press: Event) -> Event {
        var own = press
        if !hasDeadKey, let sequence = press.sequence {
            (own.text, own.isDead) = (KeyText(scalar: sequence.plainScalar), sequence.plainScalar == 0)
        }
        return own
    }

    mutating func append(_ text: String) -> LineDoubt? {
        guard !text.isEmpty else { return nil }
        if stray != nil { return .strayKey }
        scalars += text.unicodeScalars
        return scalars.count > Limit.line.value ? .tooLong : nil
    }

    /// What is known of the Alt codes stays, since the rest of the line must still be read to find its end.
    mutating func discard() {
        (scalars, stray, shortestHeldCode, hasDeadKey, hasOneDigitCode) = ([], nil, nil, false, false)
    }
    mutating func erase() { _ = scalars.popLast() }

    mutating func noteStray(_ name: String) {
        if !scalars.isEmpty { stray = stray ?? name }
    }

    /// Ends the Alt code that is under way. Nil if there is none.
    mutating func takeAltCode() -> Result<Unicode.Scalar, LineDoubt>? {
        guard let code = altCode.take() else { return nil }
        longestCode = max(longestCode, code.digitCount)
        if code.overlaps || (code.digitCount == 1 && code.holdsDigit) {
            shortestHeldCode = min(shortestHeldCode ?? .max, code.digitCount)
        }
        // One digit can't overlap another, but in a line whose digits are held together it may be two of a kind.
        hasOneDigitCode = hasOneDigitCode || code.digitCount == 1
        if hasOneDigitCode, shortestHeldCode != nil { shortestHeldCode = 1 }
        if let shortestHeldCode, shortestHeldCode < max(3, longestCode) { return .failure(.hiddenAltDigit) }
        return code.scalar.map(Result.success) ?? .failure(.badAltCode)
    }
}

/// The Alt codes of one line. Each is judged beside the others, since they all come from one scanner.
struct AltCodes {
    private var current: AltCode?
    private var hasOneDigitCode: Bool = false
    /// Whether a code has been filled up to three digits with a zero.
    private var isPadded: Bool = false
    private var longestCode: Int = 0
    private var shortestHeldCode: Int?

    var isUnderWay: Bool { current != nil }
    var takesHexDigits: Bool { current?.isHex == true }

    /// - Parameter digit: Nil for a key that is no digit, which spoils the code.
    mutating func press(_ key: KeyCode, digit: UInt8?) {
        current = current ?? AltCode()
        current?.press(key, digit: digit)
    }

    /// The keypad's plus has come, which hex digits follow.
    mutating func pressPlus() {
        if current == nil { current = AltCode(isHex: true) } else { current?.press(.keypadPlus, digit: nil) }
    }

    mutating func release(_ key: KeyCode) { current?.release(key) }

    /// Ends the code that is under way. Nil if there is none.
    mutating func take() -> Result<Unicode.Scalar, LineDoubt>? {
        guard let code = current else { return nil }
        current = nil
        longestCode = max(longestCode, code.digitCount)
        if code.overlaps || (code.digitCount == 1 && code.holdsDigit) {
            shortestHeldCode = min(shortestHeldCode ?? .max, code.digitCount)
        }
        // In a line whose Alt digits overlap, a code of one digit may really be that digit twice, as in 99.
        hasOneDigitCode = hasOneDigitCode || code.digitCount == 1
        if hasOneDigitCode, shortestHeldCode != nil { shortestHeldCode = 1 }
        if let shortestHeldCode, shortestHeldCode < max(code.isHex ? 4 : 3, longestCode) {
            return .failure(.hiddenAltDigit)
        }
        // Such a scanner sends no shorter code, and 107 that was cut short would spell the end of the line.
        guard !isPadded || code.digitCount >= 3 || code.hasLeadingZero else { return .failure(.badAltCode) }
        isPadded = isPadded || (code.digitCount == 3 && code.hasLeadingZero)
        return code.scalar.map(Result.success) ?? .failure(.badAltCode)
    }

    /// The code that is under way has been cut off.
    mutating func abandon() { current = nil }

    mutating func forgetDoubts() {
        hasOneDigitCode = false
        shortestHeldCode = nil
    }
}

private import Glibc

/// The characters of one line so far. Each step gives the doubt that it raises, if it raises one.
///
/// It keeps its room from line to line, and wipes each line when it is done with it.
struct LineText {
    /// When the line got its first key.
    var start: Microseconds = 0
    /// A dead key waits for its letter.
    var hasDeadKey: Bool = false
    /// A key with no text, which is harmless unless a character follows.
    private(set) var stray: Chord?
    /// UTF-8, with a NUL behind it.
    private var bytes: [UInt8] = [0]
    private var scalarCount: Int = 0
    /// How many of the bytes came ahead of the latest long silence.
    private var sizeAheadOfSilence: Int = 0
    private var altCode: AltCode?
    private var hasOneDigitCode: Bool = false
    private var longestCode: Int = 0
    private var shortestHeldCode: Int?

    init() { bytes.reserveCapacity(256) }

    private var size: Int { bytes.count - 1 }
    var hasCharacters: Bool { size > 0 }
    var isEmpty: Bool { !hasCharacters && altCode == nil && !hasDeadKey }
    var hasSilence: Bool { sizeAheadOfSilence > 0 }

    /// The NUL lies behind the end of the buffer that the body gets.
    func withBytes<Value>(_ body: (UnsafeBufferPointer<UInt8>) -> Value) -> Value {
        bytes.withUnsafeBufferPointer { body(UnsafeBufferPointer(rebasing: $0[..<size])) }
    }

    func string(in range: Range<Int>) -> String { String(decoding: bytes[range], as: UTF8.self) }

    /// The press without the effect of a dead key that belongs to another device, or to an earlier line.
    func own(_ press: Event) -> Event {
        guard !hasDeadKey, let sequence = press.sequence else { return press }
        var own = press
        own.text = KeyText(scalar: sequence.plainScalar)
        own.isDead = sequence.plainScalar == 0
        return own
    }

    mutating func append(count: Int, byte: (Int) -> UInt8) -> LineDoubt? {
        guard count > 0 else { return nil }
        guard stray == nil else { return .strayKey }
        for index in 0..<count {
            bytes[size] = byte(index)
            bytes.append(0)
            if Self.startsScalar(byte(index)) { scalarCount += 1 }
        }
        return scalarCount > Limit.line.value ? .tooLong : nil
    }

    mutating func erase() {
        guard let last = bytes[..<size].lastIndex(where: Self.startsScalar) else { return }
        scalarCount -= 1
        truncate(to: last)
    }

    mutating func noteStray(_ key: Chord) {
        if hasCharacters { stray = stray ?? key }
    }

    mutating func markSilence() { sizeAheadOfSilence = size }

    mutating func removePartAheadOfSilence() {
        let rest = size - sizeAheadOfSilence
        for index in 0..<rest { bytes[index] = bytes[sizeAheadOfSilence + index] }
        sizeAheadOfSilence = 0
        truncate(to: rest)
    }

    /// Throws the characters away. The Alt code that is under way stays, since it may spell the end of the line.
    mutating func discard() {
        truncate(to: 0)
        scalarCount = 0
        stray = nil
        hasDeadKey = false
        hasOneDigitCode = false
        shortestHeldCode = nil
    }

    mutating func clear() {
        discard()
        altCode = nil
        longestCode = 0
    }

    mutating func pressAltDigit(_ digit: UInt8, on key: KeyCode) {
        altCode = altCode ?? AltCode()
        altCode?.press(key, digit: digit)
    }

    mutating func releaseAltDigit(on key: KeyCode) { altCode?.release(key) }

    /// Ends the Alt code that is under way. Nil if there is none.
    mutating func takeAltCode() -> Result<Unicode.Scalar, LineDoubt>? {
        guard let code = altCode.take() else { return nil }
        longestCode = max(longestCode, code.digitCount)
        if code.overlaps || (code.digitCount == 1 && code.holdsDigit) {
            shortestHeldCode = min(shortestHeldCode ?? .max, code.digitCount)
        }
        // In a line whose Alt digits overlap, a code of one digit may really be that digit twice, as in 99.
        hasOneDigitCode = hasOneDigitCode || code.digitCount == 1
        if hasOneDigitCode, shortestHeldCode != nil { shortestHeldCode = 1 }
        if let shortestHeldCode, shortestHeldCode < max(3, longestCode) { return .failure(.hiddenAltDigit) }
        return code.scalar.map(Result.success) ?? .failure(.badAltCode)
    }

    private static func startsScalar(_ byte: UInt8) -> Bool { byte & 0xC0 != 0x80 }

    private mutating func truncate(to newSize: Int) {
        let excess = size - newSize
        bytes.withUnsafeMutableBytes { if let start = $0.baseAddress { explicit_bzero(start + newSize, excess) } }
        bytes.removeLast(excess)
        sizeAheadOfSilence = min(sizeAheadOfSilence, newSize)
    }
}

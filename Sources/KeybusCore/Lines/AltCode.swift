/// A character spelt with Alt and keypad digits, as scanners send it. The rules are those of Windows.
struct AltCode {
    /// True behind the keypad's plus, which makes the digits a code point in hex.
    let isHex: Bool
    private var number: UInt32 = 0
    private(set) var hasLeadingZero: Bool = false
    private var heldDigits: KeySet = KeySet()
    private(set) var digitCount: Int = 0
    /// True if a digit went down before the last was up. The same digit twice would then show only once.
    private(set) var overlaps: Bool = false

    init(isHex: Bool = false) { self.isHex = isHex }

    var holdsDigit: Bool { !heldDigits.isEmpty }

    /// - Parameter digit: Nil for a key that is no digit. The code then spells nothing.
    mutating func press(_ key: KeyCode, digit: UInt8?) {
        if digitCount == 0 { hasLeadingZero = digit == 0 }
        number = digit.map { min(number * (isHex ? 16 : 10) + UInt32($0), 0x110000) } ?? 0x110000
        digitCount += 1
        if holdsDigit { overlaps = true }
        heldDigits[key] = true
    }

    mutating func release(_ key: KeyCode) { heldDigits[key] = false }

    /// Nil if the digits spell no character.
    var scalar: Unicode.Scalar? {
        switch number {
        case 0: nil
        case _ where isHex: Unicode.Scalar(number)
        case 128..<160 where hasLeadingZero: Self.windows1252[Int(number) - 128]
        case 128..<256 where !hasLeadingZero: Self.codePage437[Int(number) - 128]
        default: Unicode.Scalar(number)
        }
    }

    private static let windows1252: [Unicode.Scalar] = Array(
        "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8D}Ž\u{8F}\u{90}‘’“”•–—˜™š›œ\u{9D}žŸ".unicodeScalars)
    private static let codePage437: [Unicode.Scalar] = [
        "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐",
        "└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{A0}",
    ].flatMap(\.unicodeScalars)
}

import KeybusCore

// Inlining these into the loop over evemu's events takes a long replay from 151 to 142 million instructions.
extension Scanner {
    static var tooLarge: Int64 { 1 << 40 }

    /// Digits in base 10 or 16. A number too large for any field comes back as `tooLarge`.
    @inline(__always) mutating func number(radix: UInt32) -> Int64? {
        let start = position
        var value = fourDigits(radix: radix) ?? 0
        while position < end, case let digit = Self.digit(position.pointee, radix: radix), digit < radix {
            value = min(value &* Int64(radix) &+ Int64(digit), Self.tooLarge)
            position += 1
        }
        return position == start ? nil : value
    }

    @inline(__always) mutating func signedNumber(radix: UInt32) -> Int64? {
        let isNegative = skip("-")
        return number(radix: radix).map { isNegative ? -$0 : $0 }
    }

    /// White space and then a number in base 10 or 16. A sign is allowed only in base 10.
    @inline(__always) mutating func field(radix: UInt32) -> Int64? {
        if count > 5, position[0] == 0x20, position[5] <= 0x20 {
            var digits = self
            digits.position += 1
            if let value = digits.fourDigits(radix: radix) {
                self = digits
                return value
            }
        }
        var rest = self
        defer { self = rest }
        return rest.fieldOfAnyWidth(radix: radix)
    }

    private mutating func fieldOfAnyWidth(radix: UInt32) -> Int64? {
        !skipBlanks() ? nil : radix == 10 ? signedNumber(radix: 10) : number(radix: 16)
    }

    /// `seconds.fraction`, as microseconds.
    @inline(__always) mutating func timestamp() -> Microseconds? {
        guard let seconds = number(radix: 10), skip("."), isAtDigit else { return nil }
        var fraction = Scanner(UnsafeRawBufferPointer(start: position, count: min(count, 6)))
        var microseconds = fraction.number(radix: 10) ?? 0
        for _ in (fraction.position - position)..<6 { microseconds &*= 10 }
        position = fraction.position
        while isAtDigit { position += 1 }
        return seconds >= Self.tooLarge ? .max : seconds &* 1_000_000 &+ microseconds
    }

    @inline(__always) private static func digit(_ byte: UInt8, radix: UInt32) -> UInt32 {
        let (decimal, letter) = (UInt32(byte) &- 0x30, UInt32(byte | 0x20) &- 0x61)
        return radix == 10 || decimal < 10 ? decimal : letter < 6 ? letter &+ 10 : .max
    }

    /// Most of evemu's numbers have four digits, and those are read as one word, with a byte for each.
    @inline(__always) private mutating func fourDigits(radix: UInt32) -> Int64? {
        guard count >= 4 else { return nil }
        let (word, ones) = (
            UInt32(littleEndian: UnsafeRawPointer(position).loadUnaligned(as: UInt32.self)), UInt32(0x0101_0101)
        )
        let digits = ((word & (ones &* 0x0F)) &+ (radix == 16 ? ((word &>> 6) & ones) &* 9 : 0)) & (ones &* 0x0F)
        let letters = ((digits &+ ones &* 6) &>> 4) & ones
        // Only real digits come out the same when they are spelt again.
        guard digits &+ ones &* 0x30 &+ letters &* 0x27 == word, radix == 16 || letters == 0 else { return nil }
        let pairs = (digits &* radix &+ (digits &>> 8)) & 0x00FF_00FF
        position += 4
        return Int64((pairs &* (radix &* radix) &+ (pairs &>> 16)) & 0xFFFF)
    }
}

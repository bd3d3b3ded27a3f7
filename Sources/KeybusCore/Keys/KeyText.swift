/// The UTF-8 text of one key, stored inline so that an event owns no memory.
package struct KeyText: Equatable, Sendable, CustomStringConvertible {
    /// The longest result in the stock Compose tables is well under this.
    package static var capacity: Int { 31 }

    /// Eight bytes to a word, and the count in the last byte. The compiler would copy an array of bytes one by one.
    private var words: InlineArray<4, UInt64> = InlineArray(repeating: 0)

    package init() {}

    /// Keeps as many whole characters as fit.
    package init(utf8: UnsafeRawBufferPointer) {
        var count = min(utf8.count, Self.capacity)
        while count > 0, count < utf8.count, utf8[count] & 0xC0 == 0x80 { count -= 1 }
        for index in 0..<count { words[index / 8] |= UInt64(utf8[index]) << (index % 8 * 8) }
        words[3] |= UInt64(count) << 56
    }

    package init(_ string: String) {
        var string = string
        self = string.withUTF8 { KeyText(utf8: UnsafeRawBufferPointer($0)) }
    }

    /// Empty for 0, and for what is no Unicode scalar.
    package init(scalar: UInt32) { self.init(Unicode.Scalar(scalar).map { scalar == 0 ? "" : String($0) } ?? "") }

    package var count: Int { Int(words[3] >> 56) }
    package var isEmpty: Bool { count == 0 }
    package subscript(index: Int) -> UInt8 { UInt8(truncatingIfNeeded: words[index >> 3] &>> (index * 8)) }

    /// The first Unicode scalar, or 0 if there is none.
    package var firstScalar: UInt32 {
        let lead = self[0]
        guard lead >= 0x80 else { return UInt32(lead) }
        let size = min((~lead).leadingZeroBitCount, count, 4)
        var scalar = UInt32(lead & (0x7F >> size))
        for index in 1..<max(size, 1) { scalar = scalar << 6 | UInt32(self[index] & 0x3F) }
        return scalar
    }

    /// Nil unless the text is exactly one Unicode scalar.
    package var onlyScalar: Unicode.Scalar? {
        Unicode.Scalar(firstScalar).flatMap { !isEmpty && UTF8.width($0) == count ? $0 : nil }
    }

    package var isPrintable: Bool { Self.isPrintable(firstScalar) }

    package static func isPrintable(_ scalar: UInt32) -> Bool { scalar >= 0x20 && !(0x7F...0x9F).contains(scalar) }

    /// True for the text of Enter, Ctrl+M and Ctrl+J.
    package var endsLine: Bool { count == 1 && (self[0] == 0x0A || self[0] == 0x0D) }

    package var description: String { String(decoding: (0..<count).map { self[$0] }, as: UTF8.self) }

    package static func == (left: KeyText, right: KeyText) -> Bool {
        left.count == right.count && (0..<left.count).allSatisfy { left[$0] == right[$0] }
    }
}

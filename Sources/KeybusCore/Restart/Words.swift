/// Writes the words of one saved record. It allocates nothing.
package struct WordWriter {
    private let room: UnsafeMutableBufferPointer<UInt64>
    /// How many words were given. That may be more than there was room for.
    private(set) var count: Int = 0

    init(_ room: UnsafeMutableBufferPointer<UInt64>) { self.room = room }

    package mutating func put(_ number: some BinaryInteger) {
        if count < room.count { room[count] = UInt64(truncatingIfNeeded: number) }
        count += 1
    }

    mutating func put(_ flag: Bool) { put(flag ? 1 : 0) }

    mutating func put(_ text: String?) {
        put(text.map { $0.utf8.count + 1 } ?? 0)
        var (word, shift): (UInt64, UInt64) = (0, 0)
        for byte in (text ?? "").utf8 {
            word |= UInt64(byte) << shift
            shift = (shift + 8) % 64
            guard shift == 0 else { continue }
            put(word)
            word = 0
        }
        if shift > 0 { put(word) }
    }
}

/// What was saved can't be used: it is damaged, or another version has written it.
package struct UnusableState: Error {}

/// Reads what a `WordWriter` has written, and refuses whatever is out of range.
package struct WordReader {
    private var rest: Slice<UnsafeMutableBufferPointer<UInt64>>

    init(_ words: Slice<UnsafeMutableBufferPointer<UInt64>>) { rest = words }

    package mutating func word() throws(UnusableState) -> UInt64 {
        guard !rest.isEmpty else { throw UnusableState() }
        return rest.removeFirst()
    }

    mutating func number<Number: BinaryInteger>() throws(UnusableState) -> Number {
        guard let number = Number(exactly: try word()) else { throw UnusableState() }
        return number
    }

    /// A time, a count or the number of an entry, which is small enough to add to.
    mutating func bounded() throws(UnusableState) -> UInt64 {
        let word = try word()
        guard word <= Microseconds.latest else { throw UnusableState() }
        return word
    }

    mutating func time() throws(UnusableState) -> Microseconds { Microseconds(try bounded()) }
    mutating func flag() throws(UnusableState) -> Bool { try word() != 0 }

    mutating func text() throws(UnusableState) -> String? {
        let size = Int(try bounded()) - 1
        guard size >= 0 else { return nil }
        guard size <= 8 * rest.count else { throw UnusableState() }
        let words = Array(rest.prefix((size + 7) / 8))
        rest.removeFirst(words.count)
        return String(
            decoding: (0..<size).map { UInt8(truncatingIfNeeded: words[$0 / 8] >> ($0 % 8 * 8)) }, as: UTF8.self)
    }

    mutating func list<Element>(of element: (inout WordReader) throws(UnusableState) -> Element) throws(UnusableState)
        -> [Element]
    {
        let count = Int(try bounded())
        guard count <= rest.count else { throw UnusableState() }
        var elements: [Element] = []
        for _ in 0..<count { elements.append(try element(&self)) }
        return elements
    }
}

/// Finds damage. It is no defence against forgery, which nobody but the service could try.
struct Checksum {
    private(set) var value: UInt64 = 0x9E37_79B9_7F4A_7C15

    mutating func add(_ word: UInt64) {
        value = (value ^ word) &* 0xBF58_476D_1CE4_E5B9
        value ^= value >> 29
    }
}

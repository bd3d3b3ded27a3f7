/// A set of keys that lives inline and never allocates. A code out of range is never a member.
package struct KeySet: Sequence, Equatable, Sendable {
    // `KeyCode.limit` bits fit in 13 words.
    private var words: InlineArray<13, UInt64> = InlineArray(repeating: 0)

    package init() {}

    package init(_ keys: some Sequence<KeyCode>) {
        for key in keys { self[key] = true }
    }

    package subscript(key: KeyCode) -> Bool {
        get {
            let word = Int(key.rawValue >> 6)
            return word < 13 && words[word] & (1 &<< UInt64(key.rawValue & 63)) != 0
        }
        set {
            let (word, bit) = (Int(key.rawValue >> 6), UInt64(1) &<< UInt64(key.rawValue & 63))
            guard word < 13 else { return }
            if newValue { words[word] |= bit } else { words[word] &= ~bit }
        }
    }

    package var isEmpty: Bool {
        var any: UInt64 = 0
        for word in 0..<13 { any |= words[word] }
        return any == 0
    }

    package func subtracting(_ other: KeySet) -> KeySet {
        var result = self
        for word in 0..<13 { result.words[word] &= ~other.words[word] }
        return result
    }

    package func intersection(_ other: KeySet) -> KeySet { subtracting(subtracting(other)) }

    package func union(_ other: KeySet) -> KeySet {
        var result = self
        for word in 0..<13 { result.words[word] |= other.words[word] }
        return result
    }

    package static func == (left: KeySet, right: KeySet) -> Bool {
        (0..<13).allSatisfy { left.words[$0] == right.words[$0] }
    }

    package func makeIterator() -> Iterator { Iterator(remaining: self) }

    /// Gives the keys in code order.
    package struct Iterator: IteratorProtocol {
        fileprivate var remaining: KeySet

        package mutating func next() -> KeyCode? {
            for word in 0..<13 where remaining.words[word] != 0 {
                let bit = remaining.words[word].trailingZeroBitCount
                remaining.words[word] &= remaining.words[word] - 1
                return KeyCode(rawValue: UInt16(word * 64 + bit))
            }
            return nil
        }
    }
}

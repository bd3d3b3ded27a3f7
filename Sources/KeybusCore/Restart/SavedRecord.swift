private import Synchronization

/// A few words that are whole whenever the process is killed.
///
/// There are two copies. A write fills the one that is not in use, and then one word switches to it. That word also holds
/// the copy's checksum.
package struct SavedRecord {
    private let words: UnsafeMutableBufferPointer<UInt64>

    init(_ words: Slice<UnsafeMutableBufferPointer<UInt64>>) {
        self.words = UnsafeMutableBufferPointer(rebasing: words)
    }

    /// How many words a record takes that holds so many.
    static func size(holding count: Int) -> Int { 1 + 2 * (1 + count) }

    package var isBlank: Bool { words[0] == 0 }

    /// What doesn't fit leaves a record that can't be read.
    package func write(_ body: (inout WordWriter) -> Void) {
        let half = ~words[0] & 1
        let copy = copy(half)
        var writer = WordWriter(UnsafeMutableBufferPointer(rebasing: copy.dropFirst()))
        body(&writer)
        copy[0] = UInt64(writer.count)
        let selector = Self.checksum(of: copy.prefix(1 + writer.count)) | half
        atomicMemoryFence(ordering: .releasing)
        words[0] = selector
        atomicMemoryFence(ordering: .releasing)
    }

    package func read() throws(UnusableState) -> WordReader {
        let copy = copy(words[0] & 1)
        guard copy[0] < copy.count, Self.checksum(of: copy.prefix(1 + Int(copy[0]))) == words[0] & ~1 else {
            throw UnusableState()
        }
        return WordReader(copy.dropFirst().prefix(Int(copy[0])))
    }

    func erase() { words[0] = 0 }

    private func copy(_ half: UInt64) -> UnsafeMutableBufferPointer<UInt64> {
        let size = (words.count - 1) / 2
        return UnsafeMutableBufferPointer(rebasing: words.dropFirst(1 + Int(half) * size).prefix(size))
    }

    /// Never 0, and with its lowest bit free.
    private static func checksum(of words: Slice<UnsafeMutableBufferPointer<UInt64>>) -> UInt64 {
        var checksum = Checksum()
        for word in words { checksum.add(word) }
        return checksum.value << 2 | 2
    }
}

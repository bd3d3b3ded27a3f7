/// SipHash-2-4, a keyed hash, over whole words. `Hasher` is the same function, but takes a new key in each process.
package struct SipHash: Sendable {
    package let key: (UInt64, UInt64)

    package init(key: (UInt64, UInt64)) { self.key = key }

    package func hash(_ words: [UInt64]) -> UInt64 {
        var (a, b) = (key.0 ^ 0x736F_6D65_7073_6575, key.1 ^ 0x646F_7261_6E64_6F6D)
        var (c, d) = (key.0 ^ 0x6C79_6765_6E65_7261, key.1 ^ 0x7465_6462_7974_6573)
        func rotated(_ word: UInt64, by bits: UInt64) -> UInt64 { word << bits | word >> (64 - bits) }
        func mix(rounds: Int) {
            for _ in 0..<rounds {
                (a, c) = (a &+ b, c &+ d)
                (b, d) = (rotated(b, by: 13) ^ a, rotated(d, by: 16) ^ c)
                (a, c) = (rotated(a, by: 32) &+ d, c &+ b)
                (b, d) = (rotated(b, by: 17) ^ c, rotated(d, by: 21) ^ a)
                c = rotated(c, by: 32)
            }
        }
        // The last word has the length in bytes in its top byte.
        for index in 0...words.count {
            let word = index < words.count ? words[index] : UInt64(truncatingIfNeeded: words.count) << 59
            d ^= word
            mix(rounds: 2)
            a ^= word
        }
        c ^= 0xFF
        mix(rounds: 4)
        return a ^ b ^ c ^ d
    }
}

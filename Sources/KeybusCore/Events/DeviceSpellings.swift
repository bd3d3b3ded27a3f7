private import Glibc

/// The texts by which a pattern can name one device.
///
/// A request may try hundreds of patterns on each of hundreds of devices while no key is read. So a pattern goes to
/// `fnmatch` only with a text that has all of its plain characters.
package struct DeviceSpellings: Sendable {
    /// Which ASCII characters a text has.
    fileprivate struct Letters {
        private var low: UInt64 = 0
        private var high: UInt64 = 0

        mutating func insert(_ byte: UInt8) {
            if byte < 64 { low |= 1 &<< UInt64(byte) } else if byte < 128 { high |= 1 &<< UInt64(byte - 64) }
        }

        func isSubset(of other: Letters) -> Bool { low & ~other.low == 0 && high & ~other.high == 0 }
    }

    private var spellings: [(text: String, letters: Letters)] = []

    init(_ texts: [String]) {
        for text in texts where !spellings.contains(where: { $0.text == text }) {
            var letters = Letters()
            for byte in text.utf8 { letters.insert(byte) }
            spellings.append((text, letters))
        }
    }

    /// Patterns that have been read once, to be tried on many devices.
    package struct Patterns: Sendable {
        fileprivate let all: [(text: String, needed: Letters)]

        package init(_ texts: [String]) { all = texts.map { ($0, DeviceSpellings.plainLetters(of: $0)) } }
    }

    package func match(_ patterns: Patterns) -> Bool {
        patterns.all.contains { pattern, needed in
            spellings.contains { text, letters in
                // Equality comes first, so that a name with brackets can be pasted as it is.
                needed.isSubset(of: letters) && (text == pattern || fnmatch(pattern, text, 0) == 0)
            }
        }
    }

    /// Those ahead of the first bracket, backslash or other than ASCII, behind which a character may stand for others.
    private static func plainLetters(of pattern: String) -> Letters {
        var (pattern, letters) = (pattern, Letters())
        pattern.withUTF8 { bytes in
            for byte in bytes where byte != UInt8(ascii: "*") && byte != UInt8(ascii: "?") {
                guard byte < 128, byte != UInt8(ascii: "["), byte != UInt8(ascii: "\\") else { return }
                letters.insert(byte)
            }
        }
        return letters
    }
}

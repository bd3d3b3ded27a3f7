/// How far a reader of lines has got.
package struct ReadingPlace: Equatable, Sendable {
    /// Names the stream that the reader had.
    package var stream: UInt64
    /// How many of the history's entries that stream had read.
    package var entries: UInt64
    /// Every line that a silence had ended by this time has been given.
    package var time: Microseconds
    /// What shared devices typed after this time has not been given.
    package var sharedTime: Microseconds

    package init(stream: UInt64, entries: UInt64, time: Microseconds, sharedTime: Microseconds) {
        self.stream = stream
        self.entries = entries
        self.time = time
        self.sharedTime = sharedTime
    }
}

/// A reader's place as the reader holds it: a text of one length that shows nothing, not even a count of keys.
package struct Cursor: Equatable, Sendable {
    private static var mark: String { "c1-" }
    package static var length: Int { mark.utf8.count + 5 * 16 }
    /// Asks for a stream with cursors that starts now. Its text is empty.
    package static var now: Cursor { Cursor(words: []) }

    /// Stands for a cursor that has been lost. No service knows it, so it gets the drop `missed`.
    package static var unknown: Cursor { Cursor(words: [0, 0, 0, 0, 0]) }

    /// A tag, and then the four words of the place.
    fileprivate let words: [UInt64]

    fileprivate init(words: [UInt64]) { self.words = words }

    /// Nil unless the text is empty or has the form of a cursor.
    package init?(text: String) {
        let digits = Array(text.utf8.dropFirst(Self.mark.utf8.count))
        guard text.isEmpty || (text.utf8.starts(with: Self.mark.utf8) && text.utf8.count == Self.length),
            digits.allSatisfy({ (0x30...0x39).contains($0) || (0x61...0x66).contains($0) })
        else { return nil }
        words = stride(from: 0, to: digits.count, by: 16).compactMap { start in
            UInt64(String(decoding: digits[start..<start + 16], as: UTF8.self), radix: 16)
        }
    }

    package var text: String { words.isEmpty ? "" : Self.mark + words.map { $0.hex(16) }.joined() }
}

/// Makes cursors that only the service can read, and only for the user who got them.
///
/// The tag is a keyed hash of the user and the place. It both proves the cursor to be genuine, and chooses the masks that
/// hide the place.
package struct CursorSeal: Sendable {
    private let sipHash: SipHash

    package init(key: (UInt64, UInt64) = (.random(in: 0 ... .max), .random(in: 0 ... .max))) {
        sipHash = SipHash(key: key)
    }

    var key: (UInt64, UInt64) { sipHash.key }

    package func cursor(for place: ReadingPlace, of user: UInt32) -> Cursor {
        let (time, sharedTime) = (UInt64(bitPattern: place.time), UInt64(bitPattern: place.sharedTime))
        var words = [UInt64(user), place.stream, place.entries, time, sharedTime]
        words[0] = sipHash.hash(words)
        mask(&words)
        return Cursor(words: words)
    }

    /// Nil for the cursor of another user, or of a history that is gone.
    package func place(of cursor: Cursor, for user: UInt32) -> ReadingPlace? {
        guard let tag = cursor.words.first else { return nil }
        var words = cursor.words
        mask(&words)
        words[0] = UInt64(user)
        guard sipHash.hash(words) == tag else { return nil }
        return ReadingPlace(
            stream: words[1], entries: words[2], time: Int64(bitPattern: words[3]),
            sharedTime: Int64(bitPattern: words[4]))
    }

    /// Hides the words behind the tag, or brings them out again.
    private func mask(_ words: inout [UInt64]) {
        for index in 1..<words.count { words[index] ^= sipHash.hash([words[0], UInt64(index - 1)]) }
    }
}

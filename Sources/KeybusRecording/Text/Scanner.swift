import Glibc
import KeybusCore

/// A position in one line of bytes. It is valid only while the line's buffer is.
struct Scanner {
    var position: UnsafePointer<UInt8>
    private(set) var end: UnsafePointer<UInt8>

    var isAtEnd: Bool { position >= end }
    var count: Int { end - position }
    var bytes: UnsafeBufferPointer<UInt8> { UnsafeBufferPointer(start: position, count: count) }
    /// The next byte, or 0 at the end.
    var next: UInt8 { position < end ? position.pointee : 0 }
    var isAtDigit: Bool { next &- 0x30 < 10 }

    var endsInInterrupt: Bool { count >= 2 && end[-2] == 0x5E && end[-1] == 0x43 }

    /// The rest of the line, with U+FFFD for whatever isn't UTF-8.
    var text: String { String(decoding: bytes, as: UTF8.self) }

    init(_ bytes: UnsafeRawBufferPointer) {
        position = bytes.baseAddress?.assumingMemoryBound(to: UInt8.self) ?? ("" as StaticString).utf8Start
        end = position + bytes.count
    }

    /// Skips white space, and says whether there was any.
    @discardableResult mutating func skipBlanks() -> Bool {
        guard next == 0x20 || next == 0x09 else { return false }
        repeat { position += 1 } while position < end && position.pointee <= 0x20 && (next == 0x20 || next == 0x09)
        return true
    }

    mutating func trimEnd() {
        while position < end, end[-1] == 0x20 || end[-1] == 0x09 || end[-1] == 0x0D { end -= 1 }
    }

    func isAt(oneOf characters: String) -> Bool { characters.utf8.contains(next) }
    func ends(inOneOf characters: String) -> Bool { bytes.last.map(characters.utf8.contains) ?? false }

    func starts(with text: StaticString) -> Bool {
        count >= text.utf8CodeUnitCount && memcmp(position, text.utf8Start, text.utf8CodeUnitCount) == 0
    }

    func equals(_ text: StaticString) -> Bool { count == text.utf8CodeUnitCount && starts(with: text) }

    @discardableResult mutating func skip(_ text: StaticString) -> Bool {
        guard starts(with: text) else { return false }
        position += text.utf8CodeUnitCount
        return true
    }

    /// Skips the text if a space follows it.
    mutating func skip(word: Scanner) -> Bool {
        guard count > word.count, position[word.count] == 0x20, memcmp(position, word.position, word.count) == 0
        else { return false }
        position += word.count
        return true
    }

    mutating func advance() { position = min(position + 1, end) }

    /// Splits off that many bytes, or all if there are fewer.
    mutating func take(_ length: Int) -> Scanner {
        var head = self
        position += min(length, count)
        head.end = position
        return head
    }

    /// The rest of the line after the first occurrence of the text.
    func after(_ text: StaticString) -> Scanner? {
        var rest = self
        while let found = memchr(rest.position, Int32(text.utf8Start.pointee), rest.count) {
            rest.position = UnsafePointer(found.assumingMemoryBound(to: UInt8.self))
            if rest.skip(text) { return rest }
            rest.position += 1
        }
        return nil
    }

    func contains(_ text: StaticString) -> Bool { after(text) != nil }
}

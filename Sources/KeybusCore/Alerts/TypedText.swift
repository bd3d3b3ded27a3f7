private import Glibc

/// A prompt's text, or a part of it. It has one place in memory, which is wiped at the end.
///
/// It is safe to send, since only its maker changes it, and never after handing it on.
package final class TypedText: Hashable, @unchecked Sendable {
    private let storage: UnsafeMutableBufferPointer<UInt8>
    private var size: Int = 0

    /// - Parameter capacity: In bytes. The text never moves, so it can't grow past this.
    package init(capacity: Int) {
        storage = .allocate(capacity: capacity + 1)
        storage.initialize(repeating: 0)
    }

    package convenience init(_ text: String) {
        self.init(capacity: text.utf8.count)
        for byte in text.utf8 { append(byte) }
    }

    deinit {
        clear()
        storage.deallocate()
    }

    /// UTF-8, with a NUL behind it.
    package var bytes: UnsafeBufferPointer<UInt8> { UnsafeBufferPointer(rebasing: storage[..<size]) }
    /// A copy that nobody will wipe.
    package var string: String { String(decoding: bytes, as: UTF8.self) }
    /// In Unicode scalars.
    var count: Int { bytes.count(where: Self.startsScalar) }

    /// Whether the bytes are valid UTF-8, and each scalar passes the test.
    package func allScalars(satisfy test: (UInt32) -> Bool) -> Bool {
        var passes = true
        let isInvalid = transcode(bytes.makeIterator(), from: UTF8.self, to: UTF32.self, stoppingOnError: true) {
            if !test($0) { passes = false }
        }
        return passes && !isInvalid
    }

    func hasRoom(for text: KeyText, within limit: Int) -> Bool {
        count + (0..<text.count).count { Self.startsScalar(text[$0]) } <= limit
    }

    package func append(_ byte: UInt8) {
        guard size + 1 < storage.count else { return }
        storage[size] = byte
        size += 1
    }

    func append(_ text: KeyText) { for index in 0..<text.count { append(text[index]) } }
    func append(_ text: TypedText) { for byte in text.bytes { append(byte) } }
    func removeLast() { truncate(to: bytes.lastIndex(where: Self.startsScalar) ?? 0) }
    func clear() { truncate(to: 0) }

    package static func == (left: TypedText, right: TypedText) -> Bool { left.bytes.elementsEqual(right.bytes) }
    package func hash(into hasher: inout Hasher) { hasher.combine(size) }

    private static func startsScalar(_ byte: UInt8) -> Bool { byte & 0xC0 != 0x80 }

    private func truncate(to newSize: Int) {
        if let start = storage.baseAddress { explicit_bzero(start + newSize, size - newSize) }
        size = newSize
    }
}

private import Glibc

/// What is typed into a prompt. It has one place in memory, which is wiped at the end.
///
/// It is safe to send, since only the prompt changes it, and never after the answer has been given.
package final class TypedText: Hashable, @unchecked Sendable {
    private let storage: UnsafeMutableBufferPointer<UInt8>
    private var size: Int = 0

    package init(_ text: String = "") {
        storage = .allocate(capacity: max(4 * Limit.prompt.value, text.utf8.count) + 1)
        storage.initialize(repeating: 0)
        size = storage.initialize(fromContentsOf: text.utf8)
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

    func append(_ text: KeyText, limit: Int) {
        guard count + (0..<text.count).count(where: { Self.startsScalar(text[$0]) }) <= limit else { return }
        for index in 0..<text.count { storage[size + index] = text[index] }
        size += text.count
    }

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

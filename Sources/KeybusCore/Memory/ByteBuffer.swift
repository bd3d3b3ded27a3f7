private import Glibc

/// A queue of bytes that allocates only when it outgrows its room. It leaves no copy behind when it moves them.
package final class ByteBuffer {
    private let usualCapacity: Int
    private var storage: UnsafeMutableRawPointer
    private var capacity: Int
    private var start: Int = 0
    private var end: Int = 0

    package init(capacity: Int) {
        usualCapacity = capacity
        self.capacity = capacity
        storage = .allocate(byteCount: capacity, alignment: 16)
    }

    deinit {
        explicit_bzero(storage, end)
        storage.deallocate()
    }

    package var count: Int { end - start }
    package var isEmpty: Bool { end == start }

    /// Valid until the buffer next changes.
    package var bytes: UnsafeRawBufferPointer { UnsafeRawBufferPointer(start: storage + start, count: end - start) }

    /// Room for at least that many bytes at the end. `commit` says how many were written.
    package func room(for size: Int) -> UnsafeMutableRawPointer {
        if end + size > capacity {
            move(toCapacity: (count + size) * 2 <= capacity ? capacity : max(capacity * 2, count + size))
        }
        return storage + end
    }

    package func commit(_ size: Int) { end += size }

    package func append(_ bytes: UnsafeRawBufferPointer) {
        guard let base = bytes.baseAddress else { return }
        room(for: bytes.count).copyMemory(from: base, byteCount: bytes.count)
        end += bytes.count
    }

    package func append(_ byte: UInt8) {
        room(for: 1).storeBytes(of: byte, as: UInt8.self)
        end += 1
    }

    package func append(_ text: String) {
        var text = text
        text.withUTF8 { append(UnsafeRawBufferPointer($0)) }
    }

    package func removeFirst(_ size: Int) {
        start += size
        if start >= end { removeAll() }
    }

    package func removeAll() {
        start = 0
        end = 0
    }

    /// Removes bytes that may hold a secret.
    package func wipeFirst(_ size: Int) {
        explicit_bzero(storage + start, size)
        removeFirst(size)
    }

    /// Gives back the memory of a burst, once the buffer is empty.
    package func shrink() {
        if capacity > usualCapacity, isEmpty { move(toCapacity: usualCapacity) }
    }

    private func move(toCapacity newCapacity: Int) {
        let target = newCapacity == capacity ? storage : .allocate(byteCount: newCapacity, alignment: 16)
        target.copyMemory(from: storage + start, byteCount: count)
        let kept = target == storage ? count : 0
        explicit_bzero(storage + kept, end - kept)
        if target != storage { storage.deallocate() }
        storage = target
        capacity = newCapacity
        end = count
        start = 0
    }
}

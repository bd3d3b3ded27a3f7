private import Glibc

/// UTF-8 that keeps its room from line to line, and wipes whatever it gives up.
struct LineBytes {
    private(set) var scalarCount: Int = 0
    private var bytes: [UInt8] = []

    init(capacity: Int) { bytes.reserveCapacity(capacity) }

    func withBytes<Value>(_ body: (UnsafeBufferPointer<UInt8>) -> Value) -> Value {
        bytes.withUnsafeBufferPointer(body)
    }

    mutating func append(count: Int, byte: (Int) -> UInt8) {
        for index in 0..<count {
            bytes.append(byte(index))
            if !UTF8.isContinuation(byte(index)) { scalarCount += 1 }
        }
    }

    mutating func removeLastScalar() {
        guard let last = bytes.lastIndex(where: { !UTF8.isContinuation($0) }) else { return }
        scalarCount -= 1
        truncate(to: last)
    }

    mutating func removeFirst(scalars count: Int) {
        var start = 0
        for _ in 0..<min(count, scalarCount) {
            repeat { start += 1 } while start < bytes.count && UTF8.isContinuation(bytes[start])
        }
        for index in start..<bytes.count { bytes[index - start] = bytes[index] }
        scalarCount = max(scalarCount - count, 0)
        truncate(to: bytes.count - start)
    }

    mutating func removeAll() {
        scalarCount = 0
        truncate(to: 0)
    }

    private mutating func truncate(to size: Int) {
        let excess = bytes.count - size
        bytes.withUnsafeMutableBytes { if let start = $0.baseAddress { explicit_bzero(start + size, excess) } }
        bytes.removeLast(excess)
    }
}

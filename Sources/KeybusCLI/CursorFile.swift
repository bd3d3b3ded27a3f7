import Glibc
import KeybusCore
import KeybusSystem

/// The file in which `lines --cursor-file` keeps its place.
final class CursorFile {
    /// What the file held at the start.
    let cursor: Cursor
    private let path: String
    private let file: Descriptor
    private var saved: Cursor

    init(_ path: String) throws(KeybusError) {
        self.path = path
        let buffer = ByteBuffer(capacity: 1024)
        file = try attempting("use \(path)", next: "Give --cursor-file a file in a folder that you may write to.") {
            () throws(SystemFailure) in
            let file = try Descriptor(opening: path, O_RDWR | O_CREAT | O_NONBLOCK, mode: 0o600)
            // Only a file that can be overwritten in place will do.
            _ = try checked { lseek(file.number, 0, SEEK_SET) }
            _ = try file.read(into: buffer, atMost: 1024)
            return file
        }
        let bytes = withExtendedLifetime(buffer) { Array(buffer.bytes) }
        // A power cut can leave a file with its size and none of its bytes.
        let isWiped = (1...Cursor.length + 1).contains(bytes.count) && bytes.allSatisfy { $0 == 0 }
        let text = ByteOrderMark.removed(from: String(decoding: bytes, as: UTF8.self)).trimmed
        guard bytes.count < 1024, let found = isWiped ? .unknown : Cursor(text: text) else {
            throw usageError(
                "\(path) holds something other than a cursor, and is left as it is. Give --cursor-file a file of its own, or remove this one."
            )
        }
        cursor = found
        saved = found
        // Every later write has the same length, so that a kill can't leave half of one.
        guard bytes.count != Cursor.length + 1 else { return }
        try write(found)
        _ = ftruncate(file.number, off_t(Cursor.length + 1))
    }

    func save(_ cursor: Cursor?) throws(KeybusError) {
        guard let cursor, cursor != saved else { return }
        try write(cursor)
        saved = cursor
    }

    private func write(_ cursor: Cursor) throws(KeybusError) {
        let bytes = Array((cursor.text.filled(to: Cursor.length) + "\n").utf8)
        try attempting("write to \(path)", next: "Make room, or give --cursor-file another file.") {
            () throws(SystemFailure) in
            guard try checked({ pwrite(file.number, bytes, bytes.count, 0) }) == bytes.count else {
                throw SystemFailure(code: ENOSPC)
            }
        }
    }
}

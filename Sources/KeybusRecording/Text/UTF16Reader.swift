import Glibc
import KeybusCore

/// Converts UTF-16 with a byte order mark, as Notepad and PowerShell save it, for the text reader.
final class UTF16Reader: FormatReader {
    private let converter: iconv_t
    private let converted: ByteBuffer = ByteBuffer(capacity: 1 << 16)
    private let text: TextReader

    init(batch: RecordingBatch) throws(Damage) {
        guard let opened = iconv_open("UTF-8//IGNORE", "UTF-16"), Int(bitPattern: opened) != -1 else {
            throw Damage(line: nil, "this system's iconv can't read UTF-16. Save the file as UTF-8")
        }
        converter = opened
        text = TextReader(batch: batch)
    }

    deinit { iconv_close(converter) }

    func consume(_ bytes: UnsafeRawBufferPointer) throws(Damage) -> Int {
        // Two bytes of UTF-16 become three of UTF-8 at most.
        let room = bytes.count * 2
        var source = UnsafeMutablePointer(mutating: bytes.baseAddress?.assumingMemoryBound(to: CChar.self))
        var target = Optional(converted.room(for: room).assumingMemoryBound(to: CChar.self))
        var (unread, unused) = (bytes.count, room)
        // It fails only on a character that is cut short, which then stays unread, or on one that it has skipped.
        iconv(converter, &source, &unread, &target, &unused)
        converted.commit(room - unused)
        converted.removeFirst(try text.consume(converted.bytes))
        return bytes.count - unread
    }

    func finish(rest: UnsafeRawBufferPointer) throws(Damage) { try text.finish(rest: converted.bytes) }
}

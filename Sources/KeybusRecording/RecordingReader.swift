import KeybusCore

/// Reads one recording of any format, which it finds from the content. It does no I/O: the caller feeds it.
///
/// When a call throws, `batch` holds the events ahead of the damage.
package final class RecordingReader {
    /// The least common multiple of the two sizes of `input_event`.
    private static var bytesToDecide: Int { 48 }

    package let batch: RecordingBatch = RecordingBatch()
    /// The caller appends the file's bytes here, and then calls `parse`.
    package let input: ByteBuffer = ByteBuffer(capacity: 1 << 18)
    private var format: (any FormatReader)?

    package init() {}

    package func parse() throws(Damage) {
        if format == nil, input.count >= Self.bytesToDecide { format = try chooseFormat() }
        if let format { input.removeFirst(try format.consume(input.bytes)) }
    }

    /// Call this at the end of the file.
    package func finish() throws(Damage) {
        if format == nil { format = try chooseFormat() }
        try parse()
        try format?.finish(rest: input.bytes)
    }

    private func chooseFormat() throws(Damage) -> any FormatReader {
        guard !input.isEmpty else { throw Damage(line: nil, "the file is empty. Record again, and press some keys") }
        let head = UnsafeRawBufferPointer(rebasing: input.bytes.prefix(4800))
        if head.starts(with: "KBUS".utf8), head.prefix(Record.size).contains(0) {
            return RecordFileReader(batch: batch)
        }
        if let size = RawDumpReader.eventSize(of: head) { return RawDumpReader(eventSize: size, batch: batch) }
        if ByteOrderMark.startsUTF16(head) { return try UTF16Reader(batch: batch) }
        if head.starts(with: [0x1F, 0x8B]) {
            throw Damage(line: nil, "the file is compressed. Unpack it with gunzip first")
        }
        // Programs and archives can hold any text, and all have a zero byte among their first few.
        guard !head.prefix(Self.bytesToDecide).contains(0) else {
            throw Damage(line: nil, Damage.noRecording.cause + ". If it is text, save it as UTF-8")
        }
        return TextReader(batch: batch)
    }
}

/// Turns a file's bytes, fed in pieces of any size, into items.
protocol FormatReader: AnyObject {
    /// Takes what it can, and says how many bytes that was. The rest is offered again with more behind it.
    func consume(_ bytes: UnsafeRawBufferPointer) throws(Damage) -> Int
    func finish(rest: UnsafeRawBufferPointer) throws(Damage)
}

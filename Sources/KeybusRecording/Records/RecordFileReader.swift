import KeybusCore

/// Reads what `keybus monitor --raw` writes.
final class RecordFileReader: FormatReader {
    private let batch: RecordingBatch
    private var count: Int = 0

    init(batch: RecordingBatch) { self.batch = batch }

    func consume(_ bytes: UnsafeRawBufferPointer) throws(Damage) -> Int {
        var offset = 0
        while offset + Record.size <= bytes.count, let base = bytes.baseAddress {
            count += 1
            do {
                if let event = try Record.decode(base + offset) { batch.add(stored: event) }
            } catch {
                throw Damage(line: count, error.cause)
            }
            offset += Record.size
        }
        return offset
    }

    func finish(rest: UnsafeRawBufferPointer) {
        if !rest.isEmpty { batch.markCutOff(line: count + 1, unit: "record") }
    }
}

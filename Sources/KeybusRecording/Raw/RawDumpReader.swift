import KeybusCore

/// Reads what `cat /dev/input/event3` writes on a little-endian machine of 32 or 64 bits.
final class RawDumpReader: FormatReader {
    private let eventSize: Int
    private let batch: RecordingBatch
    private var count: Int = 0

    init(eventSize: Int, batch: RecordingBatch) {
        self.eventSize = eventSize
        self.batch = batch
    }

    /// 16 or 24, or nil if the bytes are no dump. The length can't tell, since every 48 bytes fit both.
    static func eventSize(of head: UnsafeRawBufferPointer) -> Int? {
        let (wide, narrow) = (plausibility(of: head, size: 24), plausibility(of: head, size: 16))
        return max(wide, narrow) <= 0 ? nil : wide >= narrow ? 24 : 16
    }

    /// Bytes read with the wrong size soon give an impossible event, or a clock that runs backwards.
    private static func plausibility(of head: UnsafeRawBufferPointer, size: Int) -> Int {
        var events: [InputEvent] = []
        while (events.count + 1) * size <= head.count, let event = event(in: head, at: events.count * size, size: size),
            event.flaw == nil, event.type != 0 || (event.code <= 3 && (0...1).contains(event.value))
        {
            events.append(event)
        }
        guard events.count >= min(2, head.count / size), events.contains(where: { $0.type != 0 }) else { return 0 }
        let jumps = zip(events, events.dropFirst()).count { $1.time < $0.time || $1.time - $0.time > 86_400 * .second }
        return max(1, (events.count - 2 * jumps) * size)
    }

    private static func event(in bytes: UnsafeRawBufferPointer, at offset: Int, size: Int) -> InputEvent? {
        func load<Value: FixedWidthInteger & BitwiseCopyable>(_ position: Int, as type: Value.Type) -> Value {
            Value(littleEndian: bytes.loadUnaligned(fromByteOffset: offset + position, as: type))
        }
        let seconds = size == 24 ? load(0, as: UInt64.self) : UInt64(load(0, as: UInt32.self))
        let fraction = size == 24 ? load(8, as: UInt64.self) : UInt64(load(4, as: UInt32.self))
        guard seconds < 1 << 34, fraction < 1_000_000 else { return nil }
        return InputEvent(
            time: Microseconds(seconds * 1_000_000 + fraction), type: load(size - 8, as: UInt16.self),
            code: load(size - 6, as: UInt16.self), value: load(size - 4, as: Int32.self))
    }

    func consume(_ bytes: UnsafeRawBufferPointer) throws(Damage) -> Int {
        var offset = 0
        while offset + eventSize <= bytes.count {
            count += 1
            guard let event = Self.event(in: bytes, at: offset, size: eventSize) else {
                throw Damage(line: count, "the time of this \(eventSize)-byte event is out of range")
            }
            if let flaw = event.flaw { throw Damage(line: count, flaw) }
            batch.add(event)
            offset += eventSize
        }
        return offset
    }

    func finish(rest: UnsafeRawBufferPointer) {
        if !rest.isEmpty { batch.markCutOff(line: count + 1, unit: "event") }
    }
}

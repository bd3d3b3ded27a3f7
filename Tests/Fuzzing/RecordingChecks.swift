import KeybusCore
import KeybusRecording

func checkRecording(_ bytes: [UInt8]) -> String? {
    let whole = ReadRecording(bytes, pieceSize: max(1, bytes.count))
    guard whole.events.allSatisfy({ $0.flaw == nil && (0...Microseconds.latest).contains($0.time) }) else {
        return "a reader gave an impossible event"
    }
    let pieces = ReadRecording(bytes, pieceSize: 7 + bytes.count % 64)
    // Binary formats and line ends are judged by as much of the start as there is.
    let mayDiffer = bytes.contains(0) || bytes.contains(0x0D)
    return mayDiffer || (whole.events == pieces.events && whole.damage == pieces.damage)
        ? nil : "the result depends on the size of the reads"
}

func checkScript(_ bytes: [UInt8]) -> String? {
    guard let recording = try? KeyScript.recording(of: String(decoding: bytes, as: UTF8.self)) else { return nil }
    let read = ReadRecording(Array(recording.utf8), pieceSize: recording.utf8.count)
    return read.damage.map { "a script makes a damaged recording: \($0.cause)" }
}

/// All that a reader finds in the bytes.
private struct ReadRecording {
    private(set) var events: [InputEvent] = []
    private(set) var damage: Damage?

    init(_ bytes: [UInt8], pieceSize: Int) {
        let reader = RecordingReader()
        do {
            for start in stride(from: 0, to: bytes.count, by: pieceSize) {
                bytes[start..<min(start + pieceSize, bytes.count)].withUnsafeBytes(reader.input.append)
                try reader.parse()
            }
            try reader.finish()
        } catch {
            damage = error
        }
        for case .input(let event) in reader.batch.items { events.append(event) }
    }
}

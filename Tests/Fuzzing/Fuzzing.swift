import KeybusCore
import KeybusInput
import KeybusRecording
import KeybusWire

/// Gives the bytes to every parser that we wrote, and names the property that fails, if one does.
package func brokenProperty(for bytes: [UInt8]) -> String? {
    let text = String(decoding: bytes, as: UTF8.self)
    _ = try? SystemLayout.layout(in: text, origin: "")
    _ = try? Grants(SettingsText(bytes, file: ""), user: { UInt32($0.count) }, group: { _ in nil })
    _ = try? Bindings(SettingsText(bytes, file: ""))
    if bytes.count < 64, let chord = try? Chord(text), (try? Chord(chord.description)) != chord {
        return "a chord doesn't survive being written and read"
    }
    return bytes.withUnsafeBytes(brokenRequestProperty) ?? brokenRecordingProperty(for: bytes)
}

private func brokenRequestProperty(for bytes: UnsafeRawBufferPointer) -> String? {
    guard let json = JSON(parsing: bytes) else { return nil }
    let parameters = (try? VarlinkCall(parsing: bytes))?.parameters ?? json
    _ = (try? EventFilter(parameters: parameters), try? AlertRequest(parameters: parameters))
    _ = (
        try? ChordRequest(parameters: parameters), try? LineRequest(parameters: parameters),
        try? AlertChoice(parameters: parameters)
    )
    _ = (Fired(json: parameters), LineNews(json: parameters))
    _ = (try? Event.decode(parameters), AlertUpdate(json: parameters), ServiceStatus(json: parameters))
    let again = Array(json.text.utf8).withUnsafeBytes { JSON(parsing: $0) }
    return again?.text == json.text ? nil : "JSON doesn't survive being written and read"
}

private func brokenRecordingProperty(for bytes: [UInt8]) -> String? {
    let whole = ReadRecording(bytes, pieceSize: max(1, bytes.count))
    guard whole.events.allSatisfy({ $0.flaw == nil && (0...Microseconds.latest).contains($0.time) }) else {
        return "a reader gave an impossible event"
    }
    // Binary formats and line ends are judged by as much of the start as there is.
    let pieces = ReadRecording(bytes, pieceSize: 7)
    let mayDiffer = bytes.contains(0) || bytes.contains(0x0D)
    return mayDiffer || (whole.events == pieces.events && whole.damage == pieces.damage)
        ? nil : "the result depends on the size of the reads"
}

/// All that a reader finds in the bytes.
package struct ReadRecording {
    package private(set) var events: [InputEvent] = []
    package private(set) var damage: Damage?

    package init(_ bytes: [UInt8], pieceSize: Int) {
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

@_cdecl("LLVMFuzzerTestOneInput") package func fuzzOneInput(_ start: UnsafePointer<UInt8>, _ count: Int) -> Int32 {
    if let property = brokenProperty(for: Array(UnsafeBufferPointer(start: start, count: count))) {
        fatalError(property)
    }
    return 0
}

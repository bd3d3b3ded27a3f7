import KeybusAPI
import KeybusBindings
import KeybusCore
import KeybusInput
import KeybusRecording
import KeybusSettings
import KeybusSystem

/// Gives the bytes to every parser that we wrote, and names the property that fails, if one does.
package func brokenProperty(for bytes: [UInt8]) -> String? {
    let text = String(decoding: bytes, as: UTF8.self)
    _ = try? SystemLayout.layout(in: text, origin: "")
    // These files are read a line at a time, and each bad line costs a search for the name that was meant.
    if bytes.count <= 512, let settings = try? SettingsText(bytes, file: "") {
        _ = Grants(settings, user: { UInt32($0.count) }, group: { _ in nil })
        _ = Bindings([(settings, false)])
        if case let rules = FilterRules(settings), rules.blocksAnything {
            _ = BlockList(rules, roles: KeyRoles(printing: KeySet(), roles: [:]))
        }
    }
    let rules = InstalledRule.rules(in: text, file: "")
    _ = (
        rules.map(\.identities),
        rules.findings(devices: [DeviceInfo(id: 1, identity: DeviceIdentity(name: ""))], skipped: [])
    )
    if let property = brokenScanProperty(for: text) { return property }
    if bytes.count < 64, let chord = try? Chord(text), (try? Chord(chord.description)) != chord {
        return "a chord doesn't survive being written and read"
    }
    return bytes.withUnsafeBytes(brokenRequestProperty) ?? brokenRecordingProperty(for: bytes)
}

private func brokenScanProperty(for text: String) -> String? {
    if let cursor = Cursor(text: text), cursor.text != text || CursorSeal().place(of: cursor, for: 0) != nil {
        return "a cursor changes when it is read, or opens without its seal"
    }
    if let options = try? LineOptions(property: text), options.property.utf8.count <= LineOptions.propertyLimit.value,
        (try? LineOptions(property: options.property)) != options
    {
        return "a scanner's settings don't survive being written and read"
    }
    return nil
}

private func brokenRequestProperty(for bytes: UnsafeRawBufferPointer) -> String? {
    guard let json = JSON(parsing: bytes) else { return nil }
    let parameters = (try? VarlinkCall(parsing: bytes))?.parameters ?? json
    for method in Interface.allMethods { _ = try? method.init(parameters: parameters) }
    let chords = (try? ChordRequest(.init(["f13"]))).map(StreamShape.Content.chords) ?? .events
    for content in [chords, .events, .lines, .topAlert, .question(timeout: nil)] {
        _ = try? Item.read(parameters, as: content, at: 0)
    }
    _ = (try? Event.decode(parameters), ServiceStatus(json: parameters), VarlinkError(reply: json)?.error)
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
    let bytes = Array(UnsafeBufferPointer(start: start, count: count))
    let property =
        environment("KEYBUS_FUZZ") == "scans"
        ? brokenScanProperty(for: String(decoding: bytes, as: UTF8.self)) : brokenProperty(for: bytes)
    if let property { fatalError(property) }
    return 0
}

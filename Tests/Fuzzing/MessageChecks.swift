import KeybusAPI
import KeybusCore

func checkJSON(_ bytes: [UInt8]) -> String? {
    guard let text = bytes.withUnsafeBytes({ JSON(parsing: $0) })?.text else { return nil }
    let again = Array(text.utf8).withUnsafeBytes { JSON(parsing: $0) }
    return again?.text == text ? nil : "JSON doesn't survive being written and read"
}

func checkRequest(_ bytes: [UInt8]) -> String? {
    guard let call = bytes.withUnsafeBytes({ try? VarlinkCall(parsing: $0) }) else { return nil }
    for method in Interface.allMethods { _ = try? method.init(parameters: call.parameters) }
    return nil
}

func checkReply(_ bytes: [UInt8]) -> String? {
    guard let reply = bytes.withUnsafeBytes({ JSON(parsing: $0) }) else { return nil }
    let chords = (try? ChordRequest(.init(["f13"]))).map(StreamShape.Content.chords) ?? .events
    for content in [chords, .events, .lines, .topAlert, .question(timeout: nil)] {
        _ = try? Item.read(reply, as: content, at: 0)
    }
    _ = (try? Event.decode(reply), Status(json: reply), VarlinkError(reply: reply)?.error)
    return nil
}

func checkChord(_ bytes: [UInt8]) -> String? {
    guard let chord = try? Chord(String(decoding: bytes, as: UTF8.self)) else { return nil }
    return (try? Chord(chord.description)) == chord ? nil : "a chord doesn't survive being written and read"
}

func checkCursor(_ bytes: [UInt8]) -> String? {
    let text = String(decoding: bytes, as: UTF8.self)
    guard let cursor = Cursor(text: text) else { return nil }
    return cursor.text == text && CursorSeal().place(of: cursor, for: 0) == nil
        ? nil : "a cursor changes when it is read, or opens without its seal"
}

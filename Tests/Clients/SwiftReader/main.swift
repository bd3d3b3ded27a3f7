// usage: SwiftReader chords CHORD... | lines [CURSOR | --plain]
// The library's reader, which prints as reader.py does.
import Glibc
import Keybus

@Sendable func say(_ text: String) { _ = write(STDOUT_FILENO, text + "\n", text.utf8.count + 1) }

let arguments = CommandLine.arguments.dropFirst(2)
do {
    let keyboard = try Keyboard()
    if CommandLine.arguments[1] == "chords" {
        let chords = keyboard.chords(try arguments.map { try Chord($0) }, onNotice: { say("notice \($0.kind)") })
        for try await chord in chords { say("chord \(chord)") }
    } else if arguments == ["--plain"] {
        for try await line in keyboard.lines() { say("line \(line.text)") }
    } else {
        var options = Line.Options()
        options.after = arguments.joined()
        let lines = keyboard.lines(
            options, onDrop: { say("drop \($0.reason.code)") }, onNotice: { say("notice \($0.kind)") },
            onCursor: { say("cursor\t\($0)") })
        for try await line in lines { say("line \(line.text)\t\(line.cursor ?? "")") }
    }
} catch {
    say("refused \(error)")
    exit(3)
}

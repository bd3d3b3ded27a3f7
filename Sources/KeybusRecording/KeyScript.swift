import KeybusCore

/// Makes a recording from chords, so that tests need no file.
package enum KeyScript {
    /// Presses and releases each of the chords, which white space separates: `shift+h i enter power:2s sw_lid:on`.
    package static func recording(of script: String) throws(KeybusError) -> String {
        var writer = EvemuWriter(masksTyping: false, listsControls: true)
        let keyboard = DeviceInfo(id: 1, identity: DeviceIdentity(name: "Scripted keyboard"))
        var text = writer.text(for: Event(.attached, time: 0, device: keyboard.id), device: keyboard) + writer.header()
        var time: Microseconds = 0
        for word in script.split(whereSeparator: \.isWhitespace) {
            let chord = try Chord(String(word))
            if chord.key.isSwitch || chord.key.isDial, chord.modifiers.isEmpty, chord.heldKeys.isEmpty {
                time += step
                var event = Event(chord.key.isSwitch ? .switch : .turn, time: time, device: keyboard.id, key: chord.key)
                event.value = chord.gesture == .off ? 0 : chord.gesture == .minus ? -1 : 1
                text += writer.text(for: event, device: nil)
                continue
            }
            guard chord.gesture == .down, !chord.isWildcard else {
                throw KeybusError(
                    .invalidArgument, "A script presses keys, and '\(word)' is a gesture. Write its presses.")
            }
            let keys = chord.modifierKeys.filter { $0 != chord.key } + chord.heldKeys + [chord.key]
            for (key, kind) in keys.map({ ($0, EventKind.down) }) + keys.reversed().map({ ($0, .up) }) {
                time += kind == .up && key == chord.key ? chord.hold.map(Microseconds.init(clamping:)) ?? step : step
                text += writer.text(for: Event(kind, time: time, device: keyboard.id, key: key), device: nil)
            }
        }
        return text
    }

    private static var step: Microseconds { 10 * .millisecond }
}

import KeybusCore
import KeybusEngine
import Testing

@Suite struct GestureTests {
    /// Runs a rule on a rig. `pause`, `resume` and `unplug` may stand between the keystrokes, with `|` around them.
    private func outputs<Output>(
        script: String, watch: (LocalBackend, Rig.Subscriber, @escaping (Output?) -> Void) throws -> Ticket
    ) throws -> [Output] {
        let rig = try Rig()
        try rig.plug(3, isDedicated: true)
        var (outputs, pauses) = ([Output](), [Ticket]())
        let ticket = try watch(rig.backend(.typist), Rig.Subscriber()) { outputs += $0.map { [$0] } ?? [] }
        for part in script.split(separator: "|").map(\.trimmed) {
            switch part {
            case "pause": pauses.append(rig.pause())
            case "resume": pauses.removeAll()
            case "unplug": rig.unplug(1)
            default: try rig.type(part)
            }
        }
        withExtendedLifetime(ticket) { rig.wait(until: 100 * .second) }
        return outputs
    }

    @Test(arguments: [
        ("ctrl+t", "+ctrl +t *t *t -t", "ctrl+t"), ("ctrl+t", "t +ctrl +shift t", ""),
        ("ctrl+t", "capslock 2:+rightctrl t", "ctrl+t"),
        ("t", "+ctrl t -ctrl t", "t"), ("leftctrl", "ctrl", "leftctrl"),
        ("power power:2s", "+power @2.9 -power", "power"), ("power power:2s", "+power @3.1 -power", "power:2s"),
        ("power power:2s", "+power @2 ~power", ""), ("power power:2s", "+power | unplug", ""),
        ("power power:2s", "+power !", ""),
        ("power power:2s", "power +power @9 -power power", "power power:2s power"), ("power:2s", "power", ""),
        ("power:2s", "+power", "power:2s"),
    ])
    func chordsFire(chords: String, script: String, expected: String) throws {
        let texts = chords.split(separator: " ").map(String.init)
        let fired = try outputs(script: script) { try $0.watchChords(ChordRequest(texts), for: $1, handler: $2) }
        #expect(fired.map(\.chord).joined(separator: " ") == expected)
    }

    @Test(
        arguments: [
            ("esc", 1), ("F13", 183), ("KEY_1", 2), ("1", 2), ("key_Enter", 28), ("0x1d2", 0x1d2), ("0x110", 0x110),
            ("BTN_SIDE", 0x113), ("btn_touch", nil), ("sw_lid", 0x300), ("rel_dial", 0x327),
            ("0x300", nil), ("max", nil), ("", nil),
        ] as [(String, UInt16?)])
    func keysHaveNames(name: String, code: UInt16?) { #expect(KeyCode(name: name)?.rawValue == code) }

    @Test(arguments: [("entr", "'enter'"), ("/", "'slash'"), ("30", "'a'"), ("%", "Give an evdev name")])
    func anUnknownKeyGetsAdvice(name: String, advice: String) {
        #expect(#expect(throws: KeybusError.self) { try Chord(name) }?.description.contains(advice) == true)
    }
}

import KeybusCore
import KeybusEngine
import Testing

@Suite struct GestureTests {
    /// Runs a rule on a rig. `pause`, `resume` and `unplug` may stand between the keystrokes, with `|` around them.
    private func outputs<Output>(script: String, watch: (LocalBackend, Rig.Subscriber, @escaping (Output?) -> Void) throws -> Ticket) throws -> [Output] {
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

    @Test(arguments: [
        ("+shift a -shift b 1 enter enter", ["Ab1"]), ("a b backspace c tab d kpenter", ["ac\td"]),
        ("kp4 kp0 kpdot kp7 enter", ["40.7"]), ("+alt kp0 kp6 kp5 -alt +alt kp0 kp2 kp9 -alt enter", ["A\u{1D}"]),
        ("+alt kp1 kp3 kp0 -alt +alt kp0 kp1 kp2 kp8 -alt +alt kp0 kp2 kp3 kp3 -alt enter", ["é€é"]),
        ("1 +ctrl rightbrace -ctrl 2 +ctrl j -ctrl 3 +ctrl m -ctrl", ["1\u{1D}2", "3"]),
        ("a 2:x b 2:y 2:enter enter", ["xy", "ab"]), ("+shift 3:a 3:enter", ["a"]),
        ("a ! b enter c enter", ["lostEvents", "c"]), ("! b enter 2:c 2:enter", ["lostEvents", "c"]),
        ("a b | unplug", ["unfinished"]), ("+a ~a b enter", ["lostEvents"]),
        ("a | pause | b | resume | c enter d enter", ["paused", "d"]),
        ("pause | a | resume | b enter c enter", ["lostEvents", "c"]),
        ("pause | a enter | resume | b enter", ["paused", "b"]), ("pause | resume | b enter", ["b"]),
        ("3:a | pause | 3:b | resume | 3:enter", ["ab"]),
    ])
    func linesAreWholeOrDropped(script: String, expected: [String]) throws {
        #expect(try lines(script, gap: nil) == expected)
    }

    @Test func aGapEndsALine() throws {
        #expect(try lines("a b @2 c @3 d enter", gap: 100 * .millisecond) == ["ab", "c", "d"])
        #expect(try lines("a ! b @2 c", gap: 100 * .millisecond) == ["lostEvents", "c"])
        #expect(try lines("a | unplug", gap: 100 * .millisecond) == ["unfinished"])
    }

    @Test(arguments: [
        (true, 500, ["unfinished", "lostEvents"]), (true, 1500, ["unfinished", "2"]), (false, 10, ["lostEvents"]),
        (false, 500, ["2"]),
    ])
    func aLineThatARestartMayHaveCutIsDropped(wasTyping: Bool, milliseconds: Int64, expected: [String]) {
        var assembler = LineAssembler(gap: nil)
        let scanner = DeviceInfo(id: 1, identity: DeviceIdentity(name: "scanner"), isDedicated: true)
        func down(_ key: UInt16, at time: Microseconds) -> Event {
            Event(.down, time: time, device: 1, key: KeyCode(rawValue: key))
        }
        let opening = [Event(.attached, time: 0, device: 1), Event(.ready, time: 0)]
        let stream =
            opening + (wasTyping ? [down(79, at: 0)] : []) + [
                Event(.lost, time: 0), Event(.detached, time: 0, device: 1),
            ]
            + opening + [80, 96].map { down($0, at: milliseconds * .millisecond) }
        #expect(stream.flatMap { assembler.receive($0, device: scanner) }.map(describe) == expected)
    }

    private func lines(_ script: String, gap: Microseconds?) throws -> [String] {
        try outputs(script: script) { try $0.watchLines(LineRequest(gap: gap), for: $1, handler: $2) }.map(describe)
    }

    private func describe(_ output: LineAssembler.Output) -> String {
        switch output {
        case .line(let text, _, _): text
        case .dropped(let drop): LineAssembler.Doubt(rawValue: drop.reason).map { "\($0)" } ?? ""
        }
    }

    @Test(
        arguments: [
            ("esc", 1), ("F13", 183), ("KEY_1", 2), ("1", 2), ("key_Enter", 28), ("0x1d2", 0x1d2), ("0x110", nil),
            ("0x300", nil), ("max", nil), ("", nil),
        ] as [(String, UInt16?)])
    func keysHaveNames(name: String, code: UInt16?) { #expect(KeyCode(name: name)?.rawValue == code) }

    @Test(arguments: [("entr", "'enter'"), ("/", "'slash'"), ("30", "'a'"), ("%", "Give an evdev name")])
    func anUnknownKeyGetsAdvice(name: String, advice: String) {
        #expect(#expect(throws: KeybusError.self) { try Chord(name) }?.description.contains(advice) == true)
    }
}

import KeybusCore
import Testing

@Suite struct LineTests {
    static let lost = "!lost_events"
    static let paused = "!paused"
    static let stray = "!stray_key"
    static let borrowed = "!borrowed_modifier"
    static let dead = "!lone_dead_key"
    static let held = "!hidden_alt_digit"

    private func lines(_ script: String, _ request: String = "", layout: String = "us", before: String = "")
        throws -> [String]
    {
        let rig = try Rig(layout: layout)
        try rig.plug(3, isDedicated: true)
        try rig.play(before)
        let results = try rig.lines(request)
        try rig.play(script)
        rig.wait(until: 100 * .second)
        return results.scans
    }

    @Test(arguments: [
        ("+shift a -shift b 1 enter enter", ["Ab1"]), ("a b backspace c tab d kpenter", ["ac\td"]),
        ("kp4 kp0 kpdot kp7 enter", ["40.7"]), ("numeric_4 numeric_star numeric_pound numeric_0 enter", ["4*#0"]),
        ("+6 *6 *6 -6 1 enter", ["61"]), ("a b c +backspace *backspace -backspace enter", ["a"]),
        ("+alt kp0 kp6 kp5 -alt +alt kp0 kp2 kp9 -alt enter", ["A\u{1D}"]),
        ("+alt kp1 kp3 kp0 -alt +alt kp0 kp1 kp2 kp8 -alt +alt kp0 kp2 kp3 kp3 -alt enter", ["é€é"]),
        ("+alt +kp0 +kp6 +kp5 -kp0 -kp6 -kp5 -alt enter", ["A"]),
        ("+alt +kp0 +kp6 -kp0 -kp6 -alt enter 5 enter", [held, "5"]),
        ("+alt +kp0 +kp2 +kp3 -kp0 -kp2 -kp3 -alt +alt kp0 kp1 kp2 kp8 -alt enter", [held]),
        // 100 with its second zero hidden would be a newline, and the rest a line of its own.
        ("a +alt +kp1 +kp0 -kp1 -kp0 -alt b enter", [held]),
        ("1 +ctrl rightbrace -ctrl 2 +ctrl j -ctrl 3 +ctrl m -ctrl", ["1\u{1D}2", "3"]),
        ("a down b enter c enter", [stray, "c"]), ("f8 a esc enter", ["a"]), ("a +ctrl 2 -ctrl b enter", [stray]),
        ("a 2:x b 2:y 2:enter enter", ["xy", "ab"]), ("+shift 3:a 3:enter", ["a"]),
        ("2:+shift 4 0 0 6 enter 2:-shift 4 enter", [borrowed, "4"]), ("1 2 2:+ctrl a 2:-ctrl 3 enter", [borrowed]),
        ("4 0 0 6 2:+shift enter", ["4006"]), ("2:+shift a @1.2 b @1.4 c @1.6 d enter", ["ABCD"]),
        ("2:+shift +shift a b c d -shift 2:-shift enter", ["ABCD"]),
        ("+alt kp1 -alt +alt +kp0 +kp6 +kp5 -kp0 -kp6 -kp5 -alt enter", [held]),
        ("a !", [lost]), ("a ! b enter c enter", [lost, "c"]), ("a ! @3 b c enter", [lost, "bc"]),
        ("a ! @2 b @3 c @4 enter", [lost, lost]), ("! b enter 2:c 2:enter", [lost, "c"]),
        ("a b | unplug", ["!unfinished"]), ("+a ~a b enter", [lost]),
        ("a | pause", [paused]), ("a | pause | b | resume | c enter d enter", [paused, "d"]),
        ("pause | a | resume | b enter c enter", [paused, "c"]), ("pause | a enter | resume | b enter", [paused, "b"]),
        ("pause | resume | b enter", ["b"]), ("3:a | pause | 3:b | resume | 3:enter", ["ab"]),
        ("a | back | b enter | front | c enter", ["!background", "c"]),
        ("a | grab | b | ungrab | c enter d enter", ["!grabbed", "d"]),
        ("grab | tab enter | ungrab | d enter", ["d"]),
    ])
    func linesAreWholeOrDropped(script: String, expected: [String]) throws { #expect(try lines(script) == expected) }

    @Test(arguments: [
        ("1 2", "3 enter 4 enter", ["!begun_earlier", "4"]), ("1 enter", "2 enter", ["2"]),
        ("1 enter down", "2 enter", ["2"]), ("1 enter 2 f8", "3 enter", ["!begun_earlier"]),
        ("1 2", "@9 3 enter", ["3"]), ("1 2", "@5 3 @9 4 @13 enter", ["!begun_earlier"]),
    ])
    func aLateReaderNeverGetsATail(before: String, script: String, expected: [String]) throws {
        #expect(try lines(script, before: before) == expected)
    }

    @Test(arguments: [(KeyCode.enter, ["45"]), (.digit3, []), (nil, [])] as [(KeyCode?, [String])])
    func theLastKeyOfALossShowsWhetherItsScanEnded(key: KeyCode?, expected: [String]) throws {
        let rig = try Rig()
        let results = try rig.lines()
        try rig.type("1 !")
        rig.decoders[1]?.note(.overflow, lastKey: key, at: rig.router.now)
        try rig.type("4 5 enter")
        #expect(results.scans == [Self.lost] + expected)
    }

    @Test(arguments: [("@1.09", "!just_opened"), ("@1.11", "31")])
    func aDeviceThatTypesAsItIsOpenedHasBegunEarlier(start: String, expected: String) throws {
        let rig = try Rig()
        rig.decoders[1]?.note(.opening, lastKey: nil, at: .second)
        let results = try rig.lines()
        try rig.type(start + " 3 1 enter")
        #expect(results.scans == [expected])
    }

    @Test func aGapEndsALineAndALateReleaseIsNone() throws {
        let gap = #""gap":0.1"#
        #expect(try lines("a b @2 c @3 d enter", gap) == ["ab", "c", "d"])
        #expect(try lines("a ! b @2 c", gap) == [Self.lost, "c"])
        #expect(try lines("a +b @2 -b c", gap) == ["abc"])
        #expect(try lines("+a @1.08 -a @1.16 +shift @1.24 b", gap) == ["aB"])
        #expect(try lines("pause | a tab @2 tab | resume | @3 b enter c", gap) == [Self.paused, Self.paused, "b", "c"])
    }

    @Test func theOptionsShapeALine() throws {
        #expect(try lines("a tab b enter c tab", #""end":["tab"]"#) == ["a", "b\nc"])
        #expect(try lines("a +alt kp0 kp0 kp3 -alt b +ctrl c -ctrl", #""end":["ctrl+c"]"#) == ["a", "b"])
        #expect(try lines("a enter b", #""gap":1,"end":["none"]"#) == ["a\nb"])
        #expect(try lines("a f8 b home c enter", #""map":{"f8":"\u001d","home":""}"#) == ["a\u{1D}bc"])
        #expect(try lines("x a enter x enter b enter", #""prefix":"x""#) == ["a", "!no_prefix"])
    }

    @Test(arguments: ["de", "fr", "ru", "es"]) func theSeparatorIsTheSameInEveryLayout(layout: String) throws {
        #expect(try lines("kp1 +ctrl rightbrace -ctrl kp2 enter", layout: layout) == ["1\u{1D}2"])
    }

    @Test(arguments: [
        ("a grave e grave space enter", ["aê^"]), ("+shift equal -shift +shift e -shift enter", ["È"]),
        ("a grave x 7 enter 1 enter", [dead, "1"]), ("a grave enter e enter", [dead, "e"]),
        ("a grave @2 e 1", [dead, "e1"]), ("a grave backspace e enter", ["ae"]),
        ("2:grave 2 0 enter", ["20", dead]), ("2:grave grave e enter", [dead, dead]),
    ])
    func aDeadKeyStaysInItsOwnLine(script: String, expected: [String]) throws {
        #expect(try lines(script, #""gap":0.5"#, layout: "de") == expected)
    }

    @Test func theHostsCapsLockIsWarnedOfOnce() throws {
        let rig = try Rig()
        let results = try rig.lines()
        try rig.type("capslock a capslock enter 2:capslock 1 enter a enter b enter")
        #expect(
            results.lines.map { $0.warning != nil } == [
                false, false, true, false,
            ])
    }

    @Test func aLinePastTheLimitIsDroppedAtOnce() throws {
        let request = #""map":{"f1":"\#(String(repeating: "x", count: 256))"}"#
        #expect(try lines(String(repeating: "f1 ", count: 256) + "enter", request).map(\.count) == [65_536])
        #expect(
            try lines(String(repeating: "f1 ", count: 256) + "a", request) == ["!too_long"])
    }
}

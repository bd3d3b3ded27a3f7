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
        let results = try rig.namedLines(request)
        try rig.play(script)
        rig.wait(until: rig.router.now + 100 * .second)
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
        ("a ! @2 b @3 c @4 enter", [lost]), ("! b enter 2:c 2:enter", [lost, "c"]),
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
        let results = try rig.namedLines()
        try rig.type("1 !")
        rig.decoders[1]?.tell(.overflow, lastKey: key, at: rig.router.now)
        try rig.type("4 5 enter")
        #expect(results.scans == [Self.lost] + expected)
    }

    @Test(arguments: [("@1.09", "!just_opened"), ("@1.11", "31")])
    func aDeviceThatTypesAsItIsOpenedHasBegunEarlier(start: String, expected: String) throws {
        let rig = try Rig()
        rig.decoders[1]?.tell(.opening, lastKey: nil, at: .second)
        let results = try rig.namedLines()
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

    private static let ean = "4 0 0 6 3 8 1 3 3 3 9 3 1"
    private static let unfinished = "!unfinished"

    @Test(arguments: [
        // A scan ahead of the silence, a scan behind it, and a person on both sides.
        ("5 9 0 1 @600 \(ean) enter 7 enter", "", [unfinished, unfinished, "7"]),
        ("5 9 @600 \(ean) enter 7 enter", "", [unfinished, "7"]),
        ("5 9 0 1 @600 2 enter", "", [unfinished, unfinished]),
        ("5 9 @600 0 1 enter", "", ["5901"]), ("5 @4 9 @9 0 @60 1 @90 enter", "", ["5901"]),
        ("5 9 0 1 @1.25 2 enter", "", ["59012"]), ("5 9 0 1 @600 enter 7 enter", "", [unfinished, "7"]),
        // What follows the silence can prove itself.
        ("5 9 0 1 @600 \(ean) enter", #""accept":["gtin"]"#, [unfinished, "4006381333931"]),
        ("5 9 @600 \(ean) enter", #""accept":["gtin"]"#, [unfinished, "4006381333931"]),
        ("4 0 0 6 3 8 1 @600 3 3 3 9 3 1 enter", #""accept":["gtin"]"#, [unfinished, unfinished]),
        ("x 9 0 1 @600 x 2 enter", #""prefix":"x""#, [unfinished, "2"]),
        ("5 9 0 1 @600 2 3 enter", #""accept":["*"]"#, [unfinished, unfinished]),
        // A gap takes the place of the longest stall.
        ("5 9 0 1 @600 2", #""gap":0.5"#, ["5901", "2"]), ("5 9 0 1 @4 2", #""gap":5"#, ["59012"]),
    ]) func aSilenceBreaksAScanButNotAPersonsLine(script: String, options: String, expected: [String]) throws {
        #expect(try lines(script + " @999 -f1", options) == expected)
    }

    @Test func aScannerWithNoSuffixIsNoticedAfterTwoSeconds() throws {
        let rig = try Rig()
        let reader = try rig.namedLines()
        try rig.type("@1 4 0 0 6")
        rig.wait(until: 3_060_000)
        #expect(reader.scans == [])
        rig.wait(until: 3_070_000)
        #expect(reader.scans == [Self.unfinished])
    }

    @Test func aLateReaderNeverGetsTheTailOfAScanThatBrokeOff() throws {
        #expect(try lines("@600 3 9 3 1 enter 7 enter", before: "4 0 0 6") == ["!begun_earlier", "7"])
    }

    @Test(arguments: [
        ("96385074", true), ("036000291452", true), ("4006381333931", true), ("10614141000415", true),
        ("04252614", true), ("01234531", true), ("01234543", true), ("01234558", true),
        ("4006381333932", false), ("04252615", false), ("400638133393", false), ("123456789", false),
        ("0000000a", false),
    ]) func aRetailCodeNeedsItsCheckDigit(code: String, isRight: Bool) throws {
        let script = code.map(String.init).joined(separator: " ") + " enter"
        #expect(try lines(script, #""accept":["gtin"]"#) == [isRight ? code : "!not_accepted"])
    }

    @Test func thePrefixComesOffFirstAndThenTheIdentifier() throws {
        let rig = try Rig()
        let reader = try rig.namedLines(#""prefix":"x","aim":true,"accept":["[0-9]","ab*"]"#)
        try rig.type(
            "x rightbrace +shift e -shift 0 7 enter x a b c enter x rightbrace 1 0 7 enter rightbrace e 0 7 enter")
        #expect(reader.scans == ["7", "abc", "!not_accepted", "!no_prefix"])
        #expect(reader.lines.map(\.symbology) == ["]E0", nil])
    }

    @Test func aCardThatRestsOnItsReaderCountsOnce() throws {
        let script = "1 enter @1.8 1 enter @2.6 1 enter 2:1 2:enter @3.7 1 enter 2 enter 1 enter"
        #expect(try lines(script, #""ignoreRepeat":1"#) == ["1", "1", "1", "2", "1"])
    }

    @Test(arguments: [("", ["a", "!no_prefix"]), (#""prefix":"""#, ["xa", "b"]), (#""end":["enter"]"#, ["a\tb\t"])])
    func aReadersOptionReplacesTheScannersOwn(options: String, expected: [String]) throws {
        let rig = try Rig()
        try rig.plug(3, isDedicated: true, lines: "end=tab prefix=x")
        let reader = try rig.namedLines(options)
        try rig.type("3:x 3:a 3:tab 3:b 3:tab 3:enter")
        #expect(reader.scans == expected)
    }

    @Test(arguments: ["%k $env{X}", "\"', RUN+=\"x", "~7e ~", "a\\x1d\n\u{2}é", " "])
    func aScannersSettingsSurviveUdev(text: String) throws {
        var options = LineOptions()
        (options.prefix, options.accept, options.map) = (text, [text, "gtin"], [.init(key: "f8", text: text)])
        (options.aim, options.gap, options.end, options.ignoreRepeat) = (true, 50_000, ["tab", "ctrl+c"], 3 * .second)
        (options.stall, options.deadKeySpace) = (.second, true)
        #expect(try LineOptions(property: options.property) == options)
        #expect(!options.property.contains(/["'\\$%\n]/))
    }

    @Test(arguments: [
        ("--end tab", "Write some of"), ("aim=1", "no setting"), ("end", "no setting"), ("end=tap", "'tab'"),
        ("prefix=~zz", "two hex digits"), ("prefix=~ff", "no UTF-8"), ("end=none", "Nothing would end"),
    ]) func aWrongSettingIsNamed(property: String, cause: String) {
        #expect(
            #expect(throws: KeybusError.self) { try LineOptions(property: property) }?.description.contains(cause)
                == true)
    }

    @Test(
        arguments: [
            ("! 3 enter", "", KeyCode.enter), ("! enter +1", "", .digit1), ("! +enter +1 -enter", "", .digit1),
            ("enter !", "", nil), ("! -enter", "1", .digit1), ("! enter +shift", "", .enter),
        ] as [(String, String, KeyCode?)])
    func theLastLostKeyIsTheLastThatWentDown(script: String, held: String, expected: KeyCode?) throws {
        var last = LastKey()
        last.follow(try Keystrokes(script).events)
        last.follow(held: KeySet([KeyCode(name: held)].compactMap { $0 }))
        #expect(last.key == expected)
    }

    @Test func theHostsCapsLockIsWarnedOfOnce() throws {
        let rig = try Rig()
        let results = try rig.namedLines()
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

import KeybusAPI
import KeybusCore
import Testing

/// What a reader gets that names no device. Device 1 is shared, or else dedicated where a test says so.
@Suite struct ScanTests {
    private static let ean = "4006381333931"
    private static let other = "9780201379624"
    private static let capitals = "capslock abcd/4 capslock enter"
    private static let gtin = #""accept":["gtin"]"#
    private static let unfinished = "!unfinished"

    /// In the story, `text/N` is typed at N ms a character, a number by itself is a silence of that many ms ahead of the next
    /// press, and all else is in the notation of `Rig.play`.
    private func lines(_ story: String, _ options: String = "", isDedicated: Bool = false, layout: String = "us") throws
        -> [String]
    {
        let rig = try Rig(layout: layout)
        if isDedicated {
            rig.unplug(1)
            try rig.plug(1, isDedicated: true)
        }
        let reader = try rig.lines(options)
        try rig.tell(story)
        rig.wait(until: rig.router.now + 100 * .second)
        return reader.scans
    }

    @Test(arguments: ["tab", "f12"]) func aSharedScannerKeepsItsOwnCapsLockAcrossItsSuffix(end: String) throws {
        let story = "capslock abcd/4 \(end) 3000 efgh/4 \(end) 3000 capslock ijkl/4 \(end)"
        #expect(try lines(story, #""end":["\#(end)"]"#) == ["ABCD", "EFGH", "ijkl"])
    }

    @Test(
        arguments: ["tab", "f8", "down", "backspace"],
        [
            ("enter", ""), ("enter", #""accept":["??????","????"]"#), ("enter", #""map":{"f8":"-"}"#),
            ("f12", #""end":["f12"]"#),
        ]) func aBreakBehindAKeyThatIsNoSuffixSwapsNoLaterCode(key: String, reader: (end: String, options: String))
        throws
    {
        let scan = "capslock efgh/4 capslock ij/4 \(reader.end) 3000"
        let story = "capslock abcde/4 \(key) 3000 \(scan) \(scan) klmn/4 \(reader.end) 3000 1234/4 \(reader.end)"
        let scans = try lines(story, reader.options)
        #expect(scans.filter { !$0.hasPrefix("!") } == ["1234"] && scans.contains("!borrowed_modifier"))
    }

    @Test(
        arguments: [
            "capslock abcd/4 300 1234/4 enter", "capslock abcd/4 300 enter", "capslock a 900 1234/4 enter",
            "1234/4 300 abcd/4 capslock enter", "1234/4 3000 a capslock enter", "1234/4 300 abcd/4 enter capslock",
            "1234/4 tab 300 abcd/4 capslock enter", "1234/4 ! abcd/4 enter capslock", "capslock abcd/4 enter !",
            "1234/4 sleep abcd/4 capslock enter", "capslock abcd/4 enter sleep",
        ], ["efgh/4 enter", capitals, "capslock efgh/4 enter capslock"])
    func aToggleThatASharedScannerHasLostSwapsNoLaterCode(fault: String, next: String) throws {
        #expect(try lines("\(fault) 3000 \(next) 3000 \(next)").suffix(2).allSatisfy { $0.hasPrefix("!") })
        #expect(try lines("\(fault) 3000 \(next) 3000 5678/4 enter").last == "5678")
    }

    @Test(
        arguments: [("enter tab", #""end":["tab","enter"]"#), ("tab", #""end":["tab"]"#), ("", #""gap":0.1"#)],
        [600, 1000, 3000])
    func aSharedScannerThatTogglesForEachCodeLosesNone(suffix: (keys: String, options: String), rest: Int) throws {
        for scan in ["capslock abcd/4 capslock \(suffix.keys)", "capslock abcd/4 \(suffix.keys) capslock"] {
            let story = "1234/4 \(suffix.keys) " + repeatElement("\(rest) \(scan) ", count: 4).joined()
            #expect(try lines(story, suffix.options) == ["1234", "ABCD", "ABCD", "ABCD", "ABCD"])
        }
    }

    @Test(arguments: [("tab", #""end":["tab"]"#), ("", #""gap":0.1"#)])
    func anOverflowCountsAgainstNoLaterLockOfAScannerWithNoEnter(suffix: String, options: String) throws {
        let scan = "3000 capslock abcd/4 capslock \(suffix)"
        #expect(try lines("12/4 ! 3456/4 \(suffix) \(scan) \(scan)", options) == ["!lost_events", "ABCD", "ABCD"])
        let ends = ["3456/4", "\(suffix) 900 ! 3000 3456/4", "56/4 3000", "5 3000 6"]
        for fault in ends.map({ "12/4 ! \($0) capslock" }) + ["1234/4 3000 5 capslock"] {
            let scans = try lines("\(fault) \(suffix) \(scan) \(scan)", options)
            #expect(scans.suffix(2).allSatisfy { $0.hasPrefix("!") })
        }
    }

    @Test(arguments: [
        ("1234/4 400 5 tab 1500 capslock abcd/4 capslock tab", "ABCD"),
        ("1234/4 600 a enter tab capslock 3000 efgh/4 enter tab", "!borrowed_modifier"),
        ("capslock abcd/4 enter tab 3000 efgh/4 enter tab 3000 ijkl/4 enter tab", "IJKL"),
    ]) func aStallCountsOnlyAgainstTheLockThatItsOwnScanLeavesOn(story: String, last: String) throws {
        #expect(try lines(story, #""end":["tab","enter"]"#).last == last)
    }

    @Test(arguments: ["2:capslock 900 2:capslock", "capslock ab/4 capslock cd/4", "12/4 ! 34/4 tab"])
    func aSuffixVouchesForNoLockThatHasBeenInDoubtSince(fault: String) throws {
        let story = "capslock abcd/4 tab 3000 efgh/4 tab 3000 \(fault) 3000 5678/4 tab 3000 ijkl/4 tab"
        let scans = try lines(story, #""end":["tab"]"#)
        #expect(scans.prefix(2) == ["ABCD", "EFGH"] && scans.last == "!borrowed_modifier")
    }

    @Test(arguments: [
        ("abc/19", true), ("abc/21", false), ("aaa/5", false), ("aab/5", true), ("abcd/49", true), ("abcd/51", false),
        ("abcde/100", true), ("abcde/101", false), ("abc/80 91 de/80", true), ("abc/80 93 de/80", false),
    ]) func aScanIsWhatNoPersonTypes(story: String, isScan: Bool) throws {
        #expect(try lines(story + " 20 enter").count == (isScan ? 1 : 0))
    }

    @Test(
        arguments: [
            ("400638/4 190 1333931/4 enter", "", [ean]), ("400638/4 210 1333931/4 enter", "", [unfinished]),
            ("400638/90 440 1333931/90 enter", "", [ean]), ("400638/90 460 1333931/90 enter", "", [unfinished]),
            ("4/4 900 006381333931/4 enter", "", [unfinished]), ("\(ean)/4 300 enter", "", [unfinished]),
            ("400638/4 900 1333931/4 enter", #""stall":1"#, [ean]),
            ("400638/4 2500 1333931/4 enter", #""stall":3"#, [ean]),
            ("400638/4 190 1333931/4 enter", #""stall":0.01"#, [ean]),
            // The cashier scans again.
            ("400638/4 900 \(other)/4 enter \(ean)/4 enter", "", [unfinished, ean]),
            ("400638/4 900 \(other)/4 enter", gtin, [unfinished, other]),
            ("4/4 900 \(other)/4 enter", gtin, [unfinished]),
            ("4/4 2100 \(other)/4 enter", gtin, [unfinished, other]),
            ("400638/4 900 1333931/4 enter", gtin, [unfinished]),
            // These tails have a right check digit.
            ("123/4 900 96385074/4 enter", gtin, [unfinished]),
            ("7777777/4 900 123/4 900 96385074/4 enter", gtin, [unfinished]),
            ("rightbrace e01234/4 900 96385074/4 enter", gtin + #","aim":true"#, [unfinished]),
            ("123/4 900 4567/4 enter", #""accept":["[0-9]*"]"#, [unfinished]),
            ("123/4 900 4567/4 enter", #""accept":["????"]"#, [unfinished, "4567"]),
            ("x123/4 300 x456/4 enter", #""prefix":"x""#, [unfinished, "456"]),
            ("x123/4 300 456/4 enter", #""prefix":"x""#, [unfinished]),
            // One scan gets one drop, and the next one its own.
            ("400/4 ! 63/4 ! 931/4 enter", "", ["!lost_events"]),
            ("400/4 ! 63/4 900 \(ean)/4 enter", "", ["!lost_events", "!lost_events"]),
            ("400638/4 sleep 1333931/4 enter", "", [unfinished]),
            ("40/4 sleep 31/4 enter 900 \(ean)/4 enter", "", [unfinished, ean]),
            ("400638/4 sleep 900 1333931/4", #""gap":0.1"#, [unfinished]),
            ("sleep 1333931/4 enter 900 \(ean)/4 enter", "", ["!lost_events", ean]),
            ("sleep 900 \(ean)/4 enter", "", [ean]),
        ] as [(String, String, [String])])
    func aLineWithASilenceInItsScanIsDropped(story: String, options: String, expected: [String]) throws {
        #expect(try lines(story, options, isDedicated: true) == expected)
    }

    @Test(arguments: [
        ("hunter2/150 enter", []), ("hun/150 3000 ter2/150 900 enter", []), ("hu/150 left 150 nter2/150 enter", []),
        ("hun/150 pause ter2/150 enter resume", []), ("hun/150 grab ter2/150 ungrab 150 x enter", []),
        ("hun/150 unplug", []),
        ("hu/150 150 \(ean)/4 enter", ["!partly_typed"]), ("\(ean)/4 150 hu/150 enter", ["!partly_typed"]),
        ("hu/150 1900 \(ean)/4 enter", [unfinished]), ("hu/150 2100 \(ean)/4 enter", [ean]),
        ("h/150 2100 \(ean)/4 enter", [unfinished]), ("hu/90 2100 \(ean)/4 enter", [unfinished]),
        ("hu/150 150 left 150 n/150 2100 \(ean)/4 enter", [ean]), ("hunt/300 80 e/80 2100 \(ean)/4 enter", [ean]),
        ("+ctrl c -ctrl 2100 \(ean)/4 enter", [ean]), ("+alt tab 120 -alt 900 \(ean)/4 enter", [ean]),
        ("+ctrl b -ctrl 900 \(ean)/4 enter", [unfinished]), ("4 120 006381333931/4 enter", [ean]),
        ("pause hunter2/150 resume 2100 \(ean)/4 enter", [ean]), ("pause \(ean)/4 enter resume", ["!paused"]),
        ("40/4 pause 06/4 resume 381333931/4 enter", ["!paused"]), ("hu/150 ! 150 ter2/150 enter", ["!lost_events"]),
        ("2:capslock 900 abcd/4 enter 900 1234/4 enter", ["!borrowed_modifier", "1234"]),
        ("capslock abcd/4 capslock enter", ["ABCD"]),
        ("2:capslock 900 \(capitals) 900 \(capitals)", ["!borrowed_modifier", "!borrowed_modifier"]),
        ("2:capslock 900 \(capitals) 900 2:capslock 900 \(capitals)", ["!borrowed_modifier", "ABCD"]),
        ("capslock abcd/4 3000 \(capitals) 900 \(capitals)", [unfinished, unfinished, "!borrowed_modifier"]),
        ("capslock abcd/4 ! enter 3000 \(capitals)", ["!lost_events", "!borrowed_modifier"]),
        ("1234/4 ! cd/4 capslock enter 3000 \(capitals)", ["!lost_events", "!borrowed_modifier"]),
        (
            "1234/4 ! 2:! cd/4 capslock enter 3000 \(capitals)",
            ["!lost_events", "!lost_events", "!borrowed_modifier"]
        ),
        ("capslock abcd/4 enter 3000 efgh/4 enter", ["ABCD", "EFGH"]),
    ]) func ofASharedDeviceItGetsOnlyScans(story: String, expected: [String]) throws {
        #expect(try lines(story) == expected)
    }

    @Test(arguments: [
        ("12/4 ro 34/4 enter", "", ["!stray_key"]), ("12/4 unknown 34/4 enter", "", ["!stray_key"]),
        ("12/4 numlock scrolllock shift 34/4 enter", "", ["1234"]), ("12/150 150 mute 150 34/150 enter", "", ["1234"]),
        ("+alt kpplus kp2 kp0 a c -alt +alt kpplus 4 1 -alt enter", "", ["€A"]),
        ("+alt kpplus kp4 g -alt enter", "", ["!bad_alt_code"]),
        ("+alt kpplus -alt enter", "", ["!bad_alt_code"]), ("+alt kpplus d 8 0 0 -alt enter", "", ["!bad_alt_code"]),
        ("42/4 enter +ctrl j -ctrl 77/4 enter", #""end":["tab","enter"]"#, ["42", "77"]),
        ("42/4 tab enter +ctrl j -ctrl 77/4 tab", #""end":["tab"]"#, ["42", "77"]),
        ("42/4 tab +alt kp0 kp1 kp0 -alt 77/4 tab 900 enter 1 tab", #""end":["tab"]"#, ["42", "77", "\n1"]),
        ("+alt kp0 kp2 kp3 kp3 -alt 1 enter", #""accept":["?1"]"#, ["é1"]),
        ("+alt kp0 kp2 kp3 kp3 -alt 1 enter", #""accept":["??1"]"#, ["!not_accepted"]),
        ("a +shift grave -shift space b space c enter", #""deadKeySpace":true"#, ["a~b c"]),
        ("a +shift grave -shift space b enter", "", ["a~ b"]),
    ]) func keysSpellWhatTheScannerMeans(story: String, options: String, expected: [String]) throws {
        #expect(try lines(story, options, isDedicated: true) == expected)
    }

    @Test(arguments: [
        ("[0-9][!a-z]", "1A", true), ("[0-9][!a-z]", "1a", false), ("*[[:digit:]]", "ab1", true),
        ("a*b*c", "abxbc", true),
        ("a*b", "abc", false), ("[]a]", "]", true), ("[a-]", "-", true), ("[ab", "[ab", true), (#"\\*"#, "*", true),
        (#"\\*"#, "a", false),
    ]) func aFormIsAShellsPattern(form: String, text: String, fits: Bool) throws {
        let script = text.unicodeScalars.map { "+alt " + "0\($0.value)".map { "kp\($0) " }.joined() + "-alt " }.joined()
        #expect(try lines(script + "enter", #""accept":["\#(form)"]"#) == [fits ? text : "!not_accepted"])
    }

    @Test func ctrlWithAltIsTheThirdLevel() throws {
        #expect(try lines("jan/4 +ctrl +alt v -alt -ctrl ex/4 enter", layout: "cz") == ["jan@ex"])
        #expect(try lines("jan/4 +ctrl +alt q -alt -ctrl ex/4 enter", isDedicated: true, layout: "de") == ["jan@ex"])
        #expect(try lines("jan/4 +ctrl +alt v -alt -ctrl ex/4 enter") == ["!stray_key"])
    }

    @Test(arguments: [("f12", "--end f12"), ("ro", "--end ro"), ("f12 1", "--map")])
    func aKeyThatEndsEachScanIsNamedAsItsEnd(suffix: String, advice: String) throws {
        let rig = try Rig()
        let reader = try rig.lines()
        try rig.tell("42771/8 \(suffix) 1000 42771/8 \(suffix) 9000 -f1")
        let drops = reader.items.compactMap {
            if case .dropped(let drop) = $0 { LineDrop(json: drop.json) } else { nil }
        }
        #expect(drops.count == 2 && drops.allSatisfy { $0.doubt == .strayKey && $0.sentence.contains(advice) })
    }

    @Test func theDigitRowOfAScannerIsDigitsAndShowsItsLayout() throws {
        let story =
            "abc/4 enter 900 \(Self.ean)/4 enter 900 abc/4 enter 900 12/4 enter 900 10/4 +ctrl rightbrace -ctrl 21/4 enter"
        #expect(
            try lines(story, isDedicated: true, layout: "cz") == ["abc", Self.ean, "!wrong_layout", "12", "10\u{1D}21"])
        #expect(
            try lines("+shift 4006/4 -shift enter 900 qbc/4 enter", isDedicated: true, layout: "fr") == ["4006", "abc"])
        #expect(try lines("12/200 enter", isDedicated: true, layout: "cz") == ["+ě"])
        let rig = try Rig(layout: "cz")
        try rig.plug(3, isDedicated: true, layout: "cz")
        let reader = try rig.lines()
        try rig.type("3:2 3:3 3:4 3:5 3:enter")
        #expect(reader.scans == ["ěščř"])
    }

    @Test func aPrefixTakesEscapesButAStoredOneKeepsItsMeaning() throws {
        var options = LineOptions()
        try #require(LineOptions.settings.first { $0.name == "prefix" }).read(#"\x02\\"#, into: &options)
        #expect(try options.prefix == "\u{2}\\" && LineOptions(property: "prefix=~5cx02").prefix == #"\x02"#)
    }

    @Test func theKeysThatAnswerAnAlertArePartOfNoLine() throws {
        let rig = try Rig()
        let reader = try rig.namedLines()
        let alert = try rig.ask(#""buttons":["A","B"]"#)
        try rig.tell("900 tab 300 enter 900 ab/150 enter")
        #expect(alert.outcome.hasPrefix("enter") && reader.scans == ["ab"])
    }

    @Test func aScanThatAPromptTakesWholeIsNoDrop() throws {
        let rig = try Rig()
        rig.unplug(1)
        try rig.plug(1, isDedicated: true)
        let reader = try rig.lines()
        let prompt = try rig.ask(#""field":"text","devices":["device 1"]"#, as: .root)
        try rig.tell("900 1234/4 enter 900 5678/4 enter")
        #expect(prompt.answers.first?.text == "1234" && reader.scans == ["5678"])
        #expect(try rig.backend(.root).status().figures.map(\.dropCounts) == [[:]])
    }

    @Test func aMemberSeesNoKeyInsideADedicatedScannersCode() throws {
        let rig = try Rig()
        rig.unplug(1)
        try rig.plug(1, isDedicated: true)
        let member = try rig.subscribe(as: .member)
        try rig.tell("12/4 f8 3 +ctrl rightbrace -ctrl 4 enter 900 f9")
        #expect(member.events.downs.transcript == "+enter +f9")
    }
}

extension Rig {
    /// Plays a story on device 1. See `ScanTests.lines`.
    func tell(_ story: String) throws {
        var lastPress = router.now
        var silence: Microseconds?
        func type(_ word: String, after gap: Microseconds) throws {
            for (index, (device, events)) in try Keystrokes(word).frames.enumerated() {
                if index == 0 { lastPress = max(lastPress + (silence ?? gap), router.now) }
                wait(until: lastPress + Microseconds(index) * .millisecond)
                endTurn()
                for var event in events {
                    event.time = router.now
                    decoders[device]?.accept(event)
                }
            }
            silence = nil
            endTurn()
        }
        for word in story.split(separator: " ").map(String.init) {
            let parts = word.split(separator: "/")
            if let number = Int64(word), word.count > 1 {
                silence = number * .millisecond
            } else if parts.count == 2, let pace = Int64(parts[1]) {
                for character in parts[0] { try type(String(character), after: pace * .millisecond) }
            } else if word == "sleep" {
                decoders[1]?.tell(.sleep(5 * .second), lastKey: nil, at: router.now + .millisecond)
            } else if ["pause", "resume", "grab", "ungrab", "unplug"].contains(word) {
                try play(word)
            } else {
                try type(word, after: 4 * .millisecond)
            }
        }
    }
}

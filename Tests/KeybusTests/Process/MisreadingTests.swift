import Foundation
import KeybusCore
import Testing

/// Text that must never be played as something that it isn't.
@Suite struct MisreadingTests: ReplayingSuite {
    /// A press of the power key in each sample's format.
    private static let power = [
        "typing.evemu": "E: 100.000010 0001 0074 0001",
        "typing.evtest": "Event: time 100.000010, type 1 (EV_KEY), code 116 (KEY_POWER), value 1",
        "typing.yml": "- [100, 10, 1, 116, 1]",
    ]

    let scratch = Scratch()

    @Test(
        arguments: textSamples,
        [
            "The line that puzzles me is @", "See @", "Note: @", "Why `@`?", "`@`", "\"@\"", "* @", "1. @", "(@)",
            "@ is the line that puzzles me.", "On 6.1 I get @", "It prints:@", "我不明白的是@", "> Is @ wrong?",
            "This one is odd:\n@\nWhy is that?", "This one is odd:\n\n    @\n\nWhy is that?", "```\n@\n```",
            "First @ and then @", "The odd line is this one:     @", "## Odd\n\n@\n\n## Log",
            "Kernel 6.1.0-18: @", "6.1.0-18 gives @", "@ I think is missing", "@ (the power key) never shows up.",
        ])
    func aQuotedEventIsNeverPlayed(sample: String, prose: String) throws {
        let quoting = try prose.replacing("@", with: #require(Self.power[sample]))
        let all = lines(of: sample)
        for paste in [all, Array(all.drop { !isEvent($0) })].map({ $0.joined(separator: "\n") }) {
            let child = try replay("\(quoting)\n\(paste)\n\n\(quoting)\n\n\(paste)\n\n\(quoting)\n".utf8)
            #expect(try (child.wait(), child.events.keys) == (0, Self.typed + " " + Self.typed), "\(child.errors)")
        }
    }

    @Test(arguments: textSamples, ["@\nis the odd one.", "@ # EV_KEY / KEY_POWER 1 is the odd one", "> @"])
    func aQuotationBehindThePasteGetsAWarning(sample: String, prose: String) throws {
        let quoting = try prose.replacing("@", with: #require(Self.power[sample]))
        let child = try replay("\(text(of: Project.sample(sample)))\n\(quoting)\n".utf8)
        #expect(try (child.wait(), child.events.keys) == (0, Self.typed))
        #expect(child.errors.contains("quotation"))
    }

    @Test(
        arguments: textSamples,
        [
            "All that I get is @\n", "I don't understand what\n@\nis to mean.",
            "Nothing is printed. I expected:\n\n`@`\n",
        ])
    func aQuotationAloneIsNoRecording(sample: String, prose: String) throws {
        let child = try replay(prose.replacing("@", with: #require(Self.power[sample])).utf8)
        #expect(try (child.wait(), child.output) == (3, ""))
    }

    @Test(arguments: textSamples)
    func aQuotationJustAboveAPasteIsNoPartOfIt(sample: String) throws {
        let paste = lines(of: sample).drop { !isEvent($0) }.joined(separator: "\n")
        let quoted = try #require(Self.power[sample]).replacing("100", with: "50")
        let child = try replay("I never get this line:\n\n\(quoted)\n\n\(paste)".utf8)
        #expect(try (child.wait(), child.events.keys) == (0, Self.typed))
    }

    @Test func aWholeFrameInQuotationMarksIsNotPlayed() throws {
        let quoting = "`E: 200.000000 0001 0074 0001` / `E: 200.000000 0000 0000 0000`"
        let child = try replay("```\n\(text(of: Project.sample("typing.evemu")))```\n\(quoting)\n".utf8)
        #expect(try (child.wait(), child.events.keys) == (0, Self.typed))
    }

    @Test(
        arguments: textSamples, ["Mar 01 12:00:01 till sh: ", "2026-03-01T12:00:01+0100 till sh[8]: ", "kiosk-1  | "])
    func aRecordingInALogIsReadWithItsHeader(sample: String, prefix: String) throws {
        let child = try replay(lines(of: sample).map { prefix + $0 + "\n" }.joined().utf8)
        #expect(try child.output == keybus("replay", "--json", Project.sample(sample)).output)
    }

    @Test(arguments: textSamples)
    func aPasteWithItsFrameEndsFilteredOutIsPlayed(sample: String) throws {
        let keys = lines(of: sample).filter { isEvent($0) && $0.contains("KEY_") }
        let paste = ["Here is the first:"] + keys[..<4] + ["", "And the second:"] + keys[4...]
        #expect(try replay(paste.joined(separator: "\n").utf8).events.keys == Self.typed)
    }

    @Test(arguments: textSamples, ["Dec 25 10:00:00 till sh[812]: ", "  12\t"])
    func aLogsPrefixIsNoProse(sample: String, prefix: String) throws {
        let child = try replay(lines(of: sample).filter(isEvent).map { prefix + $0 + "\n" }.joined().utf8)
        #expect(try (child.wait(), child.errors, child.events.keys) == (0, "", Self.typed))
    }

    @Test(
        arguments: [
            ("typing.evemu", "E; 101.500010 0001 002a 0000"), ("typing.evemu", "101.500010 0001 002a 0000"),
            ("typing.evemu", "A: 101.500010 0001 002a 0000"), ("typing.evemu", "E: l01.500010 0001 002a 0000"),
            ("typing.evtest", "value 0"),
            ("typing.evemu", "0001 002a 0000"), ("typing.evemu", "E: 101.500010 0001 002a 0000x"),
            ("typing.evemu", "\0\0\0"), ("typing.evemu", "e: 101.500010 0001 002a 0000\t# EV_KEY / KEY_LEFTSHIFT 0"),
            ("typing.evtest", "Evnet: time 101.5, type 1 (EV_KEY), code 42 (KEY_LEFTSHIFT), value 0"),
            ("typing.evtest", "Event: tim 101.5, type 1 (EV_KEY), code 42 (KEY_LEFTSHIFT), value 0"),
            ("typing.evtest", "code 42 (KEY_LEFTSHIFT), value 0"), ("typing.yml", "    - (101, 500010, 1, 42, 0]"),
            ("typing.yml", "[101, 500010,   1,  42,       0] # EV_KEY"), ("typing.yml", "    - [1O1, 5, 1, 42, 0]"),
        ], ["@", "\n@", "\n@\n"])
    func damageIsNeverTakenForProse(row: (sample: String, damage: String), spacing: String) throws {
        for place in [9, 10, 17] {
            var lines = lines(of: row.sample)
            let index = lines.indices.filter { isEvent(lines[$0]) }[place]
            lines[index] = spacing.replacing("@", with: row.damage)
            let child = try replay((lines.joined(separator: "\n") + "\n").utf8)
            #expect(try child.wait() == 3 && child.errors.contains("/file:\(index + (spacing == "@" ? 1 : 2)): "))
            #expect(child.events.keys.hasPrefix("+shift +h -h"))
        }
    }

    @Test(
        arguments: ["typing.evemu", "typing.yml"], [(9, "\n%$&!"), (9, "\ngarbage"), (10, "\nsome words in a frame")])
    func aStrayLineBehindABlankOneIsDamage(sample: String, row: (place: Int, text: String)) throws {
        var lines = lines(of: sample)
        let index = lines.indices.filter { isEvent(lines[$0]) }[row.place]
        lines[index] = row.text
        let child = try replay(lines.joined(separator: "\n").utf8)
        #expect(try child.wait() == 3 && child.errors.contains("/file:\(index + 2): "))
    }

    @Test func aPressThatIsCutToItsPaddingIsNoRelease() throws {
        let child = try replay(Keystrokes("1 2").evemu.replacing("0003 0001", with: "0003 000").utf8)
        #expect(try child.wait() == 3 && child.errors.contains("/file:8: "))
    }

    @Test func aMaskedLibinputRecordingGetsOneWarning() throws {
        let masked = lines(of: "typing.yml").map { $0.contains("KEY_H") ? $0 + " 1 (obfuscated)" : $0 }
        let child = try replay(masked.joined(separator: "\n").utf8)
        #expect(try (child.wait(), child.errors.ranges(of: "--show-keycodes").count) == (0, 1))
    }

    @Test(arguments: [
        ("hid-recorder", "# Pedal\nR: 4 05 01 09 06\nN: Pedal\nI: 3 1209 0002\nE: 000000.100000 3 00 00 68"),
        ("hid-recorder", "E: 0.100000 2 01 01\nE: 0.200000 2 01 00"),
        ("libinput debug-events", " event3   KEYBOARD_KEY            +1.200s\t*** (-1) pressed"),
        ("getevent", "/dev/input/event3: 0001 0074 00000001\n/dev/input/event3: 0000 0000 00000000"),
        ("getevent", "[   12.345678] EV_KEY       KEY_POWER            DOWN"),
        ("xev", "KeyPress event, serial 37, synthetic NO, window 0x1,\n    state 0x0, keycode 38 (keysym 0x61, a)"),
        ("python-evdev", "key event at 1700000000.500000, 30 (KEY_A), down"),
        ("python-evdev", "event at 1700000000.500000, code 30, type 01, val 01"),
        ("python-evdev", "time 1700000000.5     type 1 (EV_KEY), code 30   (KEY_A), value 1"),
        ("ir-keytable", "31.500000: event type EV_KEY(0x01) key_down: KEY_UP(0x0067)"),
        ("ir-keytable", "31.500000: lirc protocol(nec): scancode = 0x18"),
        ("keyd monitor", "AT keyboard\t0001:0001:a38e6885\tenter down"),
        ("showkey", "keycode  30 press\nkeycode  30 release"), ("xinput", "key press   38\nkey release 38"),
    ])
    func anotherToolIsNamed(tool: String, output: String) throws {
        let child = try replay("My key is dead:\n\n\(output)\n".utf8)
        #expect(try (child.wait(), child.output) == (3, ""))
        #expect(child.errors.contains("output of \(tool),") && child.errors.contains("evemu-record"))
        let beside = try replay("\(output)\n\n\(text(of: Project.sample("typing.evemu")))\n\(output)\n".utf8)
        #expect(try (beside.wait(), beside.events.keys) == (0, Self.typed))
    }

    @Test func eventsInAnotherStyleOfYAMLAreRefused() throws {
        let child = try replay("devices:\n- node: /dev/input/event1\n  events:\n  - evdev:\n    - - 1\n".utf8)
        #expect(try child.wait() == 3 && child.errors.contains("/file:5: "))
    }
}

import Foundation
import KeybusCore
import Testing

/// Recordings as they come out of editors, terminals, mailers and bug trackers.
@Suite struct PasteTests: ReplayingSuite {
    let scratch = Scratch()

    @Test func evtestBehindCommentMarksIsReadUnlessOnlySomeLinesHaveThem() throws {
        let events = lines(of: "typing.evtest").filter(isEvent)
        let marked = try replay(events.map { "# \($0)\n" }.joined().utf8)
        #expect(marked.events.keys == Self.typed && marked.errors == "")
        let mixed = try replay(events.map { ($0.contains("KEY_H") ? "# " : "") + $0 + "\n" }.joined().utf8)
        #expect(!mixed.events.keys.contains("+h") && mixed.errors.contains("quotation"))
    }

    @Test(arguments: textSamples)
    func filesAsPeopleSaveAndPasteThem(sample: String) throws {
        let lines = lines(of: sample)
        let clean = lines.joined(separator: "\n") + "\n"
        func each(_ change: (String) -> String) -> [UInt8] { Array(lines.map { change($0) + "\n" }.joined().utf8) }
        let prose =
            "Hi,\nNOTE: 1.3 is my version.\nversion: 2\nE: Unable to locate package\nN: Name=\"x\"\nI: Bus=0003 Vendor=1\nB: KEY=1 2\n\n$ sudo tool\n"
        let named: [String: [UInt8]] = [
            "CRLF": each { $0 + "\r" }, "CR": Array(lines.joined(separator: "\r").utf8),
            "mark": [0xEF, 0xBB, 0xBF] + clean.utf8,
            "UTF-16LE": [0xFF, 0xFE] + clean.utf16.flatMap { [UInt8($0 & 255), UInt8($0 >> 8)] },
            "UTF-16BE": [0xFE, 0xFF] + clean.utf16.flatMap { [UInt8($0 >> 8), UInt8($0 & 255)] },
            "spaces": each { "    " + $0 }, "tabs": each { "\t" + $0 }, "quoted": each { "> " + $0 },
            "blank lines": each { $0 + "\n" },
            "trailing spaces": each { $0 + "  " }, "spaces for tabs": each { $0.replacing("\t", with: "   ") },
            "no newline": Array(clean.utf8.dropLast()),
            "upper-case hex": each { $0.replacing(" 002a ", with: " 002A ").replacing("700e1", with: "700E1") },
            "fence": Array("\(prose)```text\n\(clean)```\nThanks: that's all [so far\n".utf8),
            "prompt": Array("\(prose)\(clean)^C\n$ exit\nAny idea?\n".utf8),
            "echo": each { isEvent($0) && $0.contains("MSC_SCAN") ? "H" + $0 : $0 },
            "echoed blanks": each { $0.hasSuffix("- evdev:") ? " " + $0 : isEvent($0) ? "\t" + $0 : $0 },
            "indented echo": each { "    " + ($0.hasSuffix("- evdev:") || isEvent($0) ? "a b" : "") + $0 },
            "no-break spaces": each {
                isEvent($0) ? $0.replacing(" ", with: "\u{A0}").replacing("-\u{A0}[", with: "- [") : $0
            },
            "wrapped comments": each { $0.contains("(0) ---") ? $0 + "\n---------- +8ms" : $0 },
            "quoted in prose": Array(
                "E: 404 Not Found\nI see Event: time 1.5, type 1 and then Event: time 2\n\n\(clean)".utf8),
        ]
        let expected = try replay(clean.utf8).output
        for (name, bytes) in named {
            let child = try replay(bytes)
            #expect(try (child.wait(), child.errors) == (0, ""), "\(name)")
            #expect(child.output == expected, "\(name)")
        }
        #expect(try replay(lines.drop { !isEvent($0) }.joined(separator: "\n").utf8).events.keys == Self.typed)
    }

    @Test(arguments: textSamples)
    func noEncodingIsGuessed(sample: String) throws {
        let clean = text(of: Project.sample(sample))
        let latin = try replay(clean.unicodeScalars.map { UInt8($0.value) })
        #expect(try latin.output == replay(clean.utf8).output.replacing("é", with: "\u{FFFD}"))
        let unmarked = try replay(clean.utf16.flatMap { [UInt8($0 & 255), UInt8($0 >> 8)] })
        #expect(try unmarked.wait() == 3 && unmarked.errors.contains("save it as UTF-8"))
    }

    @Test(arguments: ["typing.evemu", "typing.evtest"])
    func eventsMayShareALineWithEachOtherOrWithMarkup(sample: String) throws {
        let events = lines(of: sample).filter(isEvent)
        for paste in [events.joined(separator: " ") + "\n", "```" + events.joined(separator: "\n") + "```\n"] {
            let child = try replay(paste.utf8)
            #expect(try (child.wait(), child.errors, child.events.keys) == (0, "", Self.typed))
        }
    }

    @Test(arguments: textSamples)
    func aPasteThatIsRunTogetherAndWrappedIsReadWholeOrRefused(sample: String) throws {
        let events = lines(of: sample).filter(isEvent).joined(separator: " ").replacing("\t", with: " ")
        let file = try scratch.write((events + "\n").utf8)
        for width in stride(from: 40, to: 160, by: 7) {
            for flags in ["-w", "-s -w"] {
                let child = try replay(shell("fold \(flags) \(width) \(file)").utf8)
                let isRefused = try child.wait() == 3 && sample != "typing.evtest"
                #expect(isRefused || child.events.keys == Self.typed, "\(flags) \(width)")
            }
        }
    }

    @Test(
        arguments: textSamples,
        [
            "I only get\nEvent: time ..., type 1 (EV_KEY), code 29 (KEY_LEFTCTRL), value 1\nand no more.",
            #"I see "Event: time 1.0, type 1 (EV_KEY), code 29 (KEY_LEFTCTRL), value 1" once."#,
            "The odd line is this one:  - [  1, 0, 1, 29, 1]", "Note the Event: time stamps. NOTE: 1.3 is my version",
            "# see E: 1.000000 0001 001d 0001",
        ])
    func proseThatQuotesAnEventPressesNothing(sample: String, prose: String) throws {
        let child = try replay("\(prose)\n\n\(text(of: Project.sample(sample)))\n\(prose)\n".utf8)
        #expect(try (child.wait(), child.events.keys) == (0, Self.typed))
    }

    @Test(arguments: [
        ("typing.evtest", "aEvent: time 101.5, type 1 (EV_KEY), code 42 (KEY_LEF"),
        ("typing.evtest", "aEvent: time 101.5, type 1 (EV_KEY), code 42 (KEY_LEFTSHIFT), value 7"),
        ("typing.evemu", "E: 101,500010 0001 002a 0000"),
    ])
    func aBlankLineHidesNoDamage(sample: String, damage: String) throws {
        var lines = lines(of: sample)
        let index = lines.indices.filter { isEvent(lines[$0]) }[10]
        lines[index] = "\n" + damage
        let child = try replay(lines.joined(separator: "\n").utf8)
        #expect(try child.wait() == 3 && child.errors.contains("/file:\(index + 2): "))
    }

    @Test func dotsAtTheEndOfADevicesEventsAreALoss() throws {
        func device(_ events: String) -> String { "- node: /dev/input/event1\n  events:\n  - evdev:\n" + events }
        let (cut, whole) = (
            device("    - [1, 0, 1, 42, 1]\n    - [1, 0, 0, 0, 0]\n  ...\n"),
            device("    # ...\n    - [5, 0, 1, 30, 1]\n    # ...\n    - [5, 0, 1, 30, 0]\n")
        )
        for devices in [cut + whole, whole + cut] {
            #expect(try replay("version: 1\ndevices:\n\(devices)".utf8).events.keys == "+shift lost ~shift +a -a")
        }
    }

    @Test(arguments: [12, 24, 31, 50, 72, 100])
    func evtestMayBeReflowedToAnyWidth(width: Int) throws {
        let events = lines(of: "typing.evtest").filter(isEvent).joined(separator: " ")
        let file = try scratch.write((events + "[/code]\n").utf8)
        let child = try replay(shell("fold -s -w \(width) \(file)").utf8)
        #expect(try (child.wait(), child.errors, child.events.keys) == (0, "", Self.typed))
        #expect(child.events.downs.map(\.scan) == [0x700E1, 0x7000B, 0x70028])
    }

    @Test func libinputMayBeWrappedWithinAnEvent() throws {
        let wrapped = lines(of: "typing.yml").map { isEvent($0) ? $0.replacing(",   1,", with: ",\n1,") : $0 }
        let child = try replay(wrapped.joined(separator: "\n").utf8)
        #expect(try (child.wait(), child.errors, child.events.keys) == (0, "", Self.typed))
    }

    @Test(arguments: ["time ..., ", "time 17xxx.xxx, ", ""])
    func evtestWithItsTimesBlankedOutIsReadWithOneWarning(time: String) throws {
        let blanked = lines(of: "typing.evtest").filter(isEvent).map { $0.replacing(#/time [0-9.]+,\s/#, with: time) }
        let child = try replay(blanked.joined(separator: "\n").utf8)
        #expect(try (child.wait(), child.events.keys) == (0, Self.typed))
        #expect(child.errors.ranges(of: "the time is left out").count == 1)
        let mangled = blanked.map { "\na" + $0.replacing("), value", with: "),\nvalue") }
        #expect(try replay(mangled.joined(separator: "\n").utf8).events.keys == Self.typed)
        let quoting = text(of: Project.sample("typing.evtest")) + "\nThis is the odd one:\n" + blanked[1]
        #expect(try replay(quoting.utf8).events.keys == Self.typed)
    }

    @Test(arguments: [
        "  - hid:\n      time: [1, 2]\nx      hidraw0: [0x01, 0x02]",
        "  - libinput:\n    - {time: 0.1, type: KEYBOARD_KEY, key: 30}",
        "    - libinput:\nx    - {time: 0.1, type: KEYBOARD_KEY, key: 30}", "    libinput:\n    - {time: 0.1}",
        "x  # Current time is 10:00:00",
    ])
    func whatLibinputWritesBetweenFramesIsSkipped(section: String) throws {
        let paste = text(of: Project.sample("two-devices.yml")).replacing("  - evdev:", with: section + "\n  - evdev:")
        let child = try replay(paste.utf8)
        #expect(try (child.wait(), child.errors) == (0, ""))
        #expect(try child.output == keybus("replay", "--json", Project.sample("two-devices.yml")).output)
    }

    @Test(arguments: textSamples, ["  ...", "\n...\n", "[... 200 lines omitted ...]", "[snip]", "--- cut ---"])
    func whatWasLeftOutAmidEventsIsALoss(sample: String, mark: String) throws {
        var lines = lines(of: sample)
        lines.insert(mark, at: lines.indices.filter { isEvent(lines[$0]) }[5] + 1)
        #expect(try replay(lines.joined(separator: "\n").utf8).events.keys == "+shift +h lost ~h ~shift +enter -enter")
    }

    @Test func theValueThatAMailerWrapsOutOfACommentIsNoDamage() throws {
        let paste = "- [0, 0, 1, 2, 1] # EV_KEY / KEY_1\n1\n- [0, 0, 0, 0, 0]\n"
        let child = try replay(paste.utf8)
        #expect(try (child.wait(), child.events.keys) == (0, "+1 ~1"))
    }

    @Test func olderAndWrappedEvtestIsRead() throws {
        let paste = """
            Event: time 5.000001, type 4 (Misc), code 4 (ScanCode), value 1e
            Event: time 5.000002, type 1 (Key), code 179 (KPLeftParen), value
            1
            Event: time 5.000003, -------------- Report Sync ------------
            Event: time 6.000000, >>>>>>>>>>>>>> SYN_DROPPED <<<<<<<<<<<<
            Event: time 6.000000, type 1 (EV_KEY), code 30 (KEY_A), value 1
            Event: time 6.000000, -------------- EV_SYN ------------
            Event: time 7.000000, type 2 (EV_REL), code 0 (REL_X), value -3
            Event: time 7.000000, type 1 (EV_KEY), code 767 (?), value 1
            Event: time 7.000000, type 0 (Reset), code 0 (Reset), value 0
            ...
            Event: time 9.000000, type 1 (EV_KEY), code 28 (KEY_ENTER), value 1

            """
        let events = try replay(paste.utf8).events
        #expect(events.keys == "+kpleftparen lost ~kpleftparen +0x2ff lost ~0x2ff +enter ~enter")
        #expect(events.downs.first?.scan == 0x1E)
    }
}

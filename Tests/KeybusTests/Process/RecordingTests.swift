import Foundation
import KeybusCore
import KeybusSystem
import Testing

@Suite struct RecordingTests: ReplayingSuite {
    static let realFiles = Project.root + "/../shared/recordings/"

    let scratch = Scratch()

    @Test(arguments: textSamples + ["typing.raw16", "typing.raw24", "two-devices.yml"])
    func everyFormatGivesTheSameKeys(sample: String) throws {
        let events = try keybus("replay", "--json", Project.sample(sample)).events.filter(\.kind.isKey)
        #expect((events.keys, events.text) == (Self.typed, "H\r"))
        #expect(events.downs.map(\.scan) == [0x700E1, 0x7000B, 0x70028])
        #expect(events.downs.map(\.time) == [100_000_010, 100_500_010, 102_000_010])
        #expect(try shell("cat \(Project.sample(sample)) | $KEYBUS lines --replay -") == "H")
    }

    @Test(.enabled(if: Files.mayExist(realFiles), "the real recordings are not beside this checkout"))
    func realRecordingsComeOutRight() throws {
        let rows = text(of: Self.realFiles + "EXPECTED.tsv").split(separator: "\n").dropFirst().map {
            $0.split(separator: "\t", omittingEmptySubsequences: false)
        }
        try #require(!rows.isEmpty)
        for row in rows {
            let child = try keybus(["replay", "--json"] + row[0].split(separator: "+").map { Self.realFiles + $0 })
            #expect(
                try (child.wait(), child.events.downs.map { "\($0.key.rawValue)" }.joined(separator: " ")) == (
                    0, String(row[2])
                ), "\(row[0])")
            child.events.expectBalanced()
        }
    }

    @Test(arguments: textSamples + ["typing.raw16", "typing.raw24"])
    func aFileCutAnywhereInItsLastKeyGivesAWarningAndNoWrongKey(sample: String) throws {
        let bytes = contents(of: Project.sample(sample))
        let size = Int(sample.suffix(2))
        let lineStarts = bytes.indices.filter { bytes[$0] == 0x0A }.map { $0 + 1 }
        let start = size.map { bytes.count - 5 * $0 } ?? lineStarts[lineStarts.count - (sample == "typing.yml" ? 7 : 6)]
        let line = Array(bytes[start...].prefix { $0 != 0x0A && $0 != 0x23 })
        let length = size ?? line.count - line.reversed().prefix { $0 <= 0x20 }.count
        for cut in (sample == "typing.yml" ? 7 : 1)..<length {
            let child = try replay(bytes[..<(start + cut)])
            #expect(try (child.wait(), child.events.keys) == (0, "+shift +h -h -shift"), "\(cut)")
            #expect(child.errors.contains("cut off"), "\(cut)")
        }
    }

    @Test(arguments: [
        ("typing.evemu", "E: 101.500010 0001 zzzz 0000"), ("typing.evemu", "E: 101.500010 0001"),
        ("typing.evemu", "garbage"),
        ("typing.evemu", "E: 99999999999999999999999.0 0001 001e 1"), ("typing.evemu", "E: 1.0 0001 0300 1"),
        ("typing.evemu", "E: 1.0 0001 001e 7"),
        ("typing.evemu", "E: 1.0 0004 0004 99999999999"),
        ("typing.evtest", "Event: time 1.0, type 1 (EV_KEY), code 70000 (?), value 1"),
        ("typing.evtest", "Event: time 1.0, type 1 (EV_KEY), code 30 (KEY_A), value x"),
        ("typing.yml", "    - [1, 0, 1, 30]"),
        ("typing.yml", "    - [1, 0, 1, 99999999999999999999, 1]"), ("typing.yml", "    - [1, 0, 1, 30, 1"),
        ("typing.yml", "    - *a"),
    ])
    func damageIsReportedAtItsLineAfterTheEventsBeforeIt(sample: String, damage: String) throws {
        var lines = lines(of: sample)
        let index = lines.indices.filter { isEvent(lines[$0]) }[10]
        lines[index] = damage
        let child = try replay(lines.joined(separator: "\n").utf8)
        #expect(try (child.wait(), child.events.keys) == (3, "+shift +h -h ~shift"))
        #expect(child.errors.contains("/file:\(index + 1): "))
    }

    @Test(arguments: [
        (":", "empty"), ("echo 'Buy milk.'", "no recording"), ("cat $KEYBUS", "no recording"),
        ("head -c 4800 /dev/zero", "no recording"),
        ("echo hello | gzip", "gunzip"), ("head -c 64000000 /dev/zero | tr '\\0' a", "64 KiB"),
        ("printf 'version: 1\\ndevices:\\n'; head -c 100000 /dev/zero | tr '\\0' '[' | fold | sed 's/^/  /'", "deeper"),
        ("printf 'version: 1\\na: &a [x, x]\\nb: &b [*a, *a]\\ndevices: [*b, *b]\\n'", "aliases"),
        ("printf 'version: 2\\ndevices:\\n'", "version 2"), ("printf 'KBUS\\2'; head -c 59 /dev/zero", "version 2"),
    ])
    func whatIsNoRecordingIsRefused(maker: String, message: String) throws {
        try shell("{ \(maker); } >\(scratch["file"])")
        let child = try Child(["prlimit", "--as=\(512 << 20)", "--cpu=5", Project.keybus, "replay", scratch["file"]])
        #expect(try (child.wait(), child.output) == (3, ""))
        #expect(child.errors.contains(message))
    }

    @Test func aLongRecordingStreamsUnderAMemoryCap() throws {
        let frames = "E: 1.000000 0001 001e 0001\nE: 1.000000 0001 001e 0000\nE: 1.000000 0000 0000 0000"
        #expect(
            try shell(
                "{ yes '\(frames)' || :; } | head -n 3000000 | prlimit --data=\(16 << 20) $KEYBUS replay --raw - | wc -c"
            ) == "128000000")
    }

    @Test func aDescriptionAndItsEventsMayBeTwoFiles() throws {
        let lines = lines(of: "typing.evemu").map { $0 + "\n" }
        let files = try [lines.filter { !isEvent($0) }, lines.filter(isEvent)].map {
            try scratch.write($0.joined().utf8)
        }
        #expect(
            try keybus(["replay", "--json"] + files).output
                == keybus("replay", "--json", Project.sample("typing.evemu")).output)
        let joined = try keybus(["replay", "--json"] + files + [scratch.recording(of: "a")]).events
        #expect(joined.transcript == "attached ready \(Self.typed) detached attached +a -a detached")
        #expect(joined.map(\.time) == joined.map(\.time).sorted())
    }

    @Test(arguments: [
        (0, "@9", "+ctrl +c ~ctrl ~c +s -s"), (3, "@0.5", "+ctrl +c ~ctrl ~c +s -s"),
        (3, "@9", "+ctrl +c +s -s ~ctrl ~c"),
    ])
    func keysStayHeldOnlyIntoAFileThatRunsOn(headerLinesCut: Int, start: String, expected: String) throws {
        let second = try Keystrokes(start + " s").evemu.split(separator: "\n").dropFirst(headerLinesCut)
        let files = try [scratch.recording(of: "+ctrl +c"), scratch.write(second.joined(separator: "\n").utf8)]
        #expect(try keybus(["replay", "--json"] + files).events.keys == expected)
    }

    @Test func recordingKeepsThePaceAfterTheClockStepsBack() throws {
        let written = try keybus("record", "--replay", scratch.recording(of: "@9 f1 @1 +power @4 -power")).bytes
        let times = try replay(written).events.filter { $0.key == .power }.map(\.time)
        #expect(times == [10_001, 3_010_001])
    }

    @Test func whatReleasesStoredOpensWhole() throws {
        let expected = "+y *y -y +rightalt +q -q -rightalt +ctrl lost ~ctrl +enter ~enter"
        let records = Project.sample("records-v1.bin")
        let events = try keybus("replay", "--json", records).events
        #expect((events.keys, events.text) == (expected, "z@\r"))
        #expect(try keybus("replay", "--raw", records).bytes == contents(of: records))
        #expect(try keybus("replay", "--json", records, "--layout", "us").events.text == "yq\r")
        #expect(try keybus("replay", "--json", Project.sample("recorded-0.1.0.evemu")).events.keys == expected)
        var later = contents(of: records)
        later[64 + 8] = 99
        #expect(try replay(later).events.keys == expected.replacing("*y ", with: ""))
    }

    @Test func typingIsMaskedAndStaysBalanced() throws {
        let (source, file) = (
            try scratch.recording(of: "+shift +p -shift +w -p *w -w capslock 1 +ctrl c -ctrl f5 +enter"),
            try scratch.write([1], to: "out")
        )
        try keybus("record", "--replay", source, "-o", file).wait()
        #expect(
            try keybus("replay", "--json", file).events.keys
                == "+a -a +ctrl +c -c -ctrl +f5 -f5 +enter ~enter")
        #expect(try shell("stat -c %a \(file)") == "600")
        let masked = try replay(keybus("record", "--replay", Project.sample("two-devices.yml")).bytes).events
        #expect(masked.downs.map(\.scan) == [0, 0x70028])
        let shown = try replay(
            keybus("record", "--show-keycodes", "--replay", scratch.recording(of: "led:caps:1 h capslock i")).bytes
        ).events
        #expect(shown.text == "Hi")
    }

    @Test func aMaskedRecordingIsTheSameForEveryPassword() throws {
        let files = try ["x", "+shift h -shift u @2.4 n @5.5 +t *t +e -t -e capslock 2 backspace @6.1"].map { typing in
            try keybus("record", "--replay", scratch.recording(of: "tab @2 \(typing) enter")).output
        }
        #expect(files[0] == files[1])
        #expect(try replay(files[0].utf8).events.keys == "+tab -tab +a -a +enter -enter")
    }

    @Test func aRecordingKeepsItsLayout() throws {
        let layout = ["--layout", "de", "--variant", "nodeadkeys", "--options", "ctrl:nocaps"]
        let source = try scratch.recording(of: "y grave +capslock c -capslock enter")
        let written = try keybus(["record", "--show-keycodes", "--replay", source] + layout).bytes
        let copy = try keybus("record", "--show-keycodes", "--replay", scratch.write(written)).bytes
        let sample = contents(of: Project.sample("recorded-0.4.0.evemu"))
        for bytes in [written, copy, sample] { #expect(try replay(bytes).events.text == "z^\u{3}\r") }
        let file = try scratch.write(sample)
        #expect(try keybus("replay", "--json", file, "--layout", "us").events.text == "y`C\r")
        #expect(try keybus("replay", "--json", file, source).events.text == "z^\u{3}\ry`C\r")
    }

    @Test(arguments: ["nonesuch", "../symbols/de"]) func aRecordingOfAMissingLayoutSaysSo(name: String) throws {
        let child = try replay(
            text(of: Project.sample("recorded-0.4.0.evemu")).replacing("layout=de", with: "layout=" + name).utf8)
        #expect(child.errors.contains(name) && child.errors.contains("--layout") && child.events.text == "y`C\r")
    }

    @Test func aRecordingIsWholeAfterAnInterrupt() throws {
        let service = try Served(playing: "+f1 @9999 -f1")
        let recorder = try service.client("record", "-o", scratch["out"])
        try waitUntil("the key") { text(of: scratch["out"]).contains("KEY_F1") }
        #expect(try recorder.stop() == 0)
        #expect(try keybus("replay", "--json", scratch["out"]).events.keys == "+f1 ~f1")
        #expect(text(of: scratch["out"]).contains("KEY_F1 up"))
    }
}

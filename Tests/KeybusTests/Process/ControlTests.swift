import Foundation
import KeybusAPI
import KeybusCore
import Testing

@Suite struct ControlTests {
    static let script = "f1 +btn_side sw_lid=1 rel_dial=-2 -btn_side +btn_0"
    static let all = "+f1 -f1 +btn_side sw_lid=1 rel_dial=-2 -btn_side +btn_0 ~btn_0"

    let scratch = Scratch()

    @Test(arguments: [
        ("", "+f1 -f1"), ("--controls", all), ("--key btn_side --key rel_dial", "+btn_side rel_dial=-2 -btn_side"),
        ("--key f2 --controls --kind up", "sw_lid=1 rel_dial=-2 -btn_side ~btn_0"),
    ])
    func aControlComesOnlyToThoseWhoAsk(flags: String, expected: String) throws {
        let words =
            ["replay", "--json", try scratch.recording(of: Self.script)] + flags.split(separator: " ").map(String.init)
        #expect(try keybus(words).events.keys == expected)
    }

    @Test func controlsSurviveBeingStored() throws {
        let file = try scratch.recording(of: Self.script)
        for stored in [
            try keybus("record", "--controls", "--replay", file), try keybus("replay", "--raw", "--controls", file),
        ] {
            #expect(try keybus("replay", "--json", "--controls", scratch.write(stored.bytes)).events.keys == Self.all)
        }
    }

    @Test(arguments: ["controls-0.2.0.evemu", "controls-v1.bin"]) func whatReleasesStoredWithControlsOpensWhole(
        sample: String
    ) throws {
        #expect(try keybus("replay", "--json", "--controls", Project.sample(sample)).events.keys == Self.all)
        #expect(try keybus("replay", "--json", Project.sample(sample)).events.keys == "+f1 -f1")
    }

    @Test func scanCodesAreShownAndKept() throws {
        let file = try scratch.recording(of: "#ff00b5 unknown")
        let rows = try keybus("replay", "--scan-codes", file).output.split(separator: "\n")
        #expect(rows[3] == "   1.000000    1  scan            ff00b5   (no key)")
        for stored in [
            try keybus("record", "--show-keycodes", "--replay", file),
            try keybus("replay", "--raw", "--scan-codes", file),
        ] {
            #expect(
                try keybus("replay", "--json", "--scan-codes", scratch.write(stored.bytes)).events.keys
                    == "#ff00b5 +unknown -unknown")
        }
        let masked = try keybus("record", "--replay", file)
        #expect(!masked.output.contains("16711861") && masked.errors.contains("masked as KEY_A"))
        #expect(try keybus("record", "--replay", scratch.recording(of: "btn_0")).errors.contains("--controls"))
    }

    @Test func aMonitorThatMeetsOnlyControlsSaysSo() throws {
        #expect(try keybus("monitor", "--replay", scratch.recording(of: "btn_0")).errors.contains("--controls"))
        #expect(try keybus("monitor", "--replay", scratch.recording(of: "btn_0 f1")).errors == "")
    }

    @Test func theFieldsOfDBusAreThoseOfVarlink() throws {
        let rig = try Rig(layout: "de")
        let subscriber = try rig.subscribe(controls: true)
        try rig.play("+shift +a *a equal 0x2ff sw_0x1e=1 " + Self.script + " ! | pause | unplug")
        for event in subscriber.events + [
            .state(of: .swLid, isOn: true, device: 1, at: 0), Event(.lost, time: 0, count: 3),
        ] {
            let buffer = ByteBuffer(capacity: 16)
            event.writeJSON(device: nil, to: buffer)
            #expect(String(decoding: buffer.bytes, as: UTF8.self) == event.fields(device: nil).text)
        }
    }

    @Test func everyNamedKeyHasAConstant() throws {
        let source = text(of: Project.root + "/Sources/KeybusCore/Keys/KeyCode+Constants.swift")
        let pairs = source.matches(of: /`(\w+)`[^}]*rawValue: (\d+)/).compactMap { match in
            KeyCode(name: String(match.1)).map { ($0.rawValue, UInt16(match.2)) }
        }
        #expect(pairs.count > 600 && pairs.allSatisfy { $0.0 == $0.1 })
        #expect(
            [KeyCode.f13, .volumeUp, .a, .btnSide, .relDial].map(\.shortName) == [
                "f13", "volumeup", "a", "btn_side", "rel_dial",
            ])
    }
}

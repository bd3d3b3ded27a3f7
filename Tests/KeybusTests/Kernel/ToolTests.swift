import Foundation
import KeybusCore
import Testing

extension SystemdKernelTests {
    /// Recordings, against the tools that people make and play them with. libinput needs udev.
    @Suite struct RecordingTools {
        let scratch = Scratch()

        @Test func everyToolsRecordingGivesTheSameKeysAndScanCodes() throws {
            let keyboard = try TestKeyboard()
            try shell("udevadm settle")
            let commands = [["evemu-record"], ["evtest"], ["libinput", "record", "--show-keycodes"], ["cat"]]
            let tools = try commands.map { try Child(["stdbuf", "-o0"] + $0 + [keyboard.path]) }
            func replay(_ tool: Child) throws -> [Event] {
                try keybus("replay", "--json", scratch.write(tool.bytes)).events
            }
            // No tool says when it has begun, so F1 is pressed until each has seen it.
            for tool in tools {
                try waitUntil("the tool to record. Errors: \(tool.errors)") {
                    try keyboard.type("f1")
                    return try !replay(tool).downs.isEmpty
                }
            }
            for (index, frame) in try Keystrokes("+shift +h *h -h -shift enter").frames.enumerated() {
                try keyboard.send([InputEvent(time: 0, scan: 0x7000A + UInt32(index))] + frame.events)
            }
            for (tool, command) in zip(tools, commands) {
                try waitUntil("the last key") { try replay(tool).keys.hasSuffix("-enter") }
                try tool.stop(with: SIGTERM)
                let events = try replay(tool).filter { $0.kind.isKey && $0.key.shortName != "f1" }
                #expect(events.keys == "+shift +h *h -h -shift +enter -enter", "\(command)")
                #expect(events.map(\.scan) == Array(0x7000A...0x70010), "\(command)")
            }
        }

        @Test func evemuPlaysWhatKeybusRecorded() throws {
            try shell(
                "$KEYBUS record --show-keycodes --replay \(scratch.recording(of: "+shift h -shift 0x2fe enter")) -o \(scratch["out"])"
            )
            let monitor = try start("monitor", "--direct", "--json", "--device", "Test keyboard")
            let device = try Child(["stdbuf", "-o0", "evemu-device", scratch["out"]])
            try device.waitFor("\n")
            try monitor.waitFor("attached")
            try shell(
                "evemu-play \(try #require(device.output.split(whereSeparator: \.isWhitespace).last)) <\(scratch["out"])"
            )
            #expect(try monitor.events(through: "-enter").keys == "+shift +h -h -shift +0x2fe -0x2fe +enter -enter")
        }

        @Test func replayTypesInRealTimeAndLeavesNoKeyHeld() throws {
            let monitor = try start("monitor", "--direct", "--json", "--device", "Test keyboard")
            try monitor.events(through: "ready")
            // The release of a key never pressed gives a slow guest time to open the device.
            let player = try start("replay", "--uinput", scratch.recording(of: "-f1 @4 a @5 b +enter @9999 -enter"))
            let downs = try monitor.events(through: "+enter").downs
            #expect(downs[1].time - downs[0].time > 500 * .millisecond)
            #expect(try player.stop() == -SIGINT)
            #expect(try monitor.events(through: "detached").keys == "+a -a +b -b +enter ~enter")
        }
    }
}

import Foundation
import KeybusAPI
import KeybusCore
import KeybusSystem
import Testing

/// Each promise about a stream, through all five front ends at once. `SystemdKernelTests.FrontEnds` has those that need users.
@Suite final class FrontEndTests {
    private let scratch = Scratch()
    private let bus: Child
    private let bridge: Child
    private var service: Child?
    private var keyboard: FileHandle?
    private var clock = Microseconds.second

    init() throws {
        bus = try Child(["dbus-daemon", "--session", "--print-address", "--address=unix:path=" + scratch["bus"]])
        bridge = try Child([Project.built("keybus-web"), "--port", "0", "--socket", scratch["socket"]])
        for child in [bus, bridge] { try child.waitFor("\n") }
        try startService()
    }

    private var wrapper: [String] {
        [
            "env", "KEYBUS_SOCKET=" + scratch["socket"], "DBUS_SYSTEM_BUS_ADDRESS=unix:path=" + scratch["bus"],
            "KEYBUS_WEB_PORT=\(bridge.output.matches(of: /:(\d+)/).last?.1 ?? "")",
        ]
    }

    private func startService() throws {
        unlink(scratch["keys"])
        mkfifo(scratch["keys"], 0o600)
        keyboard = FileHandle(forUpdatingAtPath: scratch["keys"])
        service = try Child(wrapper + [Project.keybus, "serve", "--replay", scratch["keys"], "--speed", "1000000"])
        try keyboard?.write(contentsOf: Data(Keystrokes("-f1").evemu.utf8))
        try awaitListeners(0...)
    }

    private func type(_ script: String) throws {
        let strokes = try Keystrokes(script, from: clock + .second)
        clock = strokes.events.last?.time ?? clock
        try keyboard?.write(contentsOf: Data(strokes.eventLines.utf8))
    }

    private func awaitListeners(_ count: PartialRangeFrom<Int>) throws {
        try waitUntil("the listeners") {
            let status = try? Status(json: Caller(scratch["socket"]).call("GetStatus"))
            return status.map { count.contains($0.listeners.count) } ?? false
        }
    }

    private func chordReaders() throws -> [FrontEnd.Reader] {
        let readers = try FrontEnd.allCases.map { try $0.start("chords", "f13", "f13:up", wrapper: wrapper) }
        try awaitListeners(5...)
        return readers
    }

    @Test func withNoOptionABounceFiresOnceAKnobEachTimeAndALossIsTold() throws {
        let readers = try [FrontEnd.varlink, .dbus, .bridge].map {
            try $0.start("chords", "--plain", "f13", "volumeup", "f14", wrapper: wrapper)
        }
        try awaitListeners(3...)
        try type("f13 f13 volumeup volumeup ! -f1 f14")
        for reader in readers {
            try reader.wait(for: "chord f14")
            #expect(
                reader.items.drop { !$0.hasPrefix("chord") }
                    == ["chord f13", "chord volumeup", "chord volumeup", "notice lost", "chord f14"], "\(reader)")
        }
    }

    @Test func aStalledReaderOfChordsIsToldOfItsLoss() throws {
        let readers = try chordReaders()
        let witness = try Caller(scratch["socket"])
        _ = try witness.call("WatchChords", #"{"chords":["f14"]}"#, more: true)
        for reader in readers { kill(reader.process.pid, SIGSTOP) }
        for _ in 0..<40 {
            // The idle frame behind each press keeps the next one from being a bounce.
            try type(String(repeating: "f13 -f1 ", count: 1000) + "f14")
            try witness.skipReply(containing: "f14")
        }
        for reader in readers { kill(reader.process.pid, SIGCONT) }
        for reader in readers {
            try reader.wait(for: "notice lost")
            try waitUntil("an :up for each press from \(reader)") {
                let chords = reader.items.filter { $0.hasPrefix("chord") }
                return chords.last == "chord f13:up" && chords.count { $0 == "chord f13" } * 2 == chords.count
            }
        }
    }

    @Test func aHeldChordGetsItsUpAtAStopAndEveryReaderCarriesOn() throws {
        let readers = try chordReaders()
        let scans = try FrontEnd.allCases.map { try $0.start("lines", wrapper: wrapper) }
        try awaitListeners(10...)
        try type("4 2 4 2 enter 4 2 4 +f13")
        for reader in readers { try reader.wait(for: "chord f13") }
        try service?.stop(with: SIGTERM)
        for reader in readers { try reader.wait(for: "chord f13:up") }
        try startService()
        try awaitListeners(10...)
        try type("f13 4 3 4 3 enter")
        for reader in readers { try reader.wait(for: "chord f13:up", count: 2) }
        for reader in scans {
            try reader.wait(for: "line 4343")
            let told = reader.items.filter { $0.hasPrefix("line") || $0.hasPrefix("drop") || $0 == "notice lost" }
            #expect(
                told.first == "line 4242" && told.count > 2 && told.count { $0.hasPrefix("line") } == 2, "\(reader)")
        }
    }
}

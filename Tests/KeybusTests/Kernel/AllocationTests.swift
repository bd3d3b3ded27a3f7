import Foundation
import KeybusCore
import KeybusSystem
import Testing

extension BareKernelTests {
    /// These need the release build, since unoptimised code allocates.
    @Suite struct Allocations {
        private let scratch = Scratch()
        private let keyboard: TestKeyboard

        init() throws { keyboard = try TestKeyboard() }

        @Test func aKeyAllocatesNothing() throws {
            let service = try serve("--layout", "de")
            let chords = try Caller(service.socket)
            _ = try chords.call("WatchChords", #"{"chords":["shift+a:up","any+e:tap","enter"]}"#, more: true)
            let subscriber = try service.subscribe()
            let filtered = try service.subscribe(#"{"keys":["ctrl+c"],"kinds":["up"]}"#)
            try expectNoAllocation(in: service) {
                try keyboard.type("+shift +a *a -a -shift equal e +ctrl c -ctrl enter")
                try subscriber.read(through: "-enter")
                try filtered.read(through: "-c")
                for chord in ["a:up", "e:tap", "enter"] { try chords.skipReply(containing: chord) }
                // The next press would otherwise be a bounce.
                usleep(20_000)
            }
        }

        @Test func aKeyAllocatesNothingOnItsWayToACommand() throws {
            let service = try serve()
            let bindings = try Caller(service.socket)
            let watches = #"{"watches":[{"chords":{"chords":["f13","f13:up"]}},{"keys":{"chords":["f14"]}}]}"#
            _ = try bindings.call("io.keybus.Tools.WatchBindings", watches, more: true)
            try expectNoAllocation(in: service) {
                try keyboard.type("f13 f14")
                for words in [["f13:up"], ["KEY_F14", #""up""#]] {
                    while try !words.allSatisfy(#require(try bindings.reply()).text.contains) {}
                }
                // The next press would otherwise be a bounce.
                usleep(20_000)
            }
        }

        @Test func aKeyAllocatesNothingInTheFilter() throws {
            let service = try serve("--filter", scratch.write("block shortcuts\nallow ctrl+a\n".utf8))
            let twin = try eventually("the twin") {
                Files.names(in: "/sys/class/input").first { node in
                    node.hasPrefix("event") && "/dev/input/" + node != keyboard.path
                        && Files.text(at: "/sys/class/input/\(node)/device/name") == "test keyboard"
                }
            }
            try waitUntil("the grab") { try service.call("GetStatus")["filtered"] != nil }
            let desktop = try Desktop(path: "/dev/input/" + twin)
            var rounds = 0
            try expectNoAllocation(in: service) {
                try keyboard.type("+shift h -shift +ctrl t a -ctrl f13 enter")
                rounds += 1
                try waitUntil("the desktop's keys") { desktop.keys.ranges(of: "-enter").count == rounds }
            }
            #expect(desktop.keys.ranges(of: "+a").count == rounds && !desktop.keys.contains(/\+(t|f13)/))
        }

        @Test func aKeyAllocatesNothingInAScannersHistory() throws {
            let service = try serve("--dedicated", keyboard.path)
            let subscriber = try service.subscribe()
            try keyboard.type("enter")
            try subscriber.read(through: "-enter")
            // A line that is delivered is a new string, so the reader is away while the history fills.
            let cursor = try #require(
                try Caller(service.socket).call("WatchLines", #"{"after":""}"#, more: true)["cursor"])
            try service.awaitListeners(1)
            var rounds = 0
            try expectNoAllocation(in: service) {
                try keyboard.type("4 +shift a -shift capslock b capslock 2 enter")
                try subscriber.read(through: "-enter")
                rounds += 1
            }
            let reader = try Caller(service.socket)
            _ = try reader.call("WatchLines", #"{"after":\#(cursor.text)}"#, more: true)
            for _ in 0..<rounds { try reader.skipReply(containing: #""4AB2""#) }
        }

        private func serve(_ flags: String...) throws -> Served {
            let counter = [
                "env", "LD_PRELOAD=\(Project.root)/.build/guest/count-allocations.so",
                "ALLOCATION_COUNT=\(scratch["count"])",
            ]
            return try Served(["--device", keyboard.path] + flags, wrapper: counter)
        }

        /// The first rounds may fill caches. A call that surely allocates then shows that the counter works.
        private func expectNoAllocation(in service: Served, round: () throws -> Void) throws {
            func count() throws -> UInt64 {
                _ = try service.process.wakeUps {}
                return contents(of: scratch["count"]).withUnsafeBytes { $0.loadUnaligned(as: UInt64.self) }
            }
            for _ in 0..<2 { try round() }
            let before = try count()
            for _ in 0..<20 { try round() }
            let after = try count()
            #expect(after - before == 0)
            _ = try service.call("GetStatus")
            #expect(try count() > after, "The counter missed a real allocation.")
        }
    }
}

import KeybusAPI
import KeybusCore
import Testing

@Suite struct LargeRequestTests {
    @Test func theLargestRequestOpensOverManyTurnsAndKeepsItsOrder() throws {
        let service = try Served.test()
        let watches = (0..<768).map { #"{"chords":{"chords":["*"],"debounce":\#(Double($0 + 1) / 10_000)}}"# }
        func open(_ watches: [String]) throws -> Caller {
            let caller = try Caller(service.socket)
            try caller.send(
                "io.keybus.Tools.WatchBindings", #"{"watches":[\#(watches.joined(separator: ","))]}"#, more: true)
            return caller
        }
        let caller = try open(watches)
        var replies = try (0..<768).map { _ in try caller.reply()?["parameters"] }
        try service.send("press", "f13")
        replies += try (0..<768).map { _ in try caller.reply()?["parameters"] }
        #expect(replies.map { $0?["watch"] } == (0..<2 * 768).map { ($0 % 768).json })
        #expect(replies.suffix(768).allSatisfy { $0?["fired"]?["chord"] == .string("f13") })
        let wrong = try open(watches.dropLast() + [#"{"chords":{"chords":["f99"]}}"#])
        #expect(try wrong.reply()?.text.contains("Unknown key 'f99'") == true)
    }

    @Test func aCheckOfManyWatchesListsOnlySoManyRefusals() throws {
        let service = try Served.idle()
        let watches = Array(repeating: #"{"chords":{"chords":["f1","a"]}}"#, count: 768).joined(separator: ",")
        let reply = try service.call(
            "io.keybus.Tools.CheckBindings", #"{"watches":[\#(watches)],"user":{"uid":9,"groups":[],"typing":false}}"#)
        let lists: [[Obstacle]] = try #require(reply["obstacles"]?.decoded())
        #expect(lists.count == 768 && lists.joined().map(\.chord) == Array(repeating: 1, count: 128))
        #expect(lists[127][0].message.hasSuffix("No more refusals are listed."))
    }

    @Test(arguments: [
        ("*RFID*", true), ("*rfid*", false), ("Pad [2]*", false), ("Pad [2] RFID é", true), ("P?d [[]2*", true),
        ("*[a-z]", false), ("*é", true), (#"\Pad*"#, true), ("05E0:*", true), ("05e0:12ab", true), ("Pad", false),
    ]) func aPatternMatchesAsAGlobOrAsItIsWritten(pattern: String, matches: Bool) {
        var identity = DeviceIdentity(name: "Pad [2] RFID é")
        (identity.vendor, identity.product) = (0x5e0, 0x1200 + (pattern.hasSuffix("ab") ? 0xab : 0))
        #expect(identity.matches([pattern]) == matches)
    }
}

import KeybusAPI
import KeybusCore
import KeybusInput
import Testing

/// Device 3 is a dedicated scanner of group till, and devices 1 and 2 are shared.
@Suite struct CursorTests {
    private static let all = #""devices":["*"]"#
    private let rig: Rig

    init() throws {
        rig = try Rig()
        try rig.plug(3, isDedicated: true, group: .till)
    }

    private func scan(_ script: String) throws {
        try rig.type(
            script.split(separator: " ").map { $0.hasPrefix("@") ? String($0) : "3:" + $0 }.joined(separator: " "))
    }

    private func reader(after cursor: String = "", _ options: String = "", as client: Client = .cashier) throws
        -> Rig.Subscriber
    {
        try rig.lines(#""after":"\#(cursor)""# + (options.isEmpty ? "" : "," + options), as: client)
    }

    @Test func aReaderGoesOnWhereItStoppedEvenInTheMiddleOfAScan() throws {
        let first = try reader()
        try scan("1 enter 2 2")
        let cursor = try first.leave()
        try scan("2 enter 3 enter 4")
        let second = try reader(after: cursor)
        try scan("4 enter")
        #expect((first.scans, second.scans) == (["1"], ["222", "3", "44"]))
        #expect(second.replies.allSatisfy { $0.cursor != nil })
    }

    private func beginLongReplay(of codes: [String]) throws -> HistoryReplay {
        for code in codes { try scan(code.map { "\($0) " }.joined() + "enter") }
        let start = ReadingPlace(stream: 0, entries: 0, time: 0, sharedTime: 0)
        var replay = HistoryReplay(of: rig.router.saved.history, into: LineAssembler(.plain), after: start) { _ in true
        }
        replay.step()
        try #require(!replay.isAtEnd)
        return replay
    }

    @Test func aLongHistoryIsReadInStepsAndTheScansBetweenThemFollow() throws {
        let codes = (1000..<1150).map(String.init)
        var replay = try beginLongReplay(of: codes)
        try scan("7 7")
        replay.step()
        try scan("7 7 enter")
        replay.finish()
        #expect(replay.isSound { _ in true })
        #expect(replay.backlog.news.compactMap { Item($0.news).scan } == codes + ["7777"])
    }

    @Test func aReplayIsVoidOnceTheHistoryHasOvertakenItOrItsReaderHasAnotherDevice() throws {
        let replay = try beginLongReplay(of: (1000..<1150).map(String.init))
        try rig.plug(4, isDedicated: true)
        #expect(!replay.isSound { _ in true })
        #expect(replay.isSound { $0.identity.name == "device 3" })
        rig.router.saved.history.expire(at: rig.router.now + KeyHistory.span)
        #expect(replay.isAtEnd && !replay.isSound { $0.identity.name == "device 3" })
    }

    @Test func theLinesAreReadWithTheNewCallsOptions() throws {
        let first = try reader()
        try scan("x 1 enter")
        let cursor = try first.leave()
        try scan("x 1 enter x 2 enter 3 enter")
        #expect(try reader(after: cursor, #""prefix":"x","ignoreRepeat":5"#).scans == ["2", "!no_prefix"])
    }

    @Test func aCursorWorksOnlyForItsUserAndItsService() throws {
        let cursor = try reader().leave()
        try scan("1 enter")
        #expect(try reader(after: cursor, as: .typist).scans == ["!missed"])
        #expect(try CursorTests().reader(after: cursor).scans == ["!missed"])
        #expect(try reader(after: cursor.dropLast() + (cursor.last == "0" ? "1" : "0")).scans == ["!missed"])
        #expect(#expect(throws: KeybusError.self) { try reader(after: "7") }?.code == .invalidArgument)
        #expect(try reader(after: cursor).scans == ["1"])
    }

    @Test func aCursorShowsNoCount() throws {
        let first = try reader()
        try scan("1 enter 1 enter")
        let texts = first.replies.compactMap { $0.cursor?.text }
        #expect(Set(texts.map(\.count)).count == 1 && zip(texts[1], texts[2]).count { $0 != $1 } > 60)
    }

    @Test func whatIsTooLongAgoIsMissedAndTheRestIsGiven() throws {
        let (other, cursor) = (try reader(), try reader().leave())
        try scan("1 enter @50 2 enter @70 3 enter")
        let late = try reader(after: cursor)
        #expect(late.scans == ["!missed", "2", "3"] && other.scans.count == 3)
        #expect(try reader(after: #require(late.replies[1].cursor?.text)).scans == ["2", "3"])
    }

    @Test func nothingIsKeptForOverAMinute() throws {
        let cursor = try reader().leave()
        try scan("1 enter")
        rig.wait(until: 63 * .second)
        #expect(rig.router.timeline.nextDeadline == nil)
        #expect(try reader(after: cursor).scans == ["!missed"])
    }

    /// What a reader gets that leaves again at once.
    private func firstNews(_ options: String = "") throws -> [String] {
        let reader = try rig.lines(options)
        reader.stream = nil
        return reader.scans
    }

    @Test func aReaderWithNoCursorIsToldOnceOfLinesThatReachedNobody() throws {
        try scan("1 enter 2 enter")
        #expect(try firstNews(#""accept":["gtin"]"#) == [])
        #expect(try firstNews(#""devices":["device 1"]"#) == [])
        let (first, second) = (try rig.lines(as: .cashier), try reader())
        try scan("3 enter")
        #expect((first.scans, second.scans) == (["!missed", "3"], ["3"]))
        (first.stream, second.stream) = (nil, nil)
        #expect(try firstNews() == [])
        try scan("4 enter")
        #expect(try firstNews(#""after":"""#) == ["!missed"])
        try scan("5 enter @70 -f1")
        #expect(try firstNews() == [])
    }

    @Test func aLineThatACursorHasFetchedIsMissedByNobody() throws {
        let cursor = try reader().leave()
        try scan("1 enter")
        #expect(try reader(after: cursor).scans == ["1"] && firstNews() == [])
    }

    @Test func aReaderThatComesBackInsideAnAltCodeGetsItsCharacter() throws {
        let cursor = try reader().leave()
        try scan("+alt kp0 kp6 kp5")
        let second = try reader(after: cursor)
        try scan("-alt +alt kp0 kp6 kp6 -alt enter")
        #expect(second.scans == ["AB"])
    }

    @Test func aQuietHourIsNoLossEvenWithACardAtRest() throws {
        let first = try reader(after: "", #""ignoreRepeat":100"#)
        try scan((0..<100).map { "@\(1 + 30 * $0) 7 enter" }.joined(separator: " "))
        let second = try reader(after: first.leave(), #""ignoreRepeat":100"#)
        try scan("7 enter 8 enter")
        #expect((first.scans, second.scans) == (["7"], ["8"]))
    }

    @Test(arguments: [
        ("a", Self.all, Client.typist, true), ("a", #""devices":["device 3"]"#, .typist, false),
        ("a", "", .cashier, false),
        ("a", "", .typist, false), ("1 2 3 4 enter", "", .typist, true),
        ("f5 +ctrl r -ctrl", Self.all, .typist, false), ("pause | a | resume", Self.all, .typist, false),
        ("back | a | front", Self.all, .typist, false),
    ]) func sharedTypingIsMissedOnlyWhereItCouldHaveBeenSeen(
        script: String, options: String, client: Client, isMissed: Bool
    ) throws {
        let cursor = try reader(after: "", options, as: client).leave()
        try rig.play(script)
        #expect(try reader(after: cursor, options, as: client).scans.contains("!missed") == isMissed)
    }

    @Test func whatAGrabHidIsNeverGiven() throws {
        let cursor = try reader().leave()
        let prompt = try rig.ask(#""field":"secret","devices":["device 3"]"#, as: .root)
        try scan("1 2 3 4 enter")
        try scan("@3 5 enter")
        #expect(prompt.answers.first?.text == "1234")
        let scans = try reader(after: cursor).scans
        #expect(scans == ["5"])
    }

    @Test(arguments: [("1 2 3 4 enter", ["!grabbed", "5"]), ("1 2 3 4", ["!grabbed"]), ("shift", ["5"])])
    func aReaderThatComesBackDuringAGrabIsToldAtItsEndWhatItHid(hidden: String, expected: [String]) throws {
        let (cursor, witness) = (try reader().leave(), try reader())
        let alert = try rig.ask(#""grab":true,"devices":["*"]"#, as: .root)
        try scan(hidden)
        let second = try reader(after: cursor)
        #expect(second.scans == [] && alert.answers.isEmpty)
        alert.stream = nil
        rig.endTurn()
        try scan("@3 5 enter")
        #expect([second.scans, witness.scans] == [expected, expected])
    }

    @Test func thereIsRoomFor256CodesInAltCodeMode() throws {
        let cursor = try reader().leave()
        let frames = try Keystrokes(String(repeating: "+alt kp0 kp5 kp5 -alt ", count: 13) + "enter").events
        for _ in 0..<256 { for event in frames { rig.decoders[3]?.accept(event) } }
        #expect(try reader(after: cursor).scans == Array(repeating: "7777777777777", count: 256))
        for _ in 0..<100 { for event in frames { rig.decoders[3]?.accept(event) } }
        let scans = try reader(after: cursor).scans
        #expect(scans.first == "!missed" && Set(scans.dropFirst(2)) == ["7777777777777"])
    }

    /// A reader that leaves and comes back at random, and forgets some replies, must get what one that stays gets.
    @Test(arguments: ["", #""gap":0.1"#, #""end":["tab"],"ignoreRepeat":0.5"#])
    func comingBackIsTheSameAsStaying(options: String) throws {
        let keymap = try Keymap(Layout("de"))
        var total = 0
        for seed in UInt64(0)..<30 {
            var random = SeededGenerator(state: seed)
            let rig = try Rig(keymap: keymap)
            try rig.plug(3, isDedicated: true, group: .till)
            try rig.plug(4, isDedicated: true, group: .till)
            func open(after cursor: String) throws -> Rig.Subscriber {
                try rig.lines(#""after":"\#(cursor)""# + (options.isEmpty ? "" : "," + options), as: .cashier)
            }
            let witness = try rig.lines(options, as: .cashier)
            var (reader, cursor, got) = (Optional(try open(after: "")), "", [String]())
            for _ in 0..<150 {
                let device = random.pick([3, 3, 3, 4])
                switch random.below(24) {
                case 0, 1:
                    guard let leaving = reader.take() else {
                        reader = try open(after: cursor)
                        continue
                    }
                    let kept = leaving.replies.prefix(max(1, leaving.replies.count - random.below(3)))
                    (cursor, leaving.stream) = (try #require(kept.last?.cursor?.text), nil)
                    got += kept.compactMap(\.item.scan)
                case 2: rig.wait(until: rig.router.now + random.pick([150, 600, 2500]) * .millisecond)
                case 3 where random.below(3) == 0:
                    rig.unplug(device)
                    try rig.plug(device, isDedicated: true, group: .till)
                case 4 where random.below(3) == 0: try rig.type("\(device):1 \(device):!")
                default:
                    try rig.type(
                        "\(device):" + random.pick(["1", "1", "2", "e", "equal", "backspace", "enter", "enter", "tab"]))
                }
            }
            let last = try reader ?? open(after: cursor)
            rig.wait(until: rig.router.now + 3 * .second)
            // A drop that shares its place with a line may be repeated, so drops are compared by their presence.
            let all = got + last.scans
            #expect(all.filter { !$0.hasPrefix("!") } == witness.lines.map(\.text), "seed \(seed)")
            #expect(Set(all) == Set(witness.scans), "seed \(seed)")
            total += witness.lines.count
        }
        #expect(total > 150)
    }
}

extension Rig.Subscriber {
    /// Ends the stream, and gives its last cursor.
    func leave() throws -> String {
        stream = nil
        return try #require(replies.last?.cursor?.text)
    }
}

import KeybusAPI
import KeybusCore
import KeybusEngine
import Testing

/// A second engine goes on in the memory that the first has left, as the service does under systemd. Device 3 is a scanner.
@Suite final class RestartTests {
    private let words = UnsafeMutableBufferPointer<UInt64>.allocate(capacity: SavedState.size / 8)
    private var rig: Rig

    init() throws {
        words.initialize(repeating: 0)
        rig = try Rig(saved: SavedState(blank: words, keptBy: Ticket {}))
        try rig.plug(3, isDedicated: true, group: .till)
    }

    private func scan(_ script: String) throws {
        try rig.type(
            script.split(separator: " ").map { $0.hasPrefix("@") ? String($0) : "3:" + $0 }.joined(separator: " "))
    }

    private func reader(after cursor: String = "", as client: Client = .cashier) throws -> Rig.Subscriber {
        try rig.lines(#""after":"\#(cursor)""#, as: client)
    }

    /// The memory as a kill would leave it now.
    private func kill() throws -> UnsafeMutableBufferPointer<UInt64> {
        try #require(rig.router.saved.freeSlot()).save(try #require(rig.decoders[3]).checkpoint(inode: 7))
        let copy = UnsafeMutableBufferPointer<UInt64>.allocate(capacity: words.count)
        _ = copy.initialize(fromContentsOf: words)
        return copy
    }

    private func restart(hasScanner: Bool = true) throws {
        let (left, now) = (try kill(), rig.router.now)
        let saved = try SavedState(restoring: left, keptBy: Ticket { left.deallocate() })
        rig = try Rig(saved: saved, at: now)
        if hasScanner {
            try rig.plug(
                3, isDedicated: true, group: .till, resuming: try #require(saved.takeInheritance(inode: 7)).checkpoint)
        }
        rig.router.closeUnresumedDevices()
    }

    @Test(arguments: [
        ("1 2", "3 enter", "123"), ("+shift +a", "-a b -shift c enter", "ABc"),
        ("+alt kp0 +kp6", "-kp6 kp5 -alt 1 enter", "A1"),
        ("+capslock", "-capslock a capslock b enter", "Ab"), ("capslock a +capslock", "-capslock b enter", "Ab"),
    ]) func aScanGoesOnAcrossIt(head: String, tail: String, expected: String) throws {
        let first = try reader()
        try scan("7 enter " + head)
        let cursor = try #require(first.replies.last?.cursor?.text)
        try restart()
        try scan(tail)
        let second = try reader(after: cursor)
        try scan("8 enter")
        #expect(second.scans == [expected, "8"])
        #expect(try rig.backend(.root).status().figures.map { "\($0.lineCount) \($0.dropCounts)" } == ["2 [:]"])
    }

    @Test func aReaderThatComesBackLateGetsTheLinesOfOneThatComesAtOnce() throws {
        var lineCount = 0
        for seed in UInt64(0)..<150 {
            var random = SeededGenerator(state: seed)
            rig = try Rig(keymap: rig.keymap)
            words.update(repeating: 0)
            rig = try Rig(keymap: rig.keymap, saved: SavedState(blank: words, keptBy: Ticket {}))
            try rig.plug(3, isDedicated: true, group: .till)
            let frames = (1...4).flatMap { "capslock a capslock 1 2 \($0) enter".split(separator: " ") }
                .flatMap { ["3:+\($0)", "3:-\($0)"] }
            let places = (0..<4).map { _ in random.below(3 * 14 + 1) }
            let (restartAt, backAt) = (min(places[0], places[1]), max(places[0], places[1]))
            let (grabAt, ungrabAt) = (min(places[2], places[3]), max(places[2], places[3]))
            var (prompt, late) = (try reader(), try reader())
            var (cursors, grab) = (["", ""], Rig.Subscriber?.none)
            for (index, frame) in frames.enumerated() {
                if index.isMultiple(of: 14) { rig.wait(until: rig.router.now + random.pick([1, 3]) * .second) }
                if index == grabAt { grab = try rig.ask(#""grab":true,"devices":["*"]"#, as: .root) }
                if index == restartAt {
                    cursors = try [prompt, late].map {
                        try #require($0.replies.last { $0.cursor != nil }?.cursor?.text)
                    }
                    if grab == nil { try restart() } else { prompt.stream = nil }
                    late.stream = nil
                    prompt = try reader(after: cursors[0])
                }
                if index == backAt { late = try reader(after: cursors[1]) }
                if index == ungrabAt { grab.take()?.stream = nil }
                try rig.type(frame)
            }
            let story: Comment = "seed \(seed): \(places), \(late.scans) for \(prompt.scans)"
            #expect(late.lines.map(\.text) == prompt.lines.map(\.text), story)
            lineCount += late.lines.count
        }
        #expect(lineCount > 150)
    }

    @Test func aReaderThatHasBeenSilentForMinutesHasMissedNothing() throws {
        let first = try reader()
        try scan("7 enter +ctrl j -ctrl @200 -f1")
        let cursor = try #require(first.replies.last?.cursor?.text)
        try restart()
        #expect(try reader(after: cursor).scans == [])
    }

    /// The readers have dealt with the key, but its frame has no checkpoint yet. So its entry's number is given out again.
    @Test(arguments: [1, 2]) func aKillAmidAFrameHidesNoLoss(restarts: Int) throws {
        let first = try reader(as: .root)
        try scan("7 enter 1")
        let cursor = try #require(first.replies.last?.cursor?.text)
        let checkpoint = try #require(rig.decoders[3]).checkpoint(inode: 7)
        try scan("+2")
        try #require(rig.router.saved.freeSlot()).save(checkpoint)
        for start in 1...restarts {
            rig = try Rig(saved: SavedState(restoring: words, keptBy: Ticket {}), at: rig.router.now)
            if start == 1 { rig.router.closeUnresumedDevices() }
        }
        #expect(try reader(after: cursor, as: .root).scans == ["!lost_events"])
        withExtendedLifetime(first) {}
    }

    /// Goes on as the service does, with a checkpoint that is older than the kill. Says whether the scanner is resumed.
    private func restart(from checkpoint: SavedDevice.Checkpoint) throws -> Bool {
        try #require(rig.router.saved.freeSlot()).save(checkpoint)
        let saved = try SavedState(restoring: words, keptBy: Ticket {})
        let left = try #require(saved.takeInheritance(inode: 7)).checkpoint
        rig = try Rig(saved: saved, at: rig.router.now)
        if left.mayResume { try rig.plug(3, isDedicated: true, group: .till, resuming: left) }
        rig.router.closeUnresumedDevices()
        return left.mayResume
    }

    private var checkpoint: SavedDevice.Checkpoint { get throws { try #require(rig.decoders[3]).checkpoint(inode: 7) } }

    @Test(arguments: [("+2", "-2 enter", "12"), ("+enter", "-enter", "1")])
    func aFrameThatAKillHasCutCountsOnce(frame: String, rest: String, expected: String) throws {
        let first = try reader()
        try scan("7 enter 1")
        let (cursor, checkpoint) = (try #require(first.replies.last?.cursor?.text), try checkpoint)
        try scan(frame)
        #expect(try restart(from: checkpoint))
        try scan("\(frame) \(rest)")
        #expect(try reader(after: cursor).scans == [expected])
    }

    /// The release of a key that is pressed a second time is saved at once, and with it the start of its frame.
    @Test func aScannerIsNotResumedBehindAPartOfAFrame() throws {
        let cursor = try reader(as: .root).leave()
        try scan("+1")
        let checkpoint = try checkpoint
        try scan("+2 +1")
        #expect(try !restart(from: checkpoint))
        #expect(try reader(after: cursor, as: .root).scans == ["!lost_events"])
    }

    @Test func aScannerIsNotResumedWhileItsDecoderHoldsKeysBack() throws {
        let decoder = try #require(rig.decoders[3])
        decoder.accept(InputEvent(time: rig.router.now, type: 1, code: KeyCode.digit1.rawValue, value: 1))
        #expect(try !checkpoint.mayResume)
        decoder.endFrame()
        #expect(try checkpoint.mayResume)
    }

    @Test(arguments: [false, true]) func aScannerIsResumedBehindAGrabAndNotAsOneBegins(hasEnded: Bool) throws {
        try scan("7 enter")
        var checkpoint = try checkpoint
        let alert = try rig.ask(#""grab":true,"devices":["*"]"#, as: .root)
        if hasEnded {
            alert.stream = nil
            Engine.endTurn(of: rig.engine.source, router: rig.router)
            checkpoint = try self.checkpoint
        }
        rig.wait(until: rig.router.now + .second)
        #expect(try restart(from: checkpoint) == hasEnded)
        withExtendedLifetime(alert) {}
    }

    @Test(arguments: [false, true]) func aKillAmidASharedReadIsToldOnce(hasEnded: Bool) throws {
        let cursor = try reader(as: .typist).leave()
        rig.wait(until: rig.router.now + .second)
        rig.router.saved.beginSharedRead()
        if hasEnded { rig.router.saved.endSharedRead() }
        #expect(try restart(from: checkpoint))
        let second = try reader(after: cursor, as: .typist)
        #expect(second.scans == (hasEnded ? [] : ["!missed"]))
        let later = try second.leave()
        rig.wait(until: rig.router.now + .second)
        #expect(try restart(from: checkpoint))
        #expect(try reader(after: later, as: .typist).scans == [])
    }

    @Test func aScannerThatHasGoneMeanwhileIsALoss() throws {
        let cursor = try reader().leave()
        try scan("7 enter")
        try restart(hasScanner: false)
        #expect(try reader(after: cursor).scans == ["7", "!lost_events"])
    }

    @Test(arguments: [("a", []), ("1 2 3 4 enter", ["!missed"])])
    func aScanOnASharedDeviceIsMissedAndTypingIsNot(script: String, expected: [String]) throws {
        let cursor = try reader(as: .typist).leave()
        try rig.type(script)
        try restart()
        #expect(try reader(after: cursor, as: .typist).scans == expected)
    }

    @Test func aChangeToAnyWordThatCountsIsNoticed() throws {
        let cursor = try reader().leave()
        try scan("1 2 enter 3")
        let (left, now) = (try kill(), rig.router.now)
        defer { left.deallocate() }
        let (good, used) = (Array(left), left.indices.filter { left[$0] != 0 })
        var refusals = 0
        for index in used {
            for place in used { left[place] = good[place] }
            left[index] ^= 1 << UInt64(index % 64)
            guard let saved = try? SavedState(restoring: left, keptBy: Ticket {}) else {
                refusals += 1
                continue
            }
            guard index.isMultiple(of: 8) else { continue }
            rig = try Rig(keymap: rig.keymap, saved: saved, at: now)
            rig.router.closeUnresumedDevices()
            #expect(try reader(after: cursor).lines.map(\.text) == ["12"], "word \(index)")
        }
        #expect(refusals > 50)
    }

    /// The first vectors of SipHash's authors, for the bytes 00 to 0f as the key, and for 0, 8 and 16 bytes of the same.
    @Test func theSealIsSipHash() {
        let (low, high): (UInt64, UInt64) = (0x0706_0504_0302_0100, 0x0F0E_0D0C_0B0A_0908)
        let hashes = [[], [low], [low, high]].map(SipHash(key: (low, high)).hash)
        #expect(hashes == [0x726F_DB47_DD0E_0E31, 0x93F5_F579_9A93_2462, 0x3F2A_CC7F_57C2_9BDB])
    }
}

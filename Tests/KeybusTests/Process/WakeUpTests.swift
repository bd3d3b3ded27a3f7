import Foundation
import KeybusAPI
import KeybusCore
import KeybusEngine
import KeybusInput
import KeybusSystem
import KeybusVarlink
import Testing

/// Whatever waits is woken when it can go on, and sleeps until then.
@Suite struct WakeUpTests {
    let scratch = Scratch()

    /// Runs the loop until it is stopped. The limit is only for a test that has failed.
    private func run(_ loop: EventLoop, sourceLocation: SourceLocation = #_sourceLocation) {
        let limit = loop.timeline.timer {
            Issue.record("Nothing woke the loop.", sourceLocation: sourceLocation)
            loop.stop()
        }
        limit.set(after: Project.patience)
        withExtendedLifetime(limit) { loop.run() }
    }

    @Test func inputThatCameBeforeTheLoopRanIsTaken() throws {
        let loop = try EventLoop()
        let start = monotonicNow()
        var taken: Microseconds?
        let input = loop.onInput {
            taken = monotonicNow()
            loop.stop()
            return .none
        }
        loop.markInput()
        withExtendedLifetime(input) { run(loop) }
        #expect(try #require(taken) < start + Project.patience)
    }

    @Test func aRecordingWaitsForStreamsThatAreOpeningAndThenPlaysUnasked() throws {
        let (loop, keymap) = (try EventLoop(), try Keymap(.us))
        let player = try OwnClockPlayer(
            PlaybackOptions([.text(Keystrokes("f1").evemu)]), keymap: keymap, speed: nil, loop: loop)
        let backend = Engine(source: player, keymap: keymap, loop: loop).backend()
        var story: [String] = []
        let listener = Listener(onEnd: { _ in loop.stop() }) { item in
            if item.event?.event.kind == .down { story.append("key") }
        }
        let stream = try backend.open(Subscribe(EventFilter()), for: listener)
        for _ in 0..<3 { loop.takeTurn { story.append("work") } }
        withExtendedLifetime((backend, stream)) { run(loop) }
        #expect(story == ["work", "work", "work", "key"])
    }

    @Test func aClientThatHasHungUpKeepsNoPacedLoopSpinning() throws {
        let (loop, keymap) = (try EventLoop(), try Keymap(.us))
        let player = try RealTimePlayer(
            PlaybackOptions([.text(Keystrokes("f1").evemu)]), keymap: keymap, speed: 1, loop: loop
        ) { _ in }
        let engine = Engine(source: player, keymap: keymap, loop: loop)
        let server = try VarlinkServer(
            socket: ListeningSocket(path: scratch["socket"]), engine: engine, admission: Admission(), loop: loop)
        let calls = #"{"method":"io.keybus.Service.GetStatus","oneway":true}"# + "\0"
        try Caller(scratch["socket"]).send(bytes: Array(String(repeating: calls, count: 20).utf8))
        var turns = 0
        let counter = loop.onTurnEnd { turns += 1 }
        // These use up the clients' share of the time, so that each call has to wait for its turn.
        loop.pacesClients = true
        func work(_ left: Int) {
            usleep(10_000)
            if left == 0 { loop.stop() } else { loop.takeTurn { work(left - 1) } }
        }
        loop.takeTurn { work(10) }
        withExtendedLifetime((server, counter)) { run(loop) }
        #expect((11..<1000).contains(turns))
    }

    @Test(arguments: [1, 250]) func aReplayGoesOnBehindAReloadAndEndsBehindAnEmptyOne(sections: Int) throws {
        let input = try HeldPipe()
        let others = (0..<sections).map { "device pad\($0)\nf15 true\n" }.joined()
        let file = try scratch.write(("f13 echo one\nf14 echo two\n" + others).utf8, to: "keys")
        input.give(try Keystrokes("f13").evemu)
        let child = try start("run", file, "--replay", input.path)
        try child.waitFor("one\n")
        kill(child.pid, SIGHUP)
        try waitUntil("the reload") { child.errors.contains("read again") }
        input.give(try Keystrokes("@5 f14").eventLines)
        try child.waitFor("one\ntwo\n")
        _ = try scratch.write("# Nothing is left.".utf8, to: "keys")
        #expect(try child.stop(with: SIGHUP) == 0)
    }

    @Test func aReloadTakesOverOnceTheEarlierStreamIsReadThoughTheTestClockStands() throws {
        let service = try Served.test()
        let watches = [String](repeating: #"{"lines":{}}"#, count: 20).joined(separator: ",")
        let (earlier, reload) = (try Caller(service.socket), try Caller(service.socket))
        func open(_ caller: Caller, number: Int) throws {
            try caller.send(
                "io.keybus.Tools.WatchBindings", #"{"watches":[\#(watches)],"series":"s","number":\#(number)}"#,
                more: true)
        }
        try open(earlier, number: 0)
        try service.send("listener")
        // A scan gives at least its text to each watch, and together they must overfill the socket.
        let room = try #require(Files.text(at: "/proc/sys/net/core/wmem_default").flatMap { Int($0.trimmed) })
        for _ in 0...room / (20 * 200) { try service.send("scan", String(repeating: "ab", count: 100)) }
        _ = try service.process.wakeUps { try open(reload, number: 1) }
        try #require(!isReady(reload.number, for: POLLIN, within: 0))
        var bytes = [UInt8](repeating: 0, count: 1 << 20)
        try waitUntil("the reload") {
            recv(earlier.number, &bytes, bytes.count, Int32(MSG_DONTWAIT))
            return isReady(reload.number, for: POLLIN, within: 0)
        }
    }

    @Test func aSignalThatTheParentHadBlockedStillComes() throws {
        let blocking = ["env", "--block-signal=CHLD", Project.keybus]
        #expect(try Child(blocking + ["serve", "--test", "--", "sh", "-c", "exit 7"]).wait() == 7)
        let files = [try scratch.write("f1 echo ran".utf8), "--replay", try scratch.recording(of: "f1 @2 f1")]
        let child = try Child(blocking + ["run"] + files)
        #expect(try (child.wait(), child.output) == (0, "ran\nran\n"))
    }
}

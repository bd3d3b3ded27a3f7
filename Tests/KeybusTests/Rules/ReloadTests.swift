import KeybusAPI
import KeybusBindings
import KeybusCore
import KeybusEngine
import Testing

/// `keybus run` on a rig, with no process: its streams, its dispatcher, and commands that end at once.
private final class Run {
    private final class Stream: Reader {
        let backlog = 0
        let bindings: Bindings
        var open: OpenStream?
        var handler: (Reply) -> Void = { _ in }

        init(_ bindings: Bindings) { self.bindings = bindings }
        func receive(_ reply: Reply) { handler(reply) }
        func flush() {}
        func end(_ error: KeybusError?) {}
    }

    /// Each command that has run, with its scan behind a colon.
    private(set) var commands: [String] = []
    private(set) var warnings: [String] = []
    private(set) var openStreams = 0
    var dispatcher: Dispatcher
    var runsCommands = true
    private let rig: Rig
    private var turn = WatchBindings.Turn()
    private var streams: [Stream] = []
    private var current: Stream?

    init(_ text: String, on rig: Rig) throws {
        self.rig = rig
        dispatcher = Dispatcher(Bindings([]))
        try reload(text)
    }

    var story: String { commands.joined(separator: " ") }
    var isReloading: Bool { current !== streams.last }

    func reload(_ text: String) throws {
        let stream = Stream(Bindings([(try SettingsText(Array(text.utf8), file: "f"), false)]))
        try #require(stream.bindings.faults.isEmpty)
        stream.handler = { [unowned self, unowned stream] in receive($0, from: stream) }
        streams.append(stream)
        defer { turn.number += 1 }
        openStreams += 1
        stream.open = try rig.backend(.typist).open(WatchBindings(stream.bindings.watches(), as: turn), for: stream)
    }

    /// As when the service has died, and another has taken its place.
    func reconnect(to next: Rig) throws {
        let stream = try #require(current)
        stream.open?.close(.interrupted)
        stream.open = try next.backend(.typist).open(WatchBindings(stream.bindings.watches()), for: stream)
    }

    func work() {
        while runsCommands, let job = dispatcher.queue.takeNext(at: 0) {
            let text = job.variables["KEYBUS_TEXT"] ?? ""
            commands.append(job.action.command + (text.isEmpty ? "" : ":" + text))
        }
        warnings += dispatcher.takeWarnings()
    }

    private func receive(_ reply: Reply, from stream: Stream) {
        guard !reply.isHandover else { return openStreams -= 1 }
        if case .ready = reply.item, stream !== current {
            current = stream
            dispatcher.replace(with: stream.bindings, at: 0)
        }
        if stream === current {
            dispatcher.receive(reply, at: 0)
        } else {
            dispatcher.receive(scan: reply, of: stream.bindings, at: 0)
        }
        work()
    }
}

@Suite struct ReloadTests {
    private static let talk = "f13 on\nf13:up off"

    @Test(arguments: [
        (talk, "+f13", talk, "-f13 @2 f13", "on off on off"),
        (talk, "+f13", "f1 a\n" + talk + "\nf13:2s long", "f1 -f13", "on a off"),
        (talk, "+f13", "f13 ON\nf13:up OFF", "f1 -f13 @2 f13", "on off ON OFF"),
        (talk, "+f13", "f13:up OFF", "-f13 @2 f13", "on off OFF"),
        (talk, "+f13", "f1 a", "f1 -f13", "on off a"),
        (talk, "+f13", "debounce 0.02\n" + talk, "-f13 @2 f13", "on off on off"),
        ("f1 a", "+f13", talk, "-f13 @2 f13", "on off"),
        (talk, "+f13", talk, "| unplug", "on off"),
        ("power short\npower:2s long", "+power", "f1 a\npower short\npower:2s long", "@4 -power", "long"),
        ("power short\npower:2s long", "+power", "f1 a\npower short\npower:2s long", "-power", "short"),
        ("power:9s long", "+power @5 f1", "power:1s new\npower:9s long", "@11 -power", "long"),
        ("f13 one\nf13:double two", "f13", "f1 a\nf13 one\nf13:double two", "@1.2 f13", "two"),
        ("f13 one\nf13:double two", "f13", "f1 a\nf13 one\nf13:double two", "f1", "a one"),
        ("btn_0+btn_1 both", "+btn_0", "f1 a\nbtn_0+btn_1 both", "btn_1", "both"),
        ("KEY_F1 1 on\nKEY_F1 0 off", "+f1", "f2 a\nKEY_F1 1 on\nKEY_F1 0 off", "f2 -f1", "on a off"),
        ("KEY_F1 1 on\nKEY_F1 0 off", "+f1", "f2 a\nKEY_F1 1 on\nKEY_F1 0 OFF", "f2 -f1 @2 f1", "on off a on OFF"),
    ]) func aGestureGoesOnUnlessItsBindingChanges(
        first: String, before: String, second: String, after: String, expected: String
    ) throws {
        let rig = try Rig()
        let run = try Run(first, on: rig)
        try rig.play(before)
        try run.reload(second)
        try rig.play(after)
        rig.wait(until: 100 * .second)
        #expect(run.story == expected && run.openStreams == 1 && run.warnings == [])
    }

    @Test func aSwitchsStateIsNewsOnlyToANewBinding() throws {
        let rig = try Rig()
        let lid = DeviceInfo(id: 3, identity: DeviceIdentity(name: "lid", path: "/dev/input/event3"), codes: .controls)
        rig.decoders[3] = try KeybusEngine.Decoder(lid, modifiers: rig.modifiers, router: rig.router)
        let run = try Run("sw_lid:off:initial open", on: rig)
        try run.reload("sw_lid:off:initial open\nsw_dock:off:initial free")
        #expect(run.story == "open free")
    }

    @Test(arguments: [(true, "shut"), (false, "")])
    func aSwitchThatMovesDuringARestartRunsItsCommand(moves: Bool, expected: String) throws {
        func rig(isShut: Bool) throws -> Rig {
            let rig = try Rig()
            let lid = DeviceInfo(
                id: 3, identity: DeviceIdentity(name: "lid", path: "/dev/input/event3"), codes: .controls)
            rig.decoders[3] = try KeybusEngine.Decoder(lid, modifiers: rig.modifiers, router: rig.router)
            if isShut { try rig.type("3:sw_lid=1") }
            return rig
        }
        let run = try Run("sw_lid:on shut\nsw_lid:off open", on: rig(isShut: false))
        try run.reconnect(to: rig(isShut: moves))
        #expect(run.story == expected)
    }

    @Test(arguments: [true, false]) func aReloadThatOutrunsARestartWaitsForTheCursors(comesBack: Bool) throws {
        let rig = try Rig()
        try rig.plug(3, isDedicated: true)
        func open(_ turn: String, after cursor: String = "") throws -> Rig.Subscriber {
            try rig.open(
                WatchBindings(#""watches":[{"lines":{"after":"\#(cursor)"}}],"series":"s",\#(turn)"#), as: .root)
        }
        let first = try open(#""number":0"#)
        let cursor = try #require(first.replies.last?.cursor?.text)
        first.stream = nil
        try rig.type("3:1 3:enter")
        let reload = try open(#""number":1"#)
        #expect(reload.replies.isEmpty)
        let again = comesBack ? try open(#""number":0,"again":true"#, after: cursor) : nil
        try rig.type((comesBack ? "@2" : "@9") + " 3:2 3:enter")
        #expect(again?.scans == (comesBack ? ["1"] : nil) && reload.scans.last == "2")
    }

    @Test(arguments: [false, true]) func noScanIsLostOrDoubledAndEachStartHasOneUp(isDedicated: Bool) throws {
        let keymap = try Rig().keymap
        let files = ["line s", "line --ignore-repeat 9 s", "line --gap 0.5 s\nf1 x", "device dev*\nline s"]
        for seed in UInt64(0)..<20 {
            var random = SeededGenerator(state: seed)
            let rig = try Rig(keymap: keymap)
            try rig.plug(3, isDedicated: isDedicated)
            let run = try Run(Self.talk + "\n" + files[0], on: rig)
            let codes = (0..<12).map { String(123_400 + $0) }
            var (isHeld, presses) = (false, 0)
            for code in codes {
                for key in code.map(String.init) + ["enter"] {
                    if random.below(4) == 0, !run.isReloading { try run.reload(Self.talk + "\n" + random.pick(files)) }
                    try rig.type("3:+\(key)")
                    try rig.type("3:-\(key)")
                }
                rig.wait(until: rig.router.now + random.pick([0, 20, 900]) * .millisecond)
                if random.below(2) == 0 {
                    rig.wait(until: rig.router.now + 20 * .millisecond)
                    try rig.type(isHeld ? "-f13" : "+f13")
                    isHeld.toggle()
                    if isHeld { presses += 1 }
                }
            }
            try rig.type("-f13")
            rig.wait(until: rig.router.now + 5 * .second)
            #expect(run.commands.filter { $0.hasPrefix("s:") } == codes.map { "s:" + $0 }, "seed \(seed)")
            let pairs = Array(repeating: ["on", "off"], count: presses).flatMap(\.self)
            #expect(run.commands.filter { $0.hasPrefix("o") } == pairs, "seed \(seed)")
            #expect(run.warnings == [] && run.openStreams == 1, "seed \(seed)")
        }
    }

    @Test func aStreamOfSeveralStagesIsOneListener() throws {
        let rig = try Rig()
        let run = try Run("f1 a\nline s\ndevice dev*\nf2 b", on: rig)
        try run.reload("f3 c\nline s")
        #expect(try rig.backend(.root).status().listeners.count == 1)
    }

    @Test func tooManyReadingsOfLinesAreRefused() throws {
        let rig = try Rig()
        let parameters = #""watches":[\#(Array(repeating: #"{"lines":{}}"#, count: 768).joined(separator: ","))]"#
        #expect(try rig.open(WatchBindings(parameters)).replies.count == 768)
        try rig.plug(3)
        #expect(#expect(throws: KeybusError.self) { try rig.open(WatchBindings(parameters)) }?.code == .limitExceeded)
    }

    @Test func aScanRightBehindAReloadRunsTheNewCommand() throws {
        let rig = try Rig()
        try rig.plug(3, isDedicated: true)
        let run = try Run("line old", on: rig)
        try rig.type("3:1 3:enter")
        try run.reload("line --ignore-repeat 9 new")
        try rig.type("3:2 3:enter")
        try run.reload("f1 x\nline --ignore-repeat 9 newer")
        try rig.type("3:2 3:enter 3:3 3:enter")
        #expect(run.story == "old:1 new:2 newer:3")
    }

    @Test func ofARepeatOneCommandWaitsAndEachPressCounts() throws {
        let rig = try Rig()
        let run = try Run("volumeup:repeat up\nvolumedown:every=0.02s down", on: rig)
        run.runsCommands = false
        try rig.type("+volumeup *volumeup *volumeup -volumeup volumeup +volumedown @5 -volumedown")
        run.runsCommands = true
        run.work()
        #expect(run.story == "up up down")
    }

    @Test func aStopTellsOfEachPressAndScanThatItDrops() throws {
        let rig = try Rig()
        try rig.plug(3, isDedicated: true)
        let run = try Run(Self.talk + "\nf1 a\nline s", on: rig)
        try rig.type("+f13")
        run.runsCommands = false
        try rig.type("f1 3:7 3:enter f1")
        run.dispatcher.dropWaiting(keepsOwed: true)
        run.dispatcher.endAll(at: 0)
        run.runsCommands = true
        run.work()
        let subjects = ["f:3: a press of 'f1'", "f:4: a scan", "f:3: a press of 'f1'"]
        #expect(run.story == "on off" && run.warnings == subjects.map { $0 + " is dropped, since run is stopping." })
    }

    @Test func aScanWithANulRunsNoCommand() throws {
        let rig = try Rig()
        try rig.plug(3, isDedicated: true)
        let run = try Run(#"line --map 'f8=\x00' s"#, on: rig)
        try rig.type("3:1 3:f8 3:2 3:enter 3:3 3:enter")
        #expect(run.story == "s:3" && run.warnings.count == 1 && run.warnings[0].contains("has a NUL"))
    }
}

import Foundation
import Keybus
import KeybusFoundation
import KeybusSystem
import Observation
import Synchronization
import Testing

@Suite struct LibraryTests {
    final class Log: AlertDelegate, Sendable {
        private let entries = Mutex<[String]>([])

        var text: String { entries.withLock { $0.joined(separator: ", ") } }
        func add(_ entry: String) { entries.withLock { $0.append(entry) } }

        func alertWillPresent(_ alert: Alert) { add("will present") }
        func alertDidPresent(_ alert: Alert) { add("did present") }
        func alert(_ alert: Alert, willDismissWith answer: Alert.Answer?) {
            add("will dismiss \(answer?.button ?? "-")")
        }
        func alert(_ alert: Alert, didDismissWith answer: Alert.Answer?) { add("did dismiss") }
    }

    let scratch = Scratch()

    private func all<Element>(_ sequence: KeyboardSequence<Element>) async throws -> [Element] {
        try await sequence.reduce(into: []) { $0.append($1) }
    }

    /// Polls without holding a thread of the pool, which the code under test needs.
    private func until(_ condition: () throws -> Bool, sourceLocation: SourceLocation = #_sourceLocation) async throws {
        for _ in 0..<4000 where try !condition() { try await Task.sleep(for: .milliseconds(5)) }
        try #require(try condition(), sourceLocation: sourceLocation)
    }

    @Test func aScriptGivesTypedEvents() async throws {
        let events = try await all(Keyboard(.script("shift+y enter"), layout: "de").events())
        #expect(events.map(\.kind) == [.attached, .ready, .down, .down, .up, .up, .down, .up, .detached])
        #expect(
            (events[0].device?.name, events[3].text, events[3].flags) == (
                "Scripted keyboard", "Z", [.shift, .leftShift]
            ))
        #expect((events[7].key, events[7].record?[8], events[7].record?[60], events[1].record) == (.enter, 10, 40, nil))
    }

    @Test func chordsAndLinesAreSequences() async throws {
        let script = Keyboard.Source.script("power power:3s 4 2 enter x")
        let log = Log()
        #expect(
            try await all(Keyboard(script).chords([Chord("power"), Chord(.power, hold: .seconds(2))])).map(
                \.description) == [
                    "power", "power:2s",
                ])
        #expect(try await all(Keyboard(script).lines(gap: nil) { log.add($0.reason.code) }).map(\.text) == ["42"])
        #expect(log.text == "unfinished")
    }

    @Test func alertsTakeTheScriptsPressesInTurn() async throws {
        let (keyboard, log) = (try Keyboard(.script("enter tab enter esc")), Log())
        let alert = Alert("Print?", buttons: [.cancel("No"), .init("Print") { log.add("action") }], delegate: log)
        #expect(try await keyboard.present(alert).index == 1)
        #expect(log.text == "will present, did present, will dismiss Print, action, did dismiss")
        #expect(try await keyboard.present(alert).button == "No")
        #expect(try await keyboard.present(alert).reason == .escape)
        #expect(await #expect(throws: KeybusError.self) { try await keyboard.present(alert) }?.code == .recordingEnded)
    }

    @Test func inputsComeInTheOrderInWhichTheyHappened() async throws {
        var story: [String] = []
        for try await input in try Keyboard(.script("1 enter f1 2 enter f2 f1 3")).inputs(chords: ["f1", "f2"]) {
            switch input {
            case .chord("f1"): story.append("undo")
            case .chord(let other): story.append(other.description)
            case .line(let line): story.append(line.text)
            case .drop(let drop): story.append(drop.reason.code)
            }
        }
        #expect(story == ["1", "undo", "2", "f2", "undo", "unfinished"])
    }

    @Test func chordsMayBeTextAndAMisspeltOneThrows() async throws {
        #expect(try await all(Keyboard(.script("f1 ctrl+t")).chords(["Ctrl+T"])) == [Chord(.t, modifiers: .control)])
        let events = try await all(Keyboard(.script("t ctrl+t")).events(chords: ["ctrl+t"], kinds: [.down]))
        #expect(events.filter { $0.key == .t }.map(\.modifiers) == [.control])
        let misspelt = try Keyboard(.script("f1")).firedChords(["entr"])
        #expect(await #expect(throws: KeybusError.self) { try await all(misspelt) }?.code == .invalidArgument)
    }

    @Test func aDropOrALossThatNoClosureTakesIsAWarning() async throws {
        let recording = try scratch.recording(of: "1 2 ! 3 enter")
        let (reader, listener) = (try Keyboard(.replay(recording)), try Keyboard(.replay(recording)))
        #expect(try await all(reader.lines()) == [])
        #expect(try await all(listener.chords(["f1"])) == [])
        #expect(reader.warnings.count == 1 && reader.warnings.allSatisfy { $0.contains("dropped") })
        #expect(listener.warnings.count == 1 && listener.warnings.allSatisfy { $0.contains("lost") })
    }

    @Test @MainActor func aClosureMayUseItsActorsStateWhereverTheConsumerIs() async throws {
        var drops = 0
        let lines = try Keyboard(.script("1 2")).lines { _ in
            MainActor.assertIsolated()
            drops += 1
        }
        #expect(try await Task.detached { try await lines.reduce(0) { count, _ in count + 1 } }.value == 0)
        #expect(drops == 1)
    }

    @Test func aButtonsActionMayWaitAndThrow() async throws {
        struct Jam: Error {}
        let (keyboard, log) = (try Keyboard(.script("tab tab enter")), Log())
        let print = Alert.Button("Print") {
            await Task.yield()
            log.add("action")
            throw Jam()
        }
        var focus: [Int] = []
        await #expect(throws: Jam.self) {
            try await keyboard.present(Alert("?", buttons: [.cancel("No"), print], delegate: log)) {
                focus.append($0.focus)
            }
        }
        #expect(log.text == "will present, did present, will dismiss Print, action, did dismiss")
        #expect(focus == [1, 0, 1])
    }

    @Test func aScriptPlaysOnce() async throws {
        let keyboard = try Keyboard(.script("1 enter"))
        #expect(try await all(keyboard.lines()).map(\.text) == ["1"])
        #expect(try await all(keyboard.lines()) == [])
        #expect(
            await #expect(throws: KeybusError.self) { try await keyboard.present(Alert("?")) }?.code == .recordingEnded)
    }

    @Test func anIdleListenerDoesNotRunAheadOfABusyOne() async throws {
        for _ in 0..<20 {
            let keyboard = try Keyboard(.script("1 enter tab enter f1 2 enter enter f1"))
            let (hotkeys, lines) = (keyboard.chords(["f1"]), keyboard.lines())
            async let undos = hotkeys.reduce(0) { count, _ in count + 1 }
            var answers: [String?] = []
            for try await _ in lines.filter({ ["1", "2"].contains($0.text.suffix(1)) }) {
                await Task.yield()
                answers.append(try await keyboard.present(Alert("Add?")).button)
            }
            #expect(try await (answers, undos) == (["Cancel", "OK"], 2))
        }
    }

    @Test func aScriptsLineMayFollowAnyKey() async throws {
        let keyboard = try Keyboard(.script("esc 3 4 enter"))
        #expect(try await keyboard.present(Alert("?")).reason == .escape)
        #expect(try await all(keyboard.lines()).map(\.text) == ["34"])
    }

    @Test func aScriptHasSwitchesAndDials() async throws {
        let texts = ["sw_lid:on", "rel_dial:plus", "rel_dial:minus", "sw_lid:off"]
        let keyboard = try Keyboard(.script(texts.joined(separator: " ")))
        #expect(try await all(keyboard.chords(texts.map { try Chord($0) })).map(\.description) == texts)
    }

    @Test func flagsAndOptionsDescribeThemselves() {
        #expect(Modifiers([.shift, .control]).description == "[shift, ctrl]")
        #expect(Line.Options(end: [Chord(.tab)], prefix: "]E0").description == "end: tab, prefix: ]E0")
    }

    @Test func aScriptGoesOnWhereItsLastConsumerStopped() async throws {
        let keyboard = try Keyboard(.script("1 2 enter esc 4 2 enter y f13"))
        for try await line in keyboard.lines() {
            #expect(line == Line(text: "12", time: line.time) && line.device?.name == "Scripted keyboard")
            break
        }
        #expect(try await keyboard.present(Alert("?")).reason == .escape)
        var lengths: [Int?] = []
        let pin = try await keyboard.prompt(Alert("PIN"), secret: true) { lengths.append($0.length) }
        #expect((pin, lengths.last) == (Alert.Answer(index: 1, button: "OK", reason: .enter, text: "42"), 2))
        #expect(
            try await keyboard.present(
                Alert("?", buttons: [.cancel("No", keys: [.n]), .init("Yes", keys: [.y])], grabs: true)
            ).description == "Yes (key)")
        #expect(try await all(keyboard.firedChords([Chord(.f13, gesture: .up)])).map(\.description) == ["f13:up"])
    }

    @Test func eventsCompareAndDescribeThemselves() async throws {
        let events = try await all(
            Keyboard(.script("shift+a btn_side")).events(keys: [.a], kinds: [.down], controls: true))
        #expect(
            events[2]
                == KeyEvent(.down, key: .a, flags: [.shift, .leftShift], text: "A", time: events[2].time, deviceID: 1))
        #expect(events[2...3].map(\.description) == [#"down KEY_A shift "A""#, "down BTN_SIDE"])
    }

    @Test func linesHaveOptionsAndTypedDropsAndARecordingItsWarnings() async throws {
        let (keyboard, log) = (
            try Keyboard(.replay(scratch.write((Keystrokes("a f8 b tab c down d tab").evemu + "E: 9.0").utf8))), Log()
        )
        let lines = keyboard.lines(Line.Options(end: [Chord(.tab)], map: [.f8: "-"])) {
            log.add("\($0.reason == .unmappedKey)")
        }
        #expect(try await (all(lines).map(\.text), log.text) == (["a-b"], "true"))
        #expect(keyboard.warnings.count == 1 && keyboard.warnings[0].contains("cut off"))
    }

    @Test func anApplicationCanPauseListAndDismiss() async throws {
        let service = try Served.idle()
        let (keyboard, alert) = (try Keyboard(.socket(service.socket)), try service.ask())
        let pause = try await keyboard.pause()
        #expect(try await keyboard.status().isPaused)
        pause.end()
        try await until { try service.call("GetStatus")["paused"] == .bool(false) }
        #expect(
            try await keyboard.devices() == [Device(id: 1, name: "Test keyboard", bus: 3, vendor: 0x1209, product: 1)])
        try await keyboard.dismiss(1, button: "OK")
        #expect(try alert.answer() == "dismissed 1")
    }

    @Test func eventsWithTheSamePublicFieldsAreEqual() async throws {
        let events = try await all(Keyboard(.script("ctrl+meta")).events(kinds: [.down])).filter {
            $0.key == .leftControl
        }
        #expect(
            events == [
                KeyEvent(.down, key: .leftControl, flags: [.control, .leftControl], time: events[0].time, deviceID: 1)
            ])
    }

    @Test func aPauseSaysThatItHasLapsedAndIsBack() async throws {
        let (service, log) = (try Served.idle(), Log())
        let pause = try await Keyboard(.socket(service.socket)).pause { log.add("\($0)") }
        try service.process.stop(with: SIGKILL)
        try await until { !pause.isInForce }
        try service.restart()
        try await until { log.text == "true, false, true" }
        #expect(try pause.isInForce && service.call("GetStatus")["paused"] == .bool(true))
    }

    @Test func aCursorGivesTheLinesThatCameAfterIt() async throws {
        let recording = try scratch.recording(of: "-f1 @1.2 1 enter 2 enter 3 enter @9999 f1")
        let service = try Served(["--replay", recording, "--dedicated", "*"])
        defer { withExtendedLifetime(service) {} }
        let keyboard = try Keyboard(.socket(service.socket))
        func read(after cursor: String, count: Int) async throws -> [Line] {
            var options = Line.Options()
            options.after = cursor
            return try await keyboard.lines(options).prefix(count).reduce(into: []) { $0.append($1) }
        }
        let first = try await read(after: "", count: 3)
        #expect(try await read(after: #require(first[0].cursor), count: 2).map(\.text) == ["2", "3"])
    }

    @Test func theDelegateIsWeakAndItsMethodsOptional() {
        final class Silent: AlertDelegate {}
        #expect(Alert("?", delegate: Optional(Silent())).delegate == nil)
    }

    @Test func aReplayWaitsForItsConsumerAndLosesNothing() async throws {
        let keyboard = try Keyboard(.replay(scratch.recording(of: String(repeating: "a ", count: 6000))))
        let (slow, fast) = (keyboard.events(), keyboard.events(kinds: [.down]))
        async let downs = fast.reduce(0) { $0 + ($1.kind == .down ? 1 : 0) }
        #expect(try await all(slow).count == 12_003)
        #expect(try await downs == 6000)
    }

    @Test(.timeLimit(.minutes(1))) func aSequenceWhoseTaskWaitsForAnAnswerLosesNothing() async throws {
        let keyboard = try Keyboard(.replay(scratch.recording(of: String(repeating: "f1 ", count: 3000) + "enter")))
        let events = keyboard.events()
        #expect(try await keyboard.present(Alert("Go on?")).reason == .enter)
        #expect(try await all(events).count == 6005)
    }

    @Test func aSlowConsumerOfTheServiceGetsLost() async throws {
        let service = try Served(playing: "-f1 @20 " + String(repeating: "a ", count: 10_000), speed: "100")
        let events = try Keyboard(.socket(service.socket)).events()
        try await until { try service.call("ListDevices")["devices"] == .array([]) }
        var (got, lost) = (0, 0)
        for try await event in events {
            (got, lost) = (got + (event.key == nil ? 0 : 1), lost + (event.lostCount ?? 0))
            if event.kind == .detached { break }
        }
        #expect(lost > 0 && got + lost == 20_000)
    }

    @Test func cancellingUnsubscribesAndWithdraws() async throws {
        let (service, log) = (try Served.idle(), Log())
        let keyboard = try Keyboard(.socket(service.socket))
        let listening = Task { try await keyboard.events().reduce(0) { count, _ in count + 1 } }
        let asking = Task { try await keyboard.present(Alert("?", delegate: log)) }
        try await until {
            try log.text.hasSuffix("did present") && service.call("GetStatus")["listeners"] != .array([])
        }
        listening.cancel()
        asking.cancel()
        await #expect(throws: CancellationError.self) { try await asking.value }
        #expect(try await listening.value <= 2)
        #expect(log.text == "will present, did present, will dismiss -, did dismiss")
        try service.awaitListeners(0)
        try service.awaitAlerts(0)
    }

    @Test func observationsEndWithTheirTokensAndLeaveNothing() async throws {
        let (service, log) = (try Served.idle(), Log())
        func resources() -> [Int] {
            [
                Files.names(in: "/proc/self/fd").count,
                Files.names(in: "/proc/self/task").count { Files.text(at: "/proc/self/task/\($0)/comm") == "keybus" },
            ]
        }
        try await until { resources()[1] == 0 }
        let before = resources()
        do {
            // The service's first word, that there is no alert, comes after the tracking begins and is no change.
            let state = try service.process.whileStopped {
                let state = try Keyboard(.socket(service.socket)).observe()
                withObservationTracking {
                    _ = state.topAlert
                } onChange: { [weak state] in
                    log.add(state?.topAlert?.title ?? "none")
                }
                return state
            }
            try await until { state.devices.map(\.name) == ["Test keyboard"] }
            let alert = try service.ask()
            try await until { !log.text.isEmpty }
            #expect(log.text == "Sure?")
            withExtendedLifetime(alert) {
                #expect((state.topAlert?.title, state.topAlert?.focus, resources()[1]) == ("Sure?", 1, 1))
            }
        }
        try await until { resources()[0] <= before[0] && resources()[1] == 0 }
        try service.awaitListeners(0)
    }

    @Test(arguments: [false, true])
    func keyUpsBecomeNotificationsUntilTheTokenGoes(isOnAQueue: Bool) async throws {
        let (center, log) = (NotificationCenter(), Log())
        let token = Mutex<NotificationPosting?>(nil)
        let keyboard = try Keyboard(.script("shift+enter esc a b c"))
        // The centre holds an observer's queue weakly.
        let queue = isOnAQueue ? OperationQueue() : nil
        defer { withExtendedLifetime(queue) {} }
        let observer = center.addObserver(
            forName: .keybusKeyboardEvent, object: nil, queue: queue
        ) { [log] note in
            let values = ["keycode", "eventFlags"].map { note.userInfo?[$0] as? Int ?? -1 }
            log.add("\(values)")
            if values[0] == 41 { token.withLock { $0 = nil } }
        }
        token.withLock { $0 = keyboard.postNotifications(to: center) }
        try await until { token.withLock { $0 == nil } }
        _ = try await all(keyboard.events())
        #expect(log.text == "[40, 131074], [225, 0], [41, 0]")
        center.removeObserver(observer)
    }

    @Test func errorsAreTypedAndSayWhatToDo() async throws {
        #expect(#expect(throws: KeybusError.self) { try Keyboard(.socket("/missing")) }?.code == .serviceUnavailable)
        #expect(#expect(throws: KeybusError.self) { try Keyboard(.replay("/missing")) }?.code == .badRecording)
        #expect(#expect(throws: KeybusError.self) { try Keyboard(.script("a"), layout: "xx") }?.code == .unknownLayout)
        #expect(
            #expect(throws: KeybusError.self) { try Keyboard(.script("entr")) }?.description.contains("'enter'") == true
        )
        let damaged = try Keyboard(.replay(scratch.write((Keystrokes("a").evemu + "E: 2.0 x\n").utf8)))
        #expect(
            await #expect(throws: KeybusError.self) { try await all(damaged.events()) }?.description.contains(":8: ")
                == true)
    }
}

import KeybusSystem
import KeybusTesting
import Testing

/// The test keyboard, as an application's tests use it.
@Suite(.timeLimit(.minutes(1))) struct TestKeyboardTests {
    /// The harness has a keyboard of this name too, which types into the kernel.
    private typealias TestKeyboard = KeybusTesting.TestKeyboard

    /// The first elements, which must come.
    private func first<Element>(_ count: Int, of sequence: KeyboardSequence<Element>) async throws -> [Element] {
        var (iterator, elements) = (sequence.makeAsyncIterator(), [Element]())
        while elements.count < count, let element = try await iterator.next() { elements.append(element) }
        return elements
    }

    /// The key events, each with its time in milliseconds from the first.
    private func keys(of test: TestKeyboard, during steps: () async throws -> Void) async throws -> String {
        let events = test.keyboard.events(controls: true)
        try await steps()
        try await test.press("f24")
        var (words, start) = ([String](), Duration?.none)
        for try await event in events
        where [.down, .up, .repeat, .switch, .turn].contains(event.kind) && !event.isInitial {
            if event.key == .f24 { break }
            start = start ?? event.time
            words.append(
                "\(Int((event.time - (start ?? .zero)) / .milliseconds(1))):\(event.kind):\(event.key?.shortName ?? "")"
            )
        }
        return words.joined(separator: " ")
    }

    @Test func theStepsKeepTheirPace() async throws {
        let test = try TestKeyboard()
        let heard = try await keys(of: test) {
            try await test.press("a", "ctrl+t")
            try await test.scan("B")
            try await test.wait(.seconds(3))
            try await test.press("power:2s")
        }
        #expect(
            heard == "0:down:a 80:up:a 250:down:leftctrl 250:down:t 330:up:t 330:up:leftctrl "
                + "830:down:leftshift 830:down:b 832:up:b 832:up:leftshift 834:down:enter 836:up:enter "
                + "4336:down:power 6336:up:power")
    }

    @Test func heldKeysAndControlsFireTheirChords() async throws {
        let test = try TestKeyboard()
        let names = [
            "sw_lid:off:initial", "shift+f1", "f2:repeat", "power:2s", "sw_lid:on", "rel_dial:minus", "btn_side",
        ]
        let chords = test.keyboard.chords(names)
        try await test.press("shift:down")
        try await test.press("f1 shift:up f2:down f2:repeat f2:up", "power:2s", "sw_lid:on", "sw_lid:on")
        try await test.press("rel_dial:minus", "btn_side")
        let expected = names.flatMap { $0 == "f2:repeat" ? [$0, $0] : [$0] }
        #expect(try await first(expected.count, of: chords).map(\.description) == expected)
    }

    @Test(arguments: [
        ("us", String((0x20..<0x7F).map { Character(UnicodeScalar(UInt8($0))) }) + "\u{1D}\tend"),
        ("de", "Zäh @€ é^~y"), ("fr", "123 aqê&é"), ("gb", "£#\\"),
    ])
    func textIsSpeltByTheLayout(layout: String, text: String) async throws {
        let test = try TestKeyboard(layout: layout)
        let lines = test.keyboard.lines(devices: ["*"])
        try await test.scan(text)
        try await test.type(text + "\n")
        let got = try await first(2, of: lines)
        #expect(got.map(\.text) == [text, text] && got.map(\.device?.name) == ["Test scanner", "Test keyboard"])
    }

    @Test func aStepThatMakesNoSenseNamesTheCauseAndChangesNothing() async throws {
        let test = try TestKeyboard()
        try await test.unplug(.scanner)
        let steps: [(String, () async throws -> Void)] = [
            ("no key for 'ж'", { try await test.type("abж") }), ("entr", { try await test.press("a", "entr") }),
            ("not down", { try await test.press("a:down", "b:up") }),
            ("down already", { try await test.press("a:down a") }),
            ("gesture", { try await test.press("a:double") }), ("'*'", { try await test.press("*") }),
            ("Nothing", { try await test.press([]) }), ("unplugged", { try await test.scan("123") }),
            ("unplugged", { try await test.overflow(.scanner) }), ("unplugged", { try await test.unplug(.scanner) }),
            ("already", { try await test.plug(.keyboard) }), ("can't move", { try await test.wait(.seconds(-1)) }),
        ]
        let heard = try await keys(of: test) {
            try await test.press("f1")
            for (cause, step) in steps {
                let error = await #expect(throws: KeybusError.self) { try await step() }
                #expect(error?.code == .invalidArgument && error?.description.contains(cause) == true, "\(cause)")
            }
            try await test.press("a")
        }
        #expect(heard == "0:down:f1 80:up:f1 580:down:a 660:up:a")
    }

    @Test func anAlertsTimeoutRunsOnTheTestsClockAlone() async throws {
        let test = try TestKeyboard()
        #expect(try await test.top() == nil)
        let answer = Task { try await test.keyboard.present(Alert("Sure?", timeout: .seconds(30))) }
        #expect(try await test.alert().remaining == .seconds(30))
        try await test.wait(.seconds(29))
        #expect(try await test.top()?.remaining == .milliseconds(500))
        #expect(try await answer.value.reason == .timeout)
    }

    @Test func aKeyRightBehindAPauseOrAPromptIsNotHidden() async throws {
        let test = try TestKeyboard()
        let chords = test.keyboard.chords(["a", "b", "c"])
        let pause = try await test.keyboard.pause()
        try await test.press("a")
        pause.end()
        try await test.press("b")
        let prompt = Task { try await test.keyboard.prompt(Alert("Name")) }
        try await test.alert()
        prompt.cancel()
        _ = await prompt.result
        try await test.press("c")
        #expect(try await first(2, of: chords).map(\.description) == ["b", "c"])
    }

    @Test func aRestartGivesTheUpsEndsTheAlertAndLosesNoScan() async throws {
        let test = try TestKeyboard()
        let inputs = test.keyboard.inputs(chords: ["f13", "f13:up"], onNotice: { _ in })
        let answer = Task { try await test.keyboard.present(Alert("Sure?")) }
        try await test.alert()
        try await test.press("f13:down")
        try await test.restart()
        try await test.scan("meanwhile")
        try await test.listener()
        try await test.scan("afterwards")
        let got = try await first(4, of: inputs).map { if case .line(let line) = $0 { line.text } else { "\($0)" } }
        #expect(got == ["f13", "f13:up", "meanwhile", "afterwards"])
        #expect(await #expect(throws: KeybusError.self) { try await answer.value }?.code == .serviceUnavailable)
    }

    @Test func aMemberIsRefusedWhereTheBoxWouldRefuse() async throws {
        let scratch = Scratch()
        let grants = try scratch.write("only-on-the-box a\n@nor-this-group b\nnobody c prompt\n".utf8)
        let test = try TestKeyboard(scanner: Line.Options(accept: ["gtin"]), member: true, grants: grants)
        let inputs = test.keyboard.inputs(chords: ["a", "b"])
        try await test.press("a", "b")
        try await test.scan("96385075")
        try await test.scan("96385074")
        let got = try await first(4, of: inputs).map {
            switch $0 {
            case .chord: "chord"
            case .drop: "drop"
            case .line(let line): line.text
            }
        }
        #expect(got == ["chord", "chord", "drop", "96385074"])
        let typing = test.keyboard.lines(devices: ["Test keyboard"])
        #expect(await #expect(throws: KeybusError.self) { try await first(1, of: typing) }?.code == .notPermitted)
        #expect(
            await #expect(throws: KeybusError.self) { try await test.keyboard.prompt(Alert("PIN")) }?.code
                == .notPermitted)
    }

    @Test func anOverflowCostsOneScanAndNeverGivesTheRestOfOne() async throws {
        let test = try TestKeyboard()
        let inputs = test.keyboard.inputs()
        try await test.overflow(.scanner)
        try await test.scan("whole")
        try await test.scan("4006", end: "none")
        try await test.overflow(.scanner)
        try await test.scan("381333931")
        try await test.scan("next")
        let got = try await first(4, of: inputs).map { if case .line(let line) = $0 { line.text } else { "drop" } }
        #expect(got == ["drop", "whole", "drop", "next"])
    }

    @Test func aPauseHoldsThroughARestart() async throws {
        let test = try TestKeyboard()
        let pause = try await test.keyboard.pause()
        try await test.restart()
        #expect(try await test.keyboard.status().isPaused)
        pause.end()
    }

    @Test func aCancelledStepEndsAtOnce() async throws {
        let test = try TestKeyboard()
        let step = Task { try await test.listener() }
        try await test.press("a")
        step.cancel()
        await #expect(throws: CancellationError.self) { try await step.value }
    }

    @Test func itLeavesNothingBehind() async throws {
        func use() async throws -> String {
            let test = try TestKeyboard()
            let (lines, state) = (test.keyboard.lines(), test.keyboard.observe())
            let answer = Task { try await test.keyboard.present(Alert("Sure?")) }
            try await test.alert()
            answer.cancel()
            _ = await answer.result
            return withExtendedLifetime((lines, state)) { test.socket }
        }
        let before = Files.names(in: "/proc/self/fd").count
        var sockets: [String] = []
        for _ in 0..<10 { sockets.append(try await use()) }
        try waitUntil("the descriptors to close") { Files.names(in: "/proc/self/fd").count <= before }
        #expect(!sockets.contains { Files.mayExist(String($0.dropLast("/socket".count))) })
    }
}

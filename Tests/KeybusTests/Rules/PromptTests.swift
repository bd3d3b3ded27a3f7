import KeybusAPI
import KeybusCore
import KeybusEngine
import Testing

@Suite struct PromptTests {
    private static let pin = #""field":"secret","digits":true,"max":4,"answerer":1000"#

    /// The text of the answer, or `retry`, or `open`.
    private func result(of prompt: Rig.Subscriber) -> String {
        prompt.answers.first.map { $0.text ?? "no text" } ?? (prompt.alerts.last??.retry == true ? "retry" : "open")
    }

    private func call(_ query: some Query, on rig: Rig, as client: Client = .member) -> KeybusError? {
        Result { try rig.backend(client).ask(query) }.failure as? KeybusError
    }

    @Test(arguments: [
        "1 ! @1.5 2", "! @1.5 2", "1 | pause | resume | @1.5 2", "1 +2 ~2", "1 | unplug | 2:2", "1 @1.3 dot @1.6 5",
        "1 @1.3 2 @1.6 0 @1.9 0 @2.2 0", "+alt kp4 @1.3 kp9 -alt",
    ]) func aTextInDoubtIsAskedForAgain(script: String) throws {
        let rig = try Rig()
        let (prompt, screen) = (try rig.ask(Self.pin, as: .root), try rig.watchAlerts(as: .cashier))
        try rig.play(script + " @3 2:enter")
        #expect(result(of: prompt) == "retry" && prompt.alerts.last??.length == 0)
        try rig.type("@4 2:7")
        #expect(result(of: prompt) == "open" && screen.alerts.last??.retry == true)
        try rig.type("@5 2:enter")
        #expect(result(of: prompt) == "7")
    }

    @Test(arguments: [
        ("cz", "j a n +ctrl +alt v -alt -ctrl o r g enter", "jan@org"),
        ("de", "a @1.5 +ctrl +alt q -alt -ctrl @2 b @2.5 enter", "a@b"),
        ("de", "a @1.5 +ctrl +alt semicolon -alt -ctrl @2 b @2.5 enter", "retry"),
        ("us", "a @1.5 +ctrl +alt q -alt -ctrl @2 b @2.5 enter", "ab"),
    ]) func ctrlAndAltGiveTheThirdLevel(layout: String, script: String, text: String) throws {
        let rig = try Rig(layout: layout)
        let prompt = try rig.ask(#""field":"text""#, as: .root)
        try rig.type(script)
        #expect(result(of: prompt) == text)
    }

    @Test(arguments: [
        ("1 2 3 4 5 enter", "12345"), ("tab 1 2 3 4 enter", "1234"), ("1 @1.5 2 @9 3 @20 enter", "123"),
        ("1 2 3 4 @2 5 6 7 8 enter", "retry"), ("1 2 3 4 @2 enter", "retry"), ("1 @2 5 6 7 8 enter", "retry"),
        ("1 2 3 4 f8 5 6 enter", "retry"), ("1 2 3 4 +ctrl j -ctrl @2 enter", "1234"),
        ("1 2 3 4 @2 5 enter kpenter", "retry"), ("x @1.3 backspace @2 1 2 3 4 enter", "1234"),
        ("1 ! esc", "no text"), ("1 ! tab @2 enter", "no text"), ("2:1 | unplug | 2:enter", "1"),
        ("1 @1.3 +ctrl c -ctrl @1.6 2 @2 enter", "12"), ("1 1 @1.3 2 @1.6 enter", "12"), ("0 0 4 2 enter", "0042"),
        ("2:+shift 1 2 3 4 5 enter", "retry"), ("2:+shift 1 @1.5 2 @2 enter", "!@"), ("5 6 ro 7 8 9 enter", "retry"),
        ("2:capslock a b c d enter", "retry"), ("2:capslock 1 2 3 4 enter", "1234"),
        ("0 0 enter", "00"), ("1 @1.3 2 @1.6 backspace backspace @2 enter", "1"),
    ]) func onlyAWholeTextIsAnAnswer(script: String, text: String) throws {
        let rig = try Rig()
        let prompt = try rig.ask(#""field":"text""#, as: .root)
        try rig.play(script)
        #expect(result(of: prompt) == text)
    }

    @Test(arguments: [
        ("1", "", "retry"), ("1 enter", "", "2"), ("1 @3.1 f1", "", "2"), ("+ctrl p -ctrl", "", "2"),
        ("3:1", "", "2"), ("f1", "1", "retry"), ("f1", "1 enter", "2"),
    ]) func aPromptThatStartsInMidLineAsksAgain(before: String, unarmed: String, text: String) throws {
        let rig = try Rig()
        try rig.plug(3, isDedicated: true)
        try rig.type(before)
        let prompt = try rig.ask(#""field":"text","arm":0.5"#, as: .root)
        try rig.type(unarmed + " @4 2 @4.3 enter")
        #expect(result(of: prompt) == text)
    }

    @Test(arguments: [
        ("4 0 0 6 3 enter", "", "40063"), ("4 0 0 6 3 enter", #","digits":true"#, "40063"),
        ("4 0 0 6 3 enter", #","max":4"#, "retry"), ("4 @2 0 @3 enter", "", "čé"), ("a 4 0 6 enter", "", "ačéž"),
    ]) func aDedicatedScannersDigitRowIsDigits(script: String, options: String, text: String) throws {
        let rig = try Rig(layout: "cz")
        try rig.plug(3, isDedicated: true)
        let prompt = try rig.ask(#""field":"text","devices":["device 3"]"# + options, as: .root)
        try rig.type(
            script.split(separator: " ").map { $0.hasPrefix("@") ? "\($0)" : "3:" + $0 }.joined(separator: " "))
        #expect(result(of: prompt) == text)
    }

    @Test func aKeyThatAPauseHidesIsMissed() throws {
        let rig = try Rig()
        try rig.play("pause")
        let prompt = try rig.ask(Self.pin, as: .root)
        try rig.type("1 @2 enter")
        #expect(result(of: prompt) == "retry")
    }

    @Test func tapsAndKeysFillOneField() throws {
        let rig = try Rig()
        let (prompt, page) = (try rig.ask(Self.pin, as: .root), try rig.watchAlerts(as: .member))
        try rig.type("1")
        #expect(try call(EditAlert(#""id":1,"append":"29""#), on: rig) == nil)
        #expect(try call(EditAlert(#""id":1,"append":"3","erase":1"#), on: rig) == nil)
        for bad in [#""append":"45""#, #""append":"x","erase":2"#, #""append":"\u0000""#] {
            #expect(try call(EditAlert(#""id":1,\#(bad)"#), on: rig)?.description.contains("4 digits") == true)
        }
        #expect(try call(EditAlert(#""id":1,"erase":1"#), on: rig, as: .cashier)?.refusal == .noSuchAlert(id: 1))
        #expect(throws: KeybusError.self) { try EditAlert(#""id":1,"erase":-1"#) }
        #expect(page.alerts.last??.length == 3 && page.alerts.allSatisfy { $0?.text == nil })
        try rig.type("@2 4 @3 enter")
        #expect(result(of: prompt) == "1234")
    }

    @Test func oneTapTooManyIsAskedForAgain() throws {
        let rig = try Rig()
        let prompt = try rig.ask(Self.pin, as: .root)
        let refused = try "12000".map { try call(EditAlert(#""id":1,"append":"\#($0)""#), on: rig) != nil }
        try rig.type("enter")
        #expect(refused == [false, false, false, false, true] && result(of: prompt) == "retry")
    }

    @Test func aTapOnTheButtonIsToldThatTheTextWasInDoubt() throws {
        let rig = try Rig()
        let prompt = try rig.ask(Self.pin, as: .root)
        try rig.type("1 !")
        #expect(try call(DismissAlert(#""id":1,"index":1"#), on: rig)?.description.contains("Type it again") == true)
        #expect(result(of: prompt) == "retry")
    }

    @Test func aTextWithNoButtonGoesWithTheDefaultOne() throws {
        let rig = try Rig()
        let prompt = try rig.ask(Self.pin, as: .root)
        try rig.type("! tab")
        #expect(try call(DismissAlert(#""id":1,"text":"42""#), on: rig) == nil)
        #expect((prompt.outcome, result(of: prompt)) == ("dismissed 1", "42"))
        let cancelling = try rig.ask(Self.pin + #","focus":0"#, as: .root)
        #expect(try call(DismissAlert(#""id":2,"text":"42""#), on: rig) != nil && cancelling.outcome == "open")
    }

    @Test(arguments: [("", 601), (#","timeout":60"#, 61)])
    func eachKeyStartsTheUsualTimeoutAgain(timeout: String, end: Int64) throws {
        let rig = try Rig()
        let (prompt, screen) = (try rig.ask(#""field":"text""# + timeout, as: .root), try rig.watchAlerts(as: .member))
        try rig.type("@50 a")
        #expect(screen.alerts.count == 1, "A watcher that may not see the key isn't told when it came.")
        for second in stride(from: 100, to: end, by: 50) { try rig.type("@\(second) a") }
        rig.wait(until: end * .second - 1)
        #expect(prompt.outcome == "open")
        rig.wait(until: end * .second)
        #expect(prompt.outcome == "timeout -1")
    }

    @Test func aUserWithNoSessionMayPromptUnattended() throws {
        let rig = try Rig()
        try rig.grant("cashier prompt-unattended\nmember prompt-unattended")
        rig.seat(inFront: .typist)
        let (prompt, keys) = (try rig.ask(#""field":"text""#, as: .cashier), try rig.subscribe(as: .cashier))
        try rig.type("1 @1.3 2 @1.6 enter @2 3")
        #expect((result(of: prompt), keys.events.text) == ("12", ""))
        #expect(throws: KeybusError.self) { try rig.ask(#""field":"text""#, as: .member) }
        #expect(throws: KeybusError.self) { try rig.ask(#""grab":true"#, as: .cashier) }
    }

    @Test(arguments: [true, false]) func aPauseOutlivesARestartUntilItsOwnerIsBackOrFor5Seconds(isBack: Bool) throws {
        let rig = try Rig()
        rig.engine.pauses.awaitReturn(of: [Pauses.Owner(pid: Client.member.pid, uid: Client.member.uid)])
        let reader = try rig.subscribe()
        _ = try rig.open(Pause(), as: .cashier).stream.take()
        try rig.play(isBack ? "a | pause | b | resume | @5.9 c @6.1 d" : "a b @5.9 c @6.1 d")
        #expect(reader.events.text == (isBack ? "cd" : "d"))
    }
}

import KeybusCore
import Testing

@Suite struct AlertTests {
    @Test(arguments: [
        ("", "enter", "enter 2"), ("", "kpenter", "enter 2"), ("", "esc", "escape 0"), ("", "+enter *enter", "open"),
        ("", "enter enter esc", "enter 2"),
        ("", "tab enter", "enter 0"), ("", "right down enter", "enter 1"), ("", "left up left enter", "enter 2"),
        ("", "+shift tab -shift enter", "enter 1"), ("", "+alt tab -alt enter", "enter 2"),
        ("+enter", "*enter -enter", "open"), ("+esc", "-esc enter", "enter 2"),
        ("", "+enter ~enter", "open"), ("", "+enter ! -enter", "open"), ("", "+enter 2:-enter", "open"),
        ("", "+ctrl +enter -ctrl -enter", "open"), ("", "2:+meta esc", "open"), ("", "+alt enter", "open"),
        ("", "+shift enter", "enter 2"), ("", "+enter +ctrl -enter", "enter 2"),
        ("", "@5.9 +enter @6 -enter", "timeout -1"), ("", "3:enter 3:esc", "open"),
    ])
    func onlyAWholeRealPressAnswers(before: String, after: String, outcome: String) throws {
        let rig = try Rig()
        try rig.plug(3, isDedicated: true)
        try rig.type(before)
        rig.wait(until: .second + 5 * .millisecond)
        let question = try rig.ask(#""buttons":["No","Later","Yes"],"cancel":0,"timeout":4.995"#)
        try rig.type(after)
        #expect(question.outcome == outcome)
    }

    @Test(arguments: [
        ("", "4 0 0 6 enter", "open"), ("", "4 0 0 6 tab enter enter @3 enter", "enter 1"),
        ("", "4 0 0 6 2:enter", "enter 1"),
        ("", "kp4 kp0 kp0 kp6 kp6 enter @3 enter", "enter 1"), ("", "4 0 0 6 down enter @3 enter", "enter 1"),
        ("", "+shift left up left up -shift enter", "enter 1"), ("", "4 0 0 6 esc", "escape 0"),
        (#""devices":["device 1"]"#, "4 0 0 6 enter", "open"), (#""devices":["*"]"#, "3:4 3:0 3:6 3:enter", "open"),
        (#""devices":["*3"]"#, "3:4 3:0 3:0 3:6 3:enter", "enter 1"),
        (#""field":"text""#, "4 0 0 6 enter", "enter 1"),
    ]) func aScanAnswersOnlyAnAlertThatAsksForOne(options: String, script: String, outcome: String) throws {
        let rig = try Rig()
        try rig.plug(3, isDedicated: true)
        let question = try rig.ask(options, as: .typist)
        try rig.type(script)
        #expect(question.outcome == outcome)
    }

    @Test(arguments: [
        ("l @1.3 s @1.6 enter", "open"), ("c @1.3 d @1.6 tab @1.9 enter @2.2 enter", "enter 1"),
        ("4 enter @1.1 kpenter", "open"), ("4 enter @1.13 enter", "enter 1"),
        ("a @2.9 enter", "open"), ("a @3.01 enter", "enter 1"), ("a @2.5 tab @4.4 enter", "open"),
        ("a @2.5 f1 @3.1 enter", "enter 1"), ("+a @2.5 *a -a @4 enter", "open"),
        ("+ctrl c -ctrl @1.3 enter", "enter 1"), ("a @1.3 2:enter", "enter 1"),
        ("a @1.3 esc", "escape 0"), ("a @1.3 left @4 enter", "enter 0"), ("1 @1.3 ok", "enter 1"),
        ("a +ctrl j -ctrl @1.3 enter", "enter 1"),
        ("tab 4 0 1 6 enter @3 enter", "enter 1"), ("tab @1.2 4 0 1 6 enter @3 enter", "enter 0"),
    ]) func typingIntoAnotherWindowDoesNotAnswer(script: String, outcome: String) throws {
        let rig = try Rig()
        let question = try rig.ask()
        try rig.type(script)
        #expect(question.outcome == outcome)
    }

    @Test func typingThatBeganBeforeTheAlertDoesNotAnswerIt() throws {
        let rig = try Rig()
        try rig.type("l @1.3 s")
        let question = try rig.ask()
        try rig.type("@1.6 enter")
        #expect(question.outcome == "open")
    }

    @Test(arguments: [
        ("4", "key 1"), ("4 @1.1 0", "open"), ("4 @1.12 0", "key 1"), ("4 0 0 6 enter", "open"),
        ("4 5 enter", "open"), ("4 4 enter", "open"), ("4 4", "key 1"), ("5 enter", "key 0"),
        ("1 @1.5 4", "open"), ("1 @3.1 4", "key 1"), ("4 2:a", "key 1"), ("4 !", "open"),
        ("kp4 @1.3 kp4 @1.6 kp4 @1.9 enter", "enter 0"), ("a @1.3 kp4 @4 enter", "enter 1"),
    ]) func aCharacterKeyAnswersOnlyByItself(script: String, outcome: String) throws {
        let rig = try Rig()
        let question = try rig.ask(#""keys":{"4":1,"5":0}"#, as: .typist)
        try rig.type(script)
        rig.wait(until: 9 * .second)
        #expect(question.outcome == outcome)
    }

    @Test(arguments: [
        ("enter enter", "open"), ("esc esc", "open"), ("enter @1.03 enter", "enter 1"),
        ("+enter @1.1 -enter @1.1 enter", "enter 1"), ("enter tab tab enter", "enter 0"),
    ]) func aBounceIsOnePress(script: String, outcome: String) throws {
        let rig = try Rig()
        let (lower, upper) = (try rig.ask(), try rig.ask())
        try rig.type(script)
        #expect(upper.answers.count == 1 && lower.outcome == outcome)
    }

    @Test func aReaderThatLagsGetsOnlyTheLatestState() throws {
        let rig = try Rig()
        let (question, watcher) = (try rig.ask(#""buttons":["a","b","c"]"#), try rig.watchAlerts(as: .member))
        for reader in [question, watcher] { reader.backlog = Limit.backlog.value }
        try rig.type("tab right")
        #expect(question.alerts.count == 1 && watcher.alerts.count == 1)
        for reader in [question, watcher] { reader.backlog = 0 }
        rig.endTurn()
        #expect([question, watcher].map { $0.alerts.map { $0?.focus } } == [[2, 1], [2, 1]])
    }

    @Test func aScanThatBeganBeforeTheAlertDoesNotAnswerIt() throws {
        let rig = try Rig()
        try rig.type("4 0 0 6")
        let question = try rig.ask()
        try rig.type("3 enter")
        #expect(question.outcome == "open")
    }

    @Test func escapeWithNoCancelButtonChoosesNone() throws {
        let rig = try Rig()
        let question = try rig.ask(#""buttons":["OK"]"#)
        try rig.type("esc")
        #expect(question.outcome == "escape -1")
    }

    @Test func onePressAnswersOneAlert() throws {
        let rig = try Rig()
        let lower = try rig.ask(title: "lower")
        try rig.type("+kpenter")
        let upper = try rig.ask(title: "upper")
        try rig.type("2:+enter enter 2:-enter -kpenter")
        #expect((upper.outcome, lower.outcome) == ("enter 1", "open"))
        try rig.type("esc")
        #expect(lower.alerts.map { $0?.isTop } == [true, false, true, true])
        #expect(lower.outcome == "escape 0")
    }

    @Test func aWithdrawnAlertUncoversTheNextWhichTimesOutEvenWhileCovered() throws {
        let rig = try Rig()
        let (lowest, lower) = (
            try rig.ask(title: "lowest"), try rig.ask(#""timeout":1"#, title: "lower")
        )
        let upper = try rig.ask(title: "upper")
        try rig.type("@3 +enter")
        upper.stream = nil
        try rig.type("-enter tab enter")
        #expect([lowest, lower, upper].map(\.outcome) == ["enter 0", "timeout -1", "open"])
    }

    @Test func armingIgnoresPressesThatBeginTooSoon() throws {
        let rig = try Rig()
        let question = try rig.ask(#""focus":0,"arm":1"#)
        try rig.type("tab enter @1.9 +esc @2.1 -esc")
        #expect(question.outcome == "open")
        try rig.type("enter")
        #expect(question.outcome == "enter 0")
    }

    @Test func devicesNarrowWhoAnswers() throws {
        let rig = try Rig()
        try rig.plug(3, isDedicated: true)
        let question = try rig.ask(#""devices":["device 3"]"#)
        try rig.type("esc 3:enter")
        #expect(question.outcome == "enter 1")
    }

    @Test func onlyItsOwnerOrRootDismissesAnAlert() throws {
        let rig = try Rig()
        let question = try rig.ask()
        #expect(throws: Refusal.noSuchAlert(id: 1).error) {
            try rig.backend(.typist).dismiss(1, with: .index(0), text: nil)
        }
        #expect(throws: AlertChoice.index(2).refusal.error) {
            try rig.backend(.member).dismiss(1, with: .index(2), text: nil)
        }
        try rig.backend(Client(pid: 1, uid: 0, groups: [], command: "", seesAllTyping: true)).dismiss(
            1, with: .index(1), text: nil)
        #expect(throws: Refusal.noSuchAlert(id: 1).error) {
            try rig.backend(.member).dismiss(1, with: .index(0), text: nil)
        }
        #expect(question.outcome == "dismissed 1")
    }

    @Test func aWatcherLearnsHowAnAlertWasPresented() throws {
        let rig = try Rig()
        let (screen, question) = (try rig.watchAlerts(as: .cashier), try rig.ask(#""arm":1.5,"devices":["device 2"]"#))
        for alert in [screen, question].map({ $0.alerts.last ?? nil }) {
            #expect(alert?.arm == .milliseconds(1500) && alert?.devices == ["device 2"])
        }
    }
}

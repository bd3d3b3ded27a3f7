import KeybusCore
import Testing

@Suite struct AlertTests {
    @Test(arguments: [
        ("", "enter", "enter 2"), ("", "kpenter", "enter 2"), ("", "esc", "escape 0"), ("", "+enter *enter", "open"),
        ("", "enter enter esc", "enter 2"),
        ("", "tab enter", "enter 0"), ("", "right down enter", "enter 1"), ("", "left up up enter", "enter 2"),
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
        ("", "4 0 0 6 @1.2 enter", "enter 1"),
        ("", "4 0 0 enter", "enter 1"), ("", "4 @1.1 0 @1.2 0 @1.3 6 enter", "enter 1"),
        ("", "4 0 0 6 2:enter", "enter 1"),
        ("", "kp4 kp0 kp0 kp6 kp6 enter @3 enter", "enter 1"), ("", "4 0 0 6 down enter @3 enter", "enter 1"),
        ("", "+shift left left left left -shift enter", "enter 1"), ("", "4 0 0 6 esc", "escape 0"),
        (#""devices":["device 1"]"#, "4 0 0 6 enter", "enter 1"), (#""field":"text""#, "4 0 0 6 enter", "enter 1"),
    ]) func aScanAnswersOnlyAnAlertThatAsksForOne(options: String, script: String, outcome: String) throws {
        let rig = try Rig()
        let question = try rig.ask(options, as: .typist)
        try rig.type(script)
        #expect(question.outcome == outcome)
    }

    @Test func aScanThatBeganBeforeTheAlertDoesNotAnswerIt() throws {
        let rig = try Rig()
        try rig.type("4 0 0 6")
        let question = try rig.ask()
        try rig.type("3 enter")
        #expect(question.outcome == "open")
    }

    @Test(arguments: ["unplug", "+3 ~3"]) func aPromptIsClearedWhenItsKeyboardGoes(fault: String) throws {
        let rig = try Rig()
        let prompt = try rig.ask(#""field":"secret""#, as: .typist)
        try rig.play("1 2 | \(fault) | 2:5 2:6 2:enter")
        #expect(prompt.answers.first?.text == "56")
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
}

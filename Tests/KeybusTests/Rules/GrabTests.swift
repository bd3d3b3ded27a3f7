import KeybusCore
import KeybusInput
import Testing

@Suite struct GrabTests {
    @Test(arguments: [
        ("ok", "enter 1"), ("left select", "enter 0"), ("back", "escape 0"), ("exit", "escape 0"),
        ("cancel", "escape 0"),
        ("kp4 enter", "enter 0"), ("numlock kp4 @4 enter", "enter 1"), ("y", "key 1"), ("+n ~n btn_0", "key 0"),
        ("+ctrl y", "open"),
    ])
    func otherKeysAnswer(script: String, outcome: String) throws {
        let rig = try Rig()
        let question = try rig.ask(#""keys":{"y":1,"n":0,"btn_0":0}"#, as: .typist)
        try rig.type(script + " @5 f1")
        #expect(question.outcome == outcome)
    }

    @Test func anOwnerLearnsNoKeyThatItMayNotSee() throws {
        let rig = try Rig()
        let question = try rig.ask()
        try rig.type("kp4 @4 enter")
        #expect(question.outcome == "enter 1")
        for request in [#""keys":{"y":1}"#, #""grab":true"#, #""field":"text""#] {
            #expect(#expect(throws: KeybusError.self) { try rig.ask(request) }?.code == .notPermitted)
        }
    }

    @Test func onlyPressesAfterTheGrabCountButEscAlwaysDoes() throws {
        let rig = try Rig()
        try rig.plug(3, codes: KeySet([.power]))
        rig.grantsGrabs = false
        let subscriber = try rig.subscribe()
        let question = try rig.ask(#""grab":true"#, as: .typist)
        try rig.type("enter +f1")
        #expect((question.outcome, rig.grabs) == ("open", [1, 2]))
        rig.takeGrabs()
        try rig.type("-f1 3:power a @4 enter")
        #expect((question.outcome, rig.grabs) == ("enter 1", []))
        #expect(question.alerts.map { $0?.isGrabbed } == [false, true, true])
        #expect(subscriber.events.keys == "+enter -enter +f1 ~f1 +power -power")
        let unarmed = try rig.ask(#""arm":9,"devices":["device 2"],"grab":true"#, as: .typist)
        try rig.type("+ctrl esc")
        #expect(unarmed.outcome == "escape 0")
    }

    @Test func laterAlertsWaitBeneathAGrabWhichTimesOutByItself() throws {
        let rig = try Rig()
        let (grab, later) = (
            try rig.ask(#""grab":true"#, as: .typist), try rig.ask()
        )
        try rig.type("@60.9 tab @61.1 enter")
        #expect(
            (grab.outcome, later.outcome, later.alerts.map { $0?.isTop }) == (
                "timeout -1", "enter 1", [false, true, true]
            ))
    }

    @Test func holdingEscEndsEveryGrabForAMinute() throws {
        let rig = try Rig()
        func grab() throws -> Rig.Subscriber { try rig.ask(#""grab":true"#, as: .typist) }
        var questions = [try grab()]
        try rig.type("+esc @2 *esc")
        questions = []
        questions = [try grab(), try grab()]
        try rig.type("@4.1 *esc")
        #expect(questions.map(\.outcome) == ["escape 0", "escape 0"])
        try rig.type("@63 -esc")
        #expect(#expect(throws: KeybusError.self, performing: grab)?.description.contains("Esc") == true)
        try rig.type("@65 f1")
        #expect(try grab().outcome == "open")
    }

    /// Device 2 is the one that is grabbed.
    @Test(arguments: [
        ("", "", "capslock", "A"), ("", "", "numlock", "a4"), ("", "led:num:1", "numlock", "a"),
        ("", "", "2:capslock 1:capslock led:caps:1 capslock led:caps:0", "a"),
        ("grp:caps_toggle", "+shift capslock -shift", "capslock", "A"),
    ])
    func theLocksAreTheDesktopsAfterAGrab(options: String, before: String, during: String, text: String) throws {
        let rig = try Rig(layout: "us,de", options: options)
        try rig.type(before)
        let question = try rig.ask(#""grab":true,"devices":["device 2"]"#, as: .root)
        try rig.type(during)
        #expect(rig.grabs.count == 1)
        question.stream = nil
        rig.endTurn()
        let typist = try rig.subscribe()
        try rig.type("a kp4")
        #expect((rig.grabs, typist.events.text) == ([], text))
    }

    /// The oracle is a desktop that hears all but the grabbed device, and that may answer with the LED.
    @Test(arguments: [("capslock", "caps", "a", "A"), ("numlock", "num", "kp4", "4")])
    func aLockKeepsInStepWithTheDesktopThroughRandomGrabs(key: String, led: String, probe: String, textIfOn: String)
        throws
    {
        let keymap = try Keymap(Layout("us"))
        for seed in 0..<200 {
            var random = SeededGenerator(state: UInt64(seed))
            let rig = try Rig(keymap: keymap)
            var (isOn, isHeld) = (Bool.random(using: &random), false)
            var question: Rig.Subscriber?
            func setGrab(_ isWanted: Bool) throws {
                question?.stream = nil
                question = isWanted ? try rig.ask(#""grab":true,"devices":["device 2"]"#, as: .root) : nil
                rig.endTurn()
            }
            try rig.type("led:\(led):\(isOn ? 1 : 0)")
            for _ in 0..<20 {
                switch Int.random(in: 0..<4, using: &random) {
                case 0: try setGrab(question == nil)
                case 1 where !isHeld:
                    try rig.type("2:\(key)")
                    if question == nil { isOn.toggle() }
                case 2 where !isHeld: try rig.type("led:\(led):\(isOn ? 1 : 0)")
                default:
                    try rig.type((isHeld ? "-" : "+") + key)
                    isHeld.toggle()
                    if isHeld { isOn.toggle() }
                }
            }
            if isHeld { try rig.type("-" + key) }
            try setGrab(false)
            let typist = try rig.subscribe()
            try rig.type(probe)
            #expect((typist.events.text == textIfOn) == isOn, "seed \(seed)")
        }
    }

    @Test func aWithdrawnGrantEndsTheGrabAndTheLocksAreAsBefore() throws {
        let rig = try Rig()
        try rig.grant("member grab")
        let (question, typist) = (try rig.ask(#""grab":true"#), try rig.subscribe())
        try rig.type("capslock")
        try rig.grant("")
        try rig.type("a enter")
        #expect((question.outcome, rig.grabs, typist.events.text) == ("notPermitted", [], "a\r"))
    }

    @Test(
        arguments: [
            ("+shift a -shift equal e kp4 space enter", "Aé4 "),
            ("a b c +backspace *backspace -backspace +d *d -d enter", "ad"),
            ("a ! b enter c enter", "c"), ("a | pause | b | resume | c enter d enter", "d"),
            ("+ctrl v -ctrl enter", ""),
            ("a esc", nil), ("a tab enter", nil),
        ] as [(String, String?)])
    func aPromptGivesItsTextToItsOwnerAlone(script: String, text: String?) throws {
        let rig = try Rig(layout: "de")
        let subscriber = try rig.subscribe()
        let (member, root) = (try rig.watchAlerts(as: .member), try rig.watchAlerts(as: .root))
        let prompt = try rig.ask(#""field":"secret","max":5"#, as: .typist)
        try rig.play(script)
        #expect(prompt.answers.count == 1 && prompt.answers.last?.text == text)
        #expect(subscriber.events.downs == [] && prompt.alerts.allSatisfy { $0?.text == nil })
        #expect(member.alerts.count > 2 && member.alerts.allSatisfy { $0?.length == nil })
        #expect(root.alerts.contains { $0?.length != nil })
    }

    @Test(arguments: [
        ("3:esc", "escape 0"), ("3:1 3:enter @2 3:esc", "escape 0"), ("3:esc 3:1 3:2 3:3 3:enter", "open"),
        ("3:1 3:2 3:3 3:esc 3:4 3:enter", "open"), ("3:1 3:2 3:3 3:enter 3:esc", "open"), ("3:+esc 3:~esc", "open"),
    ]) func aLoneEscOnADedicatedDeviceEndsAGrabAndOneInAScanDoesNot(script: String, outcome: String) throws {
        let rig = try Rig()
        try rig.plug(3, isDedicated: true)
        let (plain, prompt) = (try rig.ask(), try rig.ask(#""field":"text""#, as: .root))
        try rig.type(script + " @3 -f1")
        #expect(prompt.outcome == outcome && plain.outcome == "open")
        try rig.type("7 @4 enter")
        #expect(prompt.answers.map(\.text) == [outcome == "open" ? "7" : nil])
    }

    @Test func holdingEscOnADedicatedKeyboardEndsTheGrabsToo() throws {
        let rig = try Rig()
        try rig.plug(3, isDedicated: true)
        let question = try rig.ask(#""grab":true"#, as: .typist)
        try rig.type("3:+esc @3.9 -f1")
        #expect(question.outcome == "open")
        rig.wait(until: 5 * .second)
        #expect(question.outcome == "escape 0")
    }

    @Test func anAnswererWaitsUntilTheAlertIsOnTopAndArmed() throws {
        let rig = try Rig()
        let pin = try rig.ask(#""answerer":1000,"arm":1,"field":"secret","digits":true,"max":4"#, as: .root)
        let lower = try rig.ask(#""answerer":1000"#, as: .root)
        func tap(_ id: Int64, _ text: String? = nil, as client: Client = .member) -> KeybusError? {
            Result { try rig.backend(client).dismiss(id, with: .index(1), text: text.map(TypedText.init)) }.failure
                as? KeybusError
        }
        #expect(tap(1)?.refusal == .noSuchAlert(id: 1))
        try rig.type("@3 7")
        #expect(pin.alerts.last??.length == 1)
        #expect(tap(2)?.refusal == .noSuchAlert(id: 2) && tap(1, as: .cashier)?.refusal == .noSuchAlert(id: 1))
        #expect(["12345", "12a"].allSatisfy { tap(1, $0)?.description.contains("4 digits") == true })
        #expect(tap(1, "1234") == nil && tap(2, "1")?.description.contains("no prompt") == true && tap(2) == nil)
        #expect(
            (pin.answers.first?.text, pin.answers.first?.by, lower.outcome) == ("1234", 1000, "dismissed 1"))
    }

    @Test func aDestructiveButtonHasTheFocusOnlyIfAskedFor() throws {
        let rig = try Rig()
        #expect(
            try [#""destructive":[1]"#, #""destructive":[1],"focus":1"#].map { try rig.ask($0).alerts.first??.focus }
                == [0, 1])
        #expect(throws: KeybusError.self) { try rig.ask(#""destructive":[2]"#) }
    }

    @Test func anAlertSaysWhenNoDeviceMayAnswerIt() throws {
        let rig = try Rig()
        for device in 1...2 { rig.unplug(device) }
        try rig.plug(3, isDedicated: true)
        let question = try rig.ask()
        try rig.plug(1)
        #expect(question.alerts.map { $0?.isAnswerable } == [false, true])
    }

    @Test func theGrantPromptHoldsOnlyInFrontAndOnSharedDevices() throws {
        let rig = try Rig()
        try rig.plug(3, isDedicated: true)
        func refusal(_ options: String = #""field":"secret""#) -> KeybusError? {
            Result { try rig.ask(options) }.failure as? KeybusError
        }
        #expect(refusal()?.denial?.grant == "prompt")
        try rig.grant("member prompt")
        #expect(refusal()?.description.contains("active session") == true)
        rig.seat(inFront: .member)
        #expect(refusal(#""grab":true"#)?.denial?.grant == "grab" && refusal(#""field":"text","devices":["*"]"#) != nil)
        let (member, watcher) = (try rig.subscribe(as: .member), try rig.watchAlerts(as: .member))
        let (first, second) = (try rig.ask(#""field":"secret""#), try rig.ask(#""field":"secret""#))
        try rig.type("1 2 enter 3")
        rig.seat(inFront: .typist)
        #expect((first.answers.first?.text, second.outcome, member.events.text) == ("12", "notPermitted", ""))
        #expect(watcher.alerts.contains { $0?.length == 2 })
    }

    @Test func backspaceBehindADeadKeyTakesBackOnlyThat() throws {
        let rig = try Rig(layout: "de")
        let prompt = try rig.ask(#""field":"text""#, as: .typist)
        try rig.play("a b grave backspace e enter")
        #expect(prompt.answers.last?.text == "abe")
    }

    /// The same run twice, once with the typing keys left out: a plain member must not be able to tell the two apart.
    @Test func eachAlertEndsOnceNoGrabOutlivesItAndNothingLeaks() throws {
        let keymap = try Keymap(.us)
        var answers = 0
        func run(seed: UInt64, types: Bool) throws -> [String] {
            var random = SeededGenerator(state: seed)
            let rig = try Rig(keymap: keymap)
            var questions: [(Rig.Subscriber, grabs: Bool)] = []
            let watcher = try rig.watchAlerts(as: .member)
            let member = try rig.subscribe(as: .member)
            for _ in 0..<120 {
                let move = random.pick(["", "", "+", "-", "~"])
                switch random.below(12) {
                case 0, 1:
                    let (field, grab) = (random.pick(["null", "null", #""text""#]), random.below(3) == 0)
                    let grabs = grab || field != "null"
                    let request =
                        #""buttons":["a","b","c"],"cancel":0,"timeout":\#(random.pick([0.2, 30])),"grab":\#(grab),"field":\#(field)"#
                    if let question = try? rig.ask(request, as: grabs ? .root : random.pick([.member, .root])) {
                        questions.append((question, grabs))
                    }
                case 2: try rig.play(random.pick(["pause", "resume", "!"]))
                case 3..<7: try rig.type(move + random.pick(["enter", "esc", "f1"]))
                default:
                    // That an Enter amid typing doesn't answer, or that a prompt asks again, is there for all to see.
                    let (key, end) = (random.pick(["a", "kp4", "kp6", "backspace"]), rig.router.now + 3 * .second)
                    let isMissed = rig.router.policy.isPaused || watcher.alerts.last??.field != nil && key == "a"
                    if types, !isMissed { try rig.type("2:" + key) }
                    rig.wait(until: end)
                }
                rig.endTurn()
                #expect(rig.grabs.isEmpty == !questions.contains { $0.grabs && $0.0.outcome == "open" }, "seed \(seed)")
            }
            rig.wait(until: 1000 * .second)
            rig.unplug(1)
            member.events.expectBalanced("seed \(seed)")
            #expect(questions.allSatisfy { $0.0.answers.count == 1 }, "seed \(seed)")
            answers += questions.count
            let story = watcher.alerts.map { "\($0?.id ?? 0) \($0?.length ?? -1) \($0?.text ?? "") \($0?.focus ?? -1)" }
            return story + [member.events.keys]
        }
        for seed in UInt64(0)..<40 {
            #expect(try run(seed: seed, types: true) == run(seed: seed, types: false), "seed \(seed)")
        }
        #expect(answers > 1000)
    }
}

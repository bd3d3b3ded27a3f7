import KeybusCore
import Testing

@Suite struct GrantTests {
    @Test(arguments: ["member grave rightalt", "\u{FEFF}# mine\r\n\r\n\tMember\tKEY_GRAVE  # ptt\r\nmember RightAlt"])
    func aGrantGivesOneKey(file: String) throws {
        let rig = try Rig()
        try rig.grant(file)
        let (member, cashier) = (try rig.subscribe(as: .member), try rig.subscribe(as: .cashier))
        try rig.play("a grave rightalt | pause | grave")
        #expect((member.events.keys, cashier.events.keys) == ("+grave -grave +rightalt -rightalt", ""))
    }

    @Test func aWithdrawnKeyGetsItsUp() throws {
        let rig = try Rig()
        try rig.grant("@till grave")
        let cashier = try rig.subscribe(as: .cashier, keys: ["grave", "f1"])
        try rig.type("+grave +f1")
        try rig.grant("")
        try rig.type("*grave -grave grave -f1")
        #expect(cashier.events.keys == "+grave +f1 ~grave -f1")
    }

    @Test func aKeysTextTellsOfNoOtherKey() throws {
        let rig = try Rig(layout: "de")
        try rig.grant("member e")
        let member = try rig.subscribe(as: .member)
        try rig.type("equal e +ctrl +c -ctrl *c")
        #expect(member.events.map(\.text.description).joined() == "e\u{3}")
    }

    @Test(arguments: [
        ("\nnobody a", "grants:2: there is no user 'nobody'"), ("@none a", "grants:1: there is no group 'none'"),
        ("# a\r\nmember graev", "grants:2: Unknown key 'graev'. Did you mean 'grave'"),
        ("member", "grants:1: nothing is granted"),
        ("m\0e\0", "grants:1: this is not UTF-8"),
    ])
    func aBadLineIsNamed(file: String, message: String) throws {
        #expect(#expect(throws: KeybusError.self) { try Rig().grant(file) }?.description.hasPrefix(message) == true)
    }

    @Test func aRefusalAdvisesTheNarrowestFix() throws {
        let text = try #require(#expect(throws: KeybusError.self) { try Rig().subscribe(as: .member, keys: ["grave"]) })
            .description
        #expect(text.contains(/echo 1000 grave.*keybus-typing/))
    }

    @Test func aGroupsMemberMayWaitForItsUnpluggedScanner() throws {
        let rig = try Rig()
        #expect(throws: KeybusError.self) { try rig.lines(as: .cashier) }
        rig.engine.findAnnouncedDevices = { [ExpectedDevice(nil, group: .till)] }
        let reader = try rig.lines(as: .cashier)
        try rig.plug(3, isDedicated: true, group: .till)
        try rig.type("a enter 3:1 3:enter")
        #expect(reader.scans == ["1"])
        #expect(#expect(throws: KeybusError.self) { try rig.lines(as: .member) }?.denial?.group == "till")
    }

    @Test func typingGoesToTheUserInFront() throws {
        let rig = try Rig(layout: "de")
        try rig.plug(3, isDedicated: true)
        let (typist, root) = (try rig.subscribe(), try rig.subscribe(as: .root))
        try rig.play("+a | back | -a +ctrl c -ctrl f1 3:b equal | front | e")
        #expect(
            typist.events.dropFirst(4).map { $0 }.transcript
                == "+a ~a background +ctrl -ctrl +f1 -f1 +b -b foreground +e -e")
        #expect((typist.events.text, root.events.text) == ("abe", "a\u{3}bé"))
    }

    @Test func anAlertFromTheBackgroundWaitsAndCoversNobodys() throws {
        let rig = try Rig()
        try rig.play("back")
        let watcher = try rig.watchAlerts(as: .typist)
        let (front, back) = (
            try rig.ask(title: "front"),
            try rig.ask(#""grab":true"#, title: "back", as: .typist)
        )
        try rig.type("enter enter")
        #expect((front.outcome, back.outcome, rig.grabs) == ("enter 1", "open", []))
        #expect(watcher.alerts.map { $0?.title } == [nil, "back"])
        try rig.play("front | @2 enter")
        #expect(back.outcome == "enter 1")
    }

    @Test func statusTellsTheRightsApart() throws {
        let rig = try Rig()
        try rig.plug(3, group: .till)
        try rig.grant("member grave grab")
        let subscribers = try [Client.member, .cashier, .typist].map { try rig.subscribe(as: $0) }
        let listeners = try withExtendedLifetime(subscribers) { try rig.backend(.member).status().listeners }
        #expect(
            listeners.map { "\($0.seesTyping) \($0.deviceIDs) \($0.grants)" } == [
                #"false [] ["grave", "grab"]"#, "false [3] []", "true [] []",
            ])
    }
}

import KeybusCore
import Testing

@Suite struct AccessTests {
    @Test(arguments: [
        ("", "+shift p -shift 1 space slash +rightalt q -rightalt kp5 backspace capslock unknown", ""),
        ("", "+ctrl c -ctrl f5 enter", "+ctrl +c -c -ctrl +f5 -f5 +enter -enter"),
        ("", "+ctrl +c -ctrl *c -c", "+ctrl +c -ctrl *c -c"),
        ("", "+c +ctrl *c -c", "+ctrl"),
        ("", "2:+ctrl c", "+ctrl"),
        ("", "+alt kp6 kp5 x", "+alt +x -x"),
        ("", "+rightmeta x", "+rightmeta +x -x"),
        ("ctrl:nocaps", "+capslock c", "+c -c"),
        ("ctrl:swapcaps", "+ctrl c", "+ctrl"),
        ("lv3:lalt_switch", "+alt q", "+alt"),
        ("ctrl:ralt_rctrl", "+rightalt q", ""),
    ])
    func aPlainMemberGetsOnlyCommands(options: String, script: String, expected: String) throws {
        let rig = try Rig(options: options)
        let member = try rig.subscribe(as: .member)
        try rig.type(script)
        #expect(member.events.keys == expected)
    }

    @Test func aDeadKeyNeverShowsInAShortcutsText() throws {
        let rig = try Rig(layout: "de")
        let member = try rig.subscribe(as: .member)
        try rig.type("equal +alt e -alt equal enter")
        #expect(member.events.text == "e\r")
    }

    @Test(arguments: [
        ("a", false), ("shift+a", false), ("leftshift", false), ("alt+kp5", false), ("ctrl+a", true),
        ("shift+f13", true),
    ])
    func askingForTypingNamesTheGroup(key: String, isAllowed: Bool) throws {
        let result = Result { try Rig().subscribe(as: .member, keys: [key]) }
        let denial = (result.failure as? KeybusError)?.denial
        #expect(denial?.group == (isAllowed ? nil : "keybus-typing"))
        #expect(denial?.keys == (isAllowed ? nil : [try Chord(key).key.shortName]))
    }

    @Test func aDevicesGroupSeesThatDeviceAloneEvenInAPause() throws {
        let rig = try Rig()
        try rig.plug(3, isDedicated: true, group: .till)
        let (cashier, member) = (try rig.subscribe(as: .cashier, keys: ["a", "b"]), try rig.subscribe(as: .member))
        try rig.type("a 3:b")
        try withExtendedLifetime(rig.pause()) { try rig.type("a 3:b") }
        #expect((cashier.events.text, member.events.text) == ("bb", ""))
        let error = #expect(throws: KeybusError.self) {
            try rig.subscribe(as: .member, keys: ["a"], devices: ["device 3"])
        }
        #expect(error?.denial?.group == "till" && error?.denial?.keys == ["a"])
    }

    @Test func askingForTypingOnADeviceThatComesLaterNamesTheGroupThen() throws {
        let rig = try Rig()
        let subscribers = try [Client.member, .cashier].map {
            try rig.subscribe(as: $0, keys: ["a"], devices: ["device 3"])
        }
        try rig.plug(3, group: .till)
        #expect(subscribers.map { $0.error?.description.contains("'till'") } == [true, nil])
    }

    @Test func aPausesUpForShiftNoLongerHasItsFlag() throws {
        let rig = try Rig()
        let typist = try rig.subscribe()
        try rig.type("+ctrl +shift +rightshift")
        withExtendedLifetime(try rig.pause()) {}
        #expect(typist.events.filter(\.isSynthetic).map(\.flags.names) == [["shift", "ctrl"], ["ctrl"]])
    }

    @Test func aPauseHidesTypingFromEveryone() throws {
        let rig = try Rig(layout: "de")
        let typist = try rig.subscribe()
        try rig.type("+a +f1")
        var pauses = try [rig.pause(), rig.pause()]
        let latecomer = try rig.subscribe()
        try rig.type("*a -a +ctrl c -ctrl +b equal")
        pauses.removeLast()
        try rig.type("x")
        try rig.type("equal")
        pauses.removeLast()
        try rig.type("*b -b -f1 e")
        #expect(typist.events.transcript == "attached attached ready +a +f1 ~a paused +ctrl -ctrl resumed -f1 +e -e")
        #expect(typist.events.text == "ae")
        #expect(latecomer.events.transcript == "attached attached ready paused +ctrl -ctrl resumed +e -e")
    }

    @Test func typingFromInsideAPauseStaysHiddenIfItIsReadLate() throws {
        let rig = try Rig()
        let typist = try rig.subscribe()
        withExtendedLifetime(try rig.pause()) { rig.wait(until: 5 * .second) }
        for event in try Keystrokes("@4 a @6 b").events { rig.decoders[1]?.accept(event) }
        #expect(typist.events.keys == "+b -b")
    }

    @Test func aStallCountsNoWithheldTypingForAnyone() throws {
        let rig = try Rig()
        let (member, typist) = (try rig.subscribe(as: .member), try rig.subscribe())
        (member.backlog, typist.backlog) = (Limit.backlog.value, Limit.backlog.value)
        try rig.type("a b c f1")
        #expect(try rig.backend(.member).status().listeners.map(\.lostCount) == [2, 0])
        #expect(try rig.backend(.typist).status().listeners.map(\.lostCount) == [2, 8])
    }

    @Test func filtersKeepTheStreamBalanced() throws {
        let rig = try Rig()
        let (chord, ups, second) = (
            try rig.subscribe(keys: ["ctrl+t"]), try rig.subscribe(kinds: [.up]), try rig.subscribe(devices: ["*2"])
        )
        try rig.type("t +ctrl +t -ctrl *t -t +ctrl +shift t 2:f1")
        #expect(chord.events.keys == "+t *t -t")
        #expect(ups.events.keys == "-t -ctrl -t -t -f1")
        #expect(second.events.transcript == "attached ready +f1 -f1")
    }

    @Test func theLimitOnDevicesHolds() throws {
        let rig = try Rig()
        for number in 3...256 { try rig.plug(number) }
        #expect(throws: Refusal.limitExceeded(Limit("devices", 256))) { try rig.plug(257) }
        rig.unplug(7)
        try rig.plug(257)
    }
}

extension Result {
    var failure: Failure? { if case .failure(let error) = self { error } else { nil } }
}

extension KeybusError {
    var denial: Denial? { if case .notPermitted(let denial) = refusal { denial } else { nil } }
}

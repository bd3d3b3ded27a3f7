import KeybusAPI
import KeybusCore
import KeybusEngine
import KeybusInput
import Testing

private func rules(_ text: String) throws -> FilterRules {
    FilterRules(try SettingsText(Array(text.utf8), file: "filter"))
}

extension Rig {
    /// Keystrokes, with pauses such as `150ms` between them.
    fileprivate func act(_ script: String) throws {
        for word in script.split(separator: " ").map(String.init) {
            if word.hasSuffix("ms"), let span = Microseconds(word.dropLast(2)) {
                wait(until: router.now + span * .millisecond)
            } else {
                try type(word)
            }
        }
    }
}

/// What the twins get, frame by frame.
@Suite struct ChordPackerTests {
    private func frames(of script: String, under text: String, layout: String = "de", twins: [UInt32] = []) throws
        -> [[Event]]
    {
        let (rig, desktop) = (try Rig(layout: layout), Rig.Subscriber())
        desktop.stream = try rig.engine.showDesktop(under: rules(text), through: EventFilter(), to: desktop)
        try rig.act(script)
        var (packer, frames) = (ChordPacker(), [[Event]()])
        func emit(_ event: Event, endsFrame: Bool) {
            frames[frames.count - 1].append(event)
            if endsFrame { frames.append([]) }
        }
        packer.change(to: BlockList(try rules(text), roles: rig.keymap.roles), emit: emit)
        for device in twins { packer.add(device: device, having: .keys, emit: emit) }
        for event in desktop.events where event.kind.isKey {
            while let due = packer.deadline, due <= event.time { packer.advance(to: due, emit: emit) }
            if packer.concerns(event.key) { packer.receive(event, emit: emit) } else { emit(event, endsFrame: true) }
        }
        #expect(frames.last?.isEmpty == true)
        return frames.dropLast()
    }

    @Test(arguments: [
        ("+ctrl a -ctrl b", ["+ctrl +a -a -ctrl", "+b", "-b"]),
        ("+rightalt q -rightalt", ["+rightalt +q -q -rightalt"]),
        ("+ctrl +f5 -ctrl -f5", ["+ctrl +f5 -f5 -ctrl"]),
        ("+shift +ctrl z -ctrl -shift", ["+shift", "+ctrl +z -z -ctrl", "-shift"]),
        ("2:+shift 2:+ctrl z", ["+shift", "+shift +ctrl +z -z -ctrl -shift"]),
        ("+ctrl +a *a 600ms -a 600ms -ctrl", [String](repeating: "+ctrl +a -a -ctrl", count: 4)),
        ("+ctrl +a -ctrl 600ms -a", ["+ctrl +a -a -ctrl"]),
    ]) func anAllowedChordIsOneFrame(script: String, expected: [String]) throws {
        let found = try frames(of: script, under: "block shortcuts\nallow ctrl+a leftctrl+f5 ctrl+shift+z")
        #expect(found.map(\.keys) == expected)
    }

    @Test(
        arguments: [
            ([1], "+shift a -shift", ["+shift", "+a", "-a", "-shift"]),
            ([1, 2], "+shift a b -shift", ["+shift +a -a -shift", "+shift +b -b -shift"]),
            ([1, 2], "2:enter +shift 2:esc 2:a", ["+enter", "-enter", "+esc", "-esc", "+shift +a -a -shift"]),
            ([1, 2], "+shift +left 560ms -left", [String](repeating: "+shift +left -left -shift", count: 3)),
            ([1, 2], "+shift +capslock 900ms -capslock", ["+shift +capslock -capslock -shift"]),
        ] as [([UInt32], String, [String])])
    func shiftNeverStaysDownBesideAnotherTwinsEnter(twins: [UInt32], script: String, expected: [String]) throws {
        #expect(try frames(of: script, under: "block shortcuts", twins: twins).map(\.keys) == expected)
    }

    @Test func aHeldShiftIsTakenBackWhenASecondKeyboardComes() throws {
        var (packer, sent) = (ChordPacker(), [Event]())
        func emit(_ event: Event, endsFrame: Bool) { sent.append(event) }
        packer.change(to: BlockList(try rules("block shortcuts"), roles: .none), emit: emit)
        packer.add(device: 1, having: .keys, emit: emit)
        packer.receive(Event(.down, time: 0, device: 1, key: .leftShift, flags: .shift), emit: emit)
        packer.add(device: 2, having: KeySet([KeyCode.power]), emit: emit)
        #expect(sent.keys == "+shift")
        packer.add(device: 3, having: KeySet([KeyCode.keypadEnter]), emit: emit)
        #expect(sent.keys == "+shift -shift")
        packer.receive(Event(.up, time: 0, device: 1, key: .leftShift, flags: []), emit: emit)
        #expect(sent.keys == "+shift -shift")
    }

    @Test func withoutShortcutsAModifierStaysDown() throws {
        #expect(try frames(of: "+ctrl a", under: "block ctrl+t").map(\.keys) == ["+ctrl", "+a", "-a"])
    }

    /// However a late desktop orders the twins' frames, no frame can then meet another's Ctrl or Alt.
    @Test func noFrameLeavesAGuardedModifierDown() throws {
        var random = SeededGenerator(state: 5)
        let keys = ["ctrl", "rightalt", "alt", "shift", "a", "q", "t", "left", "enter"]
        let script = (0..<1500).map { _ in random.pick(["", "2:"]) + random.pick(["+", "-", "-"]) + random.pick(keys) }
        let found = try frames(of: script.joined(separator: " "), under: "block shortcuts\nallow ctrl+a")
        let strokes = found.filter { $0.contains { [.leftControl, .rightAlt, .leftAlt].contains($0.key) } }
        #expect(strokes.count > 5)
        for stroke in strokes {
            ([Event(.attached, time: 0, device: stroke[0].device)] + stroke).expectBalanced("\(stroke.keys)")
        }
    }
}

@Suite struct FilterScopeTests {
    private func device(bus: UInt16, _ keys: [String], isTouchScreen: Bool = false) throws -> FilterScope.Candidate {
        var identity = DeviceIdentity(name: "part")
        identity.bus = bus
        var device = FilterScope.Candidate(identity, codes: KeySet(try keys.map { try KeyCode(parsing: $0) }))
        device.isTouchScreen = isTouchScreen
        return device
    }

    @Test(
        arguments: [
            (0x18, ["leftmeta", "f1"], true, "", "built_in"),
            (0x19, ["leftmeta", "sw_tablet_mode"], false, "", "built_in"),
            (3, ["leftmeta"], true, "", "taken"), (5, ["leftmeta"], true, "", "taken"),
            (6, ["f1", "sw_lid"], false, "", "taken"),
            (0x19, ["leftmeta"], false, "", "taken"),
            (0x11, ["q", "a", "z", "enter", "space", "sw_lid"], false, "", "taken"),
            (0x19, ["power", "sw_lid"], false, "", "taken"),
            (0x19, ["sleep", "sw_lid"], false, "allow power", "taken"),
            (0x19, ["power", "sw_lid"], false, "allow power", "built_in"), (3, ["f1"], false, "skip p*", "skip"),
        ] as [(UInt16, [String], Bool, String, String)])
    func theServiceAndTheGateAgree(bus: UInt16, keys: [String], isTouchScreen: Bool, line: String, expected: String)
        throws
    {
        let (rules, device) = (
            try rules("block shortcuts\n" + line), try device(bus: bus, keys, isTouchScreen: isTouchScreen)
        )
        let scope = BlockList(rules, roles: try Keymap(.us).roles).scope
        #expect((scope.exemption(of: device)?.description ?? "taken") == expected)
        #expect(GatePlan(bytes: GatePlan(rules, scope: scope).bytes).hidden == scope)
    }

    @Test func theGateIsOpenWithoutShortcutsAndForAPlanThatItCannotRead() throws {
        let rules = try rules("block ctrl+t")
        #expect(GatePlan(rules, scope: BlockList(rules, roles: .none).scope) == .open)
        for bytes in [[], [0xFF, 0], GatePlan.open.bytes] { #expect(GatePlan(bytes: bytes) == .open) }
    }

    @Test(arguments: ["1", nil]) func aTwinGetsWhatItsDeviceHadBeforeTheGate(ignore: String?) {
        var device = ["ID_INPUT": "1", "xkblayout": "fr", "WL_OUTPUT": "DP-2", "DEVNAME": "x", "KEYBUS_GROUP": "till"]
        device["LIBINPUT_IGNORE_DEVICE"] = ignore
        device.merge(DesktopProperties.hiding(device)) { $1 }
        #expect(device["ID_INPUT"] == "0" && device["LIBINPUT_IGNORE_DEVICE"] == "1")
        let twin = DesktopProperties.copying(device, to: ["ID_INPUT": "1", "ID_INPUT_MOUSE": "1"])
        #expect(
            DesktopProperties.text(of: twin)
                == "ID_INPUT=1\nID_INPUT_MOUSE=0\nLIBINPUT_IGNORE_DEVICE=\(ignore ?? "0")\nWL_OUTPUT=DP-2\nxkblayout=fr\n"
        )
    }
}

@Suite struct PINTests {
    private let chord = "+ctrl +alt k -alt -ctrl "
    private let rig: Rig
    private let desktop = Rig.Subscriber()
    private let screen: Rig.Subscriber
    private let keeper: Rig.Subscriber

    init() throws {
        rig = try Rig()
        desktop.stream = try rig.engine.showDesktop(
            under: rules("block shortcuts"), through: EventFilter(), to: desktop)
        screen = try rig.watchAlerts(as: .member)
        keeper = try rig.open(UnblockByPIN(#""chord":"ctrl+alt+k","text":"4711","answerer":1000"#), as: .root)
    }

    private var top: AlertState? { screen.alerts.last ?? nil }
    private var isLifted: Bool {
        rig.wait(until: rig.router.now + 1)
        return rig.backend(.root).makeStatus().isUnblocked
    }

    /// At a person's pace.
    private func enter(_ digits: String) throws { try rig.act(digits.map { "150ms \($0) " }.joined() + "150ms enter") }

    @Test func theRightPINLiftsTheFilterUntilTheChordOrForTenMinutes() throws {
        for ending in [chord, "601000ms f1"] {
            try rig.act("3000ms " + chord)
            try enter("4711")
            #expect(isLifted && top == nil)
            try rig.act(ending)
            #expect(!isLifted && top == nil)
        }
        #expect(desktop.events.keys == "")
    }

    @Test func noDigitReachesTheDesktopThoughTheGrabIsLate() throws {
        rig.grantsGrabs = false
        try rig.act(chord + "4 7")
        #expect(desktop.events.keys == "")
    }

    @Test func aTryDuringTheWaitIsNeitherCheckedNorCounted() throws {
        try rig.act(chord)
        try enter("1")
        #expect(top?.title == "That PIN is wrong" && top?.message?.contains("3 s") == true)
        try enter("4711")
        try enter("2")
        #expect(!isLifted && top?.message?.contains("2 s") == true)
        rig.wait(until: rig.router.now + 2 * .second)
        #expect(top?.title == "Enter the PIN")
        try enter("3")
        #expect(top?.message?.contains("6 s") == true)
        try rig.act("200ms esc 200ms a")
        #expect(top == nil && desktop.events.keys == "+a -a")
        try rig.act(chord)
        #expect(top?.title == "That PIN is wrong")
    }

    @Test func theAnswererMayTapThePIN() throws {
        try rig.act(chord)
        try rig.backend(.member).dismiss(try #require(top).id, with: .index(1), text: TypedText("4711"))
        #expect(isLifted)
        keeper.stream = nil
        #expect(!isLifted)
    }

    @Test func onlyRootMaySetAPIN() {
        #expect(throws: KeybusError.self) { try rig.open(UnblockByPIN(#""chord":"f1","text":"1""#), as: .typist) }
    }

    @Test func theWaitDoublesAndIsReset() {
        var (lock, now) = (PINLock(), Microseconds(0))
        func fail() -> Microseconds {
            now += lock.waitLeft(at: now)
            #expect(lock.check(TypedText("1"), against: TypedText("2"), at: now) == .wrong)
            #expect(lock.check(TypedText("2"), against: TypedText("2"), at: now + 1) == .tooEarly)
            return lock.waitLeft(at: now) / .second
        }
        #expect((0..<9).map { _ in fail() } == [3, 6, 12, 24, 48, 96, 192, 300, 300])
        now += 3600 * .second
        #expect([fail(), fail()] == [3, 6])
        now += 6 * .second
        #expect(lock.check(TypedText("2"), against: TypedText("2"), at: now) == .right)
        #expect(fail() == 3)
    }
}

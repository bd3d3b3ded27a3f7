import KeybusAPI
import KeybusCore
import KeybusEngine
import Testing

/// What a watch of chords gets with no option.
@Suite struct ChordDefaultTests {
    @Test(arguments: [
        // The script's frames are 10 ms apart.
        ("f13", "f13 f13 f13", "f13"), ("f13", "f13 @1.026 f13", "f13 f13"), ("f13", "+f13 ~f13 f13", "f13 f13"),
        ("f13 f13:up", "f13 +f13 @2 -f13 f13", "f13 f13:up"), ("ctrl+t", "+ctrl t t", "ctrl+t"),
        ("*", "btn_0 btn_0", "btn_0"), ("ctrl+meta", "+ctrl meta meta", "ctrl+meta"),
        ("volumeup", "volumeup volumeup", "volumeup volumeup"), ("*", "scrollup scrollup", "scrollup scrollup"),
        ("brightnessup:up", "brightnessup brightnessup", "brightnessup:up brightnessup:up"),
        ("f13:repeat", "f13 f13", "f13:repeat f13:repeat"), ("up:every=1s", "up up", "up:every=1s up:every=1s"),
        ("rel_dial:plus", "rel_dial=1 rel_dial=1", "rel_dial:plus rel_dial:plus"),
        ("f13", "+f13 2:+f13", "f13 f13"),
    ]) func aBounceFiresOnceAndAKnobForEachStep(chords: String, script: String, expected: String) throws {
        let rig = try Rig()
        let reader = try rig.chords(chords)
        try rig.type(script)
        rig.wait(until: 9 * .second)
        #expect(reader.fired.map(\.chord).joined(separator: " ") == expected)
    }

    @Test(arguments: [("ok", "ok ok"), ("ok ok:double", "ok:double"), ("ok ok:up", "ok ok:up ok ok:up")])
    func anUpAndADownInOneFrameAreNoBounce(chords: String, expected: String) throws {
        let rig = try Rig()
        let reader = try rig.chords(chords)
        try rig.type("+ok")
        let (time, key) = (1240 * Microseconds.millisecond, try KeyCode(parsing: "ok"))
        rig.wait(until: time)
        for kind in [EventKind.up, .down] { rig.decoders[1]?.accept(InputEvent(time: time, key: key, kind: kind)) }
        rig.decoders[1]?.accept(.frameEnd(at: time))
        try rig.type("@1.5 -ok")
        rig.wait(until: 9 * .second)
        #expect(reader.fired.map(\.chord).joined(separator: " ") == expected)
    }

    private static func node(_ name: String, bus: UInt16, phys: String? = nil, uniq: String? = nil) -> DeviceIdentity {
        var identity = DeviceIdentity(name: name)
        (identity.bus, identity.phys, identity.uniq) = (bus, phys, uniq)
        return identity
    }

    @Test(arguments: [
        (node("Power Button", bus: 0x19, phys: "LNXPWRBN/button/input0"), node("AT", bus: 0x11, phys: "isa0060"), 1),
        (node("K", bus: 3, phys: "usb-1/input0"), node("K Consumer Control", bus: 3, phys: "usb-1/input1"), 1),
        (node("K Keyboard", bus: 3), node("K Consumer Control", bus: 3), 1),
        (node("K", bus: 3, phys: "usb-1/input0"), node("K", bus: 3, phys: "usb-2/input0"), 2),
        (node("K", bus: 5, phys: "aa:bb", uniq: "1"), node("K", bus: 5, phys: "aa:bb", uniq: "2"), 2),
        (node("K", bus: 3), node("K", bus: 3), 2),
        (node("K", bus: 3, phys: "usb-1/input0"), node("AT", bus: 0x11), 2),
    ]) func twoNodesOfOneDeviceGiveOnePress(first: DeviceIdentity, second: DeviceIdentity, count: Int) throws {
        let rig = try Rig()
        for (number, identity) in [(3, first), (4, second)] {
            let device = DeviceInfo(id: UInt32(number), identity: identity)
            rig.decoders[number] = try KeybusEngine.Decoder(device, modifiers: rig.modifiers, router: rig.router)
        }
        let readers = try ["volumeup", "volumeup volumeup:up", "volumeup:repeat"].map { try rig.chords($0) }
        try rig.type("3:+volumeup 4:+volumeup 3:-volumeup 4:-volumeup")
        #expect(readers.map(\.fired.count) == [count, 2 * count, count])
    }

    @Test func aKeyAmidAScanFiresOnlyAWatchThatNamesTheScanner() throws {
        let rig = try Rig()
        try rig.plug(3, isDedicated: true)
        let chords = "f8 f8:up enter"
        let named = #""devices":["device 3"]"#
        let readers = [
            try rig.chords(chords), try rig.chords(chords, named), try rig.chords(chords, named, as: .member),
        ]
        try rig.type("3:1 3:f8 3:2 3:enter @2 3:f8 @3 -f1")
        #expect(
            readers.map { $0.fired.map(\.chord).joined(separator: " ") } == [
                "enter f8 f8:up", "f8 f8:up enter f8 f8:up", "enter f8 f8:up",
            ])
    }

    @Test func aLossAlwaysComesAndTheOtherNoticesOnlyIfAskedFor() throws {
        let rig = try Rig()
        let reader = try rig.chords("f13")
        try rig.play("! | pause | resume | unplug")
        #expect(reader.events.transcript == "ready lost")
    }

    @Test func aHotkeyFiresOnlyForTheUserInFront() throws {
        let rig = try Rig()
        let (plain, always) = (try rig.chords("f13"), try rig.chords("f13", #""inFront":false"#))
        try rig.play("back | f13 | front | @2 f13")
        #expect(plain.fired.count == 1 && always.fired.count == 2)
        #expect(try WatchChords(#""chords":["f1"],"inFront":false"#).arguments["inFront"] == .bool(false))
    }

    @Test func aChordUnderAnyModifiersIsCancelledUnderShiftToo() throws {
        let rig = try Rig(layout: "de")
        let reader = try rig.chords("any+rightalt any+rightalt:cancel", as: .root)
        try rig.type("+shift +rightalt e -rightalt -shift")
        #expect(reader.fired.map(\.chord) == ["any+rightalt", "any+rightalt:cancel"])
    }
}

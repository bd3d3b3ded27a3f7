import KeybusCore
import KeybusInput
import Testing

@Suite struct GestureTests {
    private func fired(_ chords: String, _ script: String, _ parameters: String = "") throws -> String {
        let rig = try Rig()
        let results = try rig.chords(chords, parameters)
        try rig.play(script)
        rig.wait(until: 100 * .second)
        return results.fired.map { ($0.isSynthetic ? "~" : "") + $0.chord }.joined(separator: " ")
    }

    @Test(arguments: [
        ("ctrl+t", "+ctrl +t *t *t -t", "ctrl+t"), ("ctrl+t", "t +ctrl +shift t", ""),
        ("ctrl+t", "capslock 2:+rightctrl t", "ctrl+t"), ("t", "+ctrl t -ctrl t", "t"),
        ("leftctrl", "ctrl", "leftctrl"),
        ("power power:2s", "+power @2.9 -power", "power"), ("power power:2s", "+power @3.1 -power", "power:2s"),
        ("power power:2s", "+power @2 ~power", ""), ("power power:2s", "+power | unplug", ""),
        ("power power:2s", "+power !", ""),
        ("power power:2s", "power @2 +power @9 -power @10 power", "power power:2s power"), ("power:2s", "power", ""),
        ("power:2s power:5s", "+power", "power:2s power:5s"), ("ctrl+t:2s", "+ctrl +t -ctrl", "ctrl+t:2s"),
        (
            "ctrl+meta ctrl+meta:up", "+meta +ctrl -meta -ctrl +ctrl 2:+rightmeta -ctrl",
            "ctrl+meta ctrl+meta:up ctrl+meta ctrl+meta:up"
        ),
        ("ctrl+meta", "+shift +ctrl +meta -shift", ""), ("ctrl+meta", "+ctrl +meta shift +rightctrl", "ctrl+meta"),
        ("rightctrl+f13", "+ctrl f13 -ctrl +rightctrl f13 +shift f13", "rightctrl+f13"),
        ("btn_0+btn_1 btn_0+btn_1:up", "btn_1 +btn_0 +btn_1 -btn_0 -btn_1", "btn_0+btn_1 btn_0+btn_1:up"),
        ("ctrl+t:up", "t +ctrl +t -ctrl -t", "ctrl+t:up"), ("f13:up", "+f13 ~f13 f13", "f13:up"),
        ("f13 f13:up", "+f13 | unplug", "f13 ~f13:up"), ("a a:up", "+a | pause | -a", "a ~a:up"),
        ("f13:double", "f13 @1.2 f13 @1.4 f13 @2 f13", "f13:double"),
        ("f13 f13:double", "f13 @1.4 f13 @1.6 f13", "f13 f13:double"),
        ("f13 f13:double f13:up", "f13", "f13 f13:up"), ("f13 f13:double", "f13 !", ""),
        ("ctrl:double", "+ctrl shift -ctrl @1.2 +ctrl alt -ctrl", ""),
        ("ctrl:1s", "+ctrl c @3 -ctrl @4 +ctrl", "ctrl:1s"),
        ("ctrl+meta:1s", "+ctrl +meta +shift", ""), ("ctrl+meta:1s", "+ctrl +meta +rightctrl", "ctrl+meta:1s"),
        ("ctrl:double", "+ctrl c -ctrl @1.2 +ctrl v -ctrl @2 ctrl @2.2 ctrl", "ctrl:double"),
        (
            "volumeup:repeat", "+volumeup *volumeup *volumeup -volumeup",
            "volumeup:repeat volumeup:repeat volumeup:repeat"
        ),
        ("sw_lid:on sw_lid:off", "sw_lid=1 sw_lid=1 +ctrl sw_lid=0", "sw_lid:on sw_lid:off"),
        ("rel_dial:plus rel_dial:minus", "rel_dial=2 rel_dial=-1", "rel_dial:plus rel_dial:plus rel_dial:minus"),
        ("any+btn_side any+btn_side:up", "+shift +btn_side -shift +ctrl -btn_side", "any+btn_side any+btn_side:up"),
        ("any+ctrl+t", "t +ctrl +shift t", "any+ctrl+t"),
        ("super+control+t win+t", "+meta t +ctrl t", "win+t super+control+t"),
        (
            "f13:down f13:up f13:double", "+f13 @6 -f13 @7 f13 @7.1 f13",
            "f13:down f13:up f13:down f13:up f13:down f13:double f13:up"
        ),
        ("f13:down f13:up", "+f13 | unplug", "f13:down ~f13:up"),
        (
            "rightctrl:tap",
            "rightctrl @2 +rightctrl c -rightctrl @3 +rightctrl @4 -rightctrl @5 +rightctrl ~rightctrl",
            "rightctrl:tap"
        ),
        (
            "ctrl+meta ctrl+meta:cancel ctrl+meta:up", "+ctrl +meta right right -meta",
            "ctrl+meta ctrl+meta:cancel ctrl+meta:up"
        ),
        ("ctrl+meta:up", "+shift +ctrl +meta -shift capslock -meta", ""),
        ("ctrl+meta:up", "+meta +ctrl +rightctrl -rightctrl +rightctrl -meta", "ctrl+meta:up"),
        (
            "power power:2s:up power:10s:up", "power @2 +power @5 -power @6 +power @17 -power",
            "power power:2s:up power:10s:up"
        ),
        ("power:2s:up", "+power @4 ~power +power @9 | unplug", ""),
        ("up:every=0.1s", "+up @1.55 -up", "up:every=0.1s up:every=0.1s up:every=0.1s"),
        (
            "*", "+ctrl +meta a -meta -ctrl rightctrl +ctrl +meta -ctrl -meta btn_side +f1 ~f1",
            "ctrl+meta+a rightctrl ctrl+meta btn_side"
        ),
        // A contact that bounces as it closes and as it opens, and a knob whose taps come as fast.
        ("power power:2s", "+power -power +power @4 -power +power -power", "power:2s"),
        ("power power:2s", "+power @2.995 -power", "power"),
        ("volumeup", "volumeup volumeup volumeup", "volumeup volumeup volumeup"),
    ])
    func chordsFire(chords: String, script: String, expected: String) throws {
        #expect(try fired(chords, script) == expected)
    }

    @Test(arguments: [
        ("rightalt:cancel", "+rightalt e", "rightalt:cancel"), ("rightalt:tap", "+rightalt e -rightalt", ""),
        ("f13:cancel f13:tap", "+f13 e -f13", "f13:tap"), ("ctrl:cancel", "+ctrl | pause | e", ""),
        ("ctrl:cancel", "+ctrl 3:e", ""), ("*", "a +rightalt e -rightalt +f13 e -f13", "f13"),
    ]) func aHiddenKeyCountsOnlyAgainstAChordOfModifiers(chords: String, script: String, expected: String) throws {
        let rig = try Rig(layout: "de")
        try rig.plug(3, isDedicated: true)
        try rig.grant("member rightalt")
        let member = try rig.chords(chords, as: .member)
        try rig.play(script)
        rig.wait(until: 9 * .second)
        #expect(member.fired.map(\.chord).joined(separator: " ") == expected)
    }

    @Test func aKeyThatIsHeldForEverFillsNoMemory() throws {
        let rig = try Rig()
        let reader = try rig.chords("up:every=0.02s", #""notices":true"#)
        try rig.type("+up")
        reader.backlog = Limit.backlog.value
        rig.wait(until: 100 * .second)
        reader.backlog = 0
        try rig.type("-f1 @100.05 -up")
        #expect(reader.fired.count < 6 && reader.events.keys == "lost")
    }

    @Test func aSwitchCanFireForHowItStandsAtTheStart() throws {
        let rig = try Rig()
        let reader = try rig.chords("sw_lid:on sw_lid:on:initial sw_lid:off:initial")
        rig.decoders[1]?.tell(switches: KeySet([.swLid]), on: KeySet([.swLid]))
        try rig.type("sw_lid=0 sw_lid=1")
        #expect(
            reader.fired.map { $0.chord + ($0.isInitial ? "?" : "") } == [
                "sw_lid:on:initial?", "sw_lid:off:initial", "sw_lid:on", "sw_lid:on:initial",
            ])
    }

    @Test func inFrontGivesTheUpWhenAnotherUserTakesTheSeat() throws {
        let rig = try Rig()
        try rig.plug(3, isDedicated: true)
        let reader = try rig.chords("f13 f13:up")
        try rig.play("+f13 | back | -f13 f13 3:f13 | front | f13")
        rig.wait(until: 9 * .second)
        #expect(reader.fired.map { "\($0.device)\($0.isSynthetic ? "~" : "")" } == ["1", "1~", "3", "3", "1", "1"])
    }

    @Test(arguments: [
        "f1:every=0.01s", "f1:every", "f1:up:2s", "f1:2s:tap", "sw_lid:initial", "f1:on:initial", "any", "ctrl+*",
        "*:up",
    ])
    func aWrongChordIsRefused(text: String) {
        #expect(#expect(throws: KeybusError.self) { try Chord(text) }?.code == .invalidArgument)
    }

    @Test func theDebounceCanBeChosen() throws {
        #expect(try fired("f1", "f1 f1 @2 f1 2:f1", #""debounce":0.05"#) == "f1 f1")
        #expect(try fired("f1 f1:2s", "f1 f1", #""debounce":0"#) == "f1 f1")
    }

    @Test func aChordIsNotMistakenWhereItsModifiersSwitchTheLayout() throws {
        let rig = try Rig(layout: "us,ru", options: "grp:alt_shift_toggle")
        let results = try rig.chords("alt+t alt+shift+t")
        try rig.type("+alt +shift t -shift -alt +shift +alt t -shift t")
        #expect(results.fired.map(\.chord) == ["alt+shift+t", "alt+shift+t", "alt+t"])
    }

    @Test(arguments: ["a+f1", "shift", "rightalt:double", "a:up", "leftshift+f13"])
    func noGestureTellsOfAWithheldKey(chord: String) throws {
        #expect(#expect(throws: KeybusError.self) { try Rig().chords(chord, as: .member) }?.code == .notPermitted)
    }

    @Test func everyChordThatFiredGetsOneUp() throws {
        let (keymap, bases) = (try Keymap(.us), ["a", "f13", "ctrl+meta", "ctrl+a", "btn_0+f13"])
        var starts = 0
        for seed in UInt64(0)..<80 {
            var random = SeededGenerator(state: seed)
            let rig = try Rig(keymap: keymap)
            let texts = bases.flatMap { ["\($0)", "\($0):up"] + random.pick([[], ["\($0):double"], ["\($0):0.1s"]]) }
            let results = try rig.chords(texts.joined(separator: " "))
            for _ in 0..<150 {
                switch random.below(24) {
                case 0:
                    try rig.play(
                        random.pick([
                            "pause", "resume", "resume", "back", "front", "front", "grab", "ungrab", "ungrab", "!",
                        ]))
                case 1:
                    rig.unplug(1)
                    try rig.plug(1)
                case 2: results.backlog = random.pick([0, 0, 4096])
                case 3: rig.wait(until: rig.router.now + 400 * .millisecond)
                default:
                    try rig.type(
                        random.pick(["+", "+", "-", "-", "~", "*"])
                            + random.pick(["a", "f13", "ctrl", "meta", "btn_0"]))
                }
            }
            // Half of the runs end as a restart of the service would end them.
            if seed % 2 == 0 { rig.unplug(1) }
            #expect(seed % 2 == 1 || results.stream?.owed.isEmpty == true, "seed \(seed)")
            results.stream?.close()
            for base in bases {
                let story = results.fired.map(\.chord).filter { $0 == base || $0.hasPrefix(base + ":") }
                let isPaired =
                    story.indices.allSatisfy { (story[$0] == base + ":up") == ($0 % 2 == 1) } && story.count % 2 == 0
                #expect(isPaired, "seed \(seed): \(story)")
                starts += story.count / 2
            }
        }
        #expect(starts > 200)
    }

    @Test(
        arguments: [
            ("esc", 1), ("F13", 183), ("KEY_1", 2), ("1", 2), ("key_Enter", 28), ("0x1d2", 0x1d2), ("0x110", 0x110),
            ("BTN_SIDE", 0x113), ("btn_touch", nil), ("sw_lid", 0x300), ("rel_dial", 0x327),
            ("BTN_GAMEPAD", 0x130), ("KEY_MIN_INTERESTING", 113), ("sw_radio", 0x303), ("btn_digi", nil),
            ("0x300", nil), ("max", nil), ("", nil),
        ] as [(String, UInt16?)])
    func keysHaveNames(name: String, code: UInt16?) { #expect(KeyCode(name: name)?.rawValue == code) }

    @Test(arguments: [("entr", "'enter'"), ("/", "'slash'"), ("30", "'a'"), ("%", "Give an evdev name")])
    func anUnknownKeyGetsAdvice(name: String, advice: String) {
        #expect(#expect(throws: KeybusError.self) { try Chord(name) }?.description.contains(advice) == true)
    }
}

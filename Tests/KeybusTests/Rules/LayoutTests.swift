import KeybusCore
import KeybusInput
import KeybusSystem
import Testing

@Suite struct LayoutTests {
    static let options = [
        "", "grp:caps_toggle", "grp:alt_shift_toggle", "grp:ctrl_shift_toggle", "grp:ctrl_alt_toggle",
        "grp:win_space_toggle",
        "grp:lctrl_toggle", "grp:rctrl_toggle", "grp:lalt_toggle", "grp:lwin_toggle", "grp:switch", "grp:lswitch",
        "grp:win_switch",
        "grp:rctrl_switch", "grp:lctrl_lwin_toggle", "lv3:switch", "lv3:lalt_switch", "lv3:win_switch",
        "lv3:caps_switch", "lv3:enter_switch",
        "ctrl:nocaps", "ctrl:swapcaps", "ctrl:swap_lalt_lctl", "ctrl:rctrl_ralt", "altwin:swap_alt_win",
        "altwin:ctrl_win", "altwin:meta_alt",
    ]

    /// `make test-layouts` runs them all.
    @Test func noKeymapLeaksTyping() throws {
        let all = Layout.installed.flatMap { layout in ([""] + layout.variants).map { (layout.name, $0) } }
        try #require(all.count > 400)
        var random = SeededGenerator(state: 12)
        let isWhole = environment("KEYBUS_ALL_LAYOUTS") != nil
        for (name, variant) in isWhole
            ? all : [("ca", "multix"), ("de", "neo")] + (0..<18).map({ _ in random.pick(all) })
        {
            for option in isWhole ? Self.options : ["grp:caps_toggle", random.pick(Self.options)] {
                try expectNoLeak(name, variant, option, random: &random)
                try expectNoLeak(
                    "us," + name, "," + variant, option.hasPrefix("grp:") ? option : option + ",grp:sclk_toggle",
                    random: &random)
            }
        }
    }

    private func expectNoLeak(_ layout: String, _ variant: String, _ options: String, random: inout SeededGenerator)
        throws
    {
        let rig = try Rig(layout: layout, variant: variant, options: options)
        let (member, typist) = (try rig.subscribe(as: .member), try rig.subscribe())
        let holdable: [KeyCode] = [
            .leftControl, .rightControl, .leftAlt, .rightAlt, .leftMeta, .rightMeta, .leftShift, .capsLock, .compose,
            .keypadEnter,
        ]
        func move(_ key: KeyCode, _ kinds: EventKind...) {
            for kind in kinds {
                for input in [InputEvent(time: 1, key: key, kind: kind), .frameEnd(at: 1)] {
                    rig.decoders[1]?.accept(input)
                }
            }
        }
        var leaks: [String] = []
        for round in 0..<40 {
            let held = round < 20 ? [holdable[round % 10]] : [random.pick(holdable), random.pick(holdable)]
            if round == 10 || round == 30 {
                move(options.contains("caps_toggle") ? .capsLock : .scrollLock, .down, .up)
            }
            for key in held { move(key, .down) }
            for key in [KeyCode.q, .digit2, .space, .tab, KeyCode(rawValue: UInt16(1 + random.below(247)))]
            where !held.contains(key) {
                member.replies = []
                let acting = rig.modifiers.translator.flags
                move(key, .down, .repeat, .up)
                let isShortcut =
                    held.contains { $0 != .rightAlt }
                    && (!acting.isDisjoint(with: [.control, .meta])
                        || (acting.contains(.alt) && held.contains(.leftAlt)))
                if !isShortcut, member.events.contains(where: \.text.isPrintable) { leaks.append("\(held) \(key)") }
            }
            for key in held { move(key, .up) }
        }
        #expect(leaks == [], "\(layout) (\(variant)) \(options)")
        #expect(typist.events.contains { $0.text.isPrintable }, "\(layout) (\(variant)) \(options) typed nothing")
    }

    @Test(arguments: [
        (
            "us,ca", ",multix", "grp:caps_toggle", "capslock +rightctrl q -rightctrl enter",
            "+rightctrl -rightctrl +enter -enter"
        ),
        ("us,ru", "", "grp:alt_shift_toggle", "+shift +alt -shift q", "+alt"),
        ("us,ru", "", "grp:caps_toggle", "+ctrl c -ctrl capslock +ctrl c", "+ctrl +c -c -ctrl +ctrl +c -c"),
        (
            "us", "", "", "dictate assistant fn_f1 scale macro_preset1 numeric_1",
            "+dictate -dictate +assistant -assistant +fn_f1 -fn_f1 +scale -scale +macro_preset1 -macro_preset1"
        ),
    ])
    func classesFollowTheKeymap(layout: String, variant: String, options: String, script: String, expected: String)
        throws
    {
        let rig = try Rig(layout: layout, variant: variant, options: options)
        let member = try rig.subscribe(as: .member)
        try rig.type(script)
        #expect(member.events.keys == expected)
    }

    @Test(arguments: [
        ("us", "compose:menu", "compose o c", "©"), ("us", "compose:rwin", "rightmeta apostrophe e", "é"),
        ("ara", "", "b", "لا"),
        ("us,ru", "grp:caps_toggle,grp_led:caps", "capslock led:caps:1 q", "й"),
    ])
    func textIsTheDesktops(layout: String, options: String, script: String, expected: String) throws {
        #expect(try Rig.events(of: script, layout: layout, options: options).text == expected)
    }

    @Test(arguments: [("ru,us", "us"), ("ru,de", "de"), ("ru", "us"), ("fr,us", "fr")])
    func aDedicatedDeviceTakesTheFirstLatinLayout(layouts: String, expected: String) throws {
        #expect(try Keymap(Layout(layouts)).forDedicatedDevices().layout.name == expected)
    }

    @Test(
        arguments: [
            ("# XKBLAYOUT=fr\r\nXKBLAYOUT=\"de\"\r\nXKBVARIANT='nodeadkeys' # mine\nXKBOPTIONS=\"\"", "de(nodeadkeys)"),
            (
                "Section \"InputClass\"\n\tOption \"XkbLayout\" \"fr\"\n  Option \"XkbVariant\" \"bepo\"\nEndSection",
                "fr(bepo)"
            ),
            ("KEYMAP=de-latin1", "de"), ("KEYMAP=uk", "gb"), ("KEYMAP=us-dvorak", "us(dvorak)"),
            ("KEYMAP=fr-bepo", "fr(bepo)"),
            ("KEYMAP=\"de-nodeadkeys\"", "de(nodeadkeys)"), ("FONT=x\nXKBLAYOUT=\"\"\n", nil),
        ] as [(String, String?)])
    func theSystemsLayoutComesFromAnyOfItsFiles(text: String, expected: String?) throws {
        #expect(try SystemLayout.layout(in: text, origin: "")?.description == expected)
    }

    @Test(arguments: ["colemak", "neo", "us-nonesuch"]) func aConsoleKeymapThatXKBLacksIsNamed(name: String) {
        #expect(
            #expect(throws: KeybusError.self) { try SystemLayout.layout(in: "KEYMAP=" + name, origin: "") }?.description
                .contains(name) == true)
    }
}

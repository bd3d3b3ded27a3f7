import KeybusAPI
import KeybusCore
import KeybusEngine
import KeybusInput
import Testing

@Suite struct FilterTests {
    private static func rules(_ text: String) throws -> FilterRules {
        FilterRules(try SettingsText(Array(text.utf8), file: "filter"))
    }

    private func desktop(of rig: Rig, under text: String) throws -> Rig.Subscriber {
        let (desktop, rules) = (Rig.Subscriber(), try Self.rules(text))
        try #require(rules.faults == [])
        desktop.stream = try rig.engine.showDesktop(under: rules, through: EventFilter(), to: desktop)
        return desktop
    }

    @Test(arguments: [
        ("block ctrl+t", "+ctrl t c -ctrl t", "+ctrl +c -c -ctrl +t -t"),
        ("block ctrl+t", "+t +ctrl *t -ctrl *t -t", "+t ~t +ctrl -ctrl"),
        ("block ctrl+t", "+ctrl +shift +t -shift", "+ctrl +shift +t ~t -shift"),
        ("block ctrl+t", "2:+rightctrl t", "+rightctrl"),
        ("block f13", "f13 +shift +f13 -shift", "+shift +f13 ~f13 -shift"),
        ("block any+f13", "f13 +shift f13", "+shift"),
        ("block a+b", "+a b -a +b a", "+a -a +b"),
        ("block meta", "meta +meta l l -meta", "+meta +l -l ~meta +meta +l -l ~meta"),
        ("block meta", "+shift +meta -shift", "+shift +meta ~meta -shift"),
        ("block any+meta\nallow meta+l", "+meta a l", "+meta +l -l ~meta"),
        ("block alt+sysrq", "+shift +rightalt sysrq", "+shift +rightalt"),
        (
            "block shortcuts", "+shift h -shift kp1 capslock left pagedown volumeup esc",
            "+shift +h -h -shift +kp1 -kp1 +capslock -capslock +left -left +pagedown -pagedown +volumeup -volumeup +esc -esc"
        ),
        ("block shortcuts", "f5 compose power sysrq unknown back meta +alt f4 tab -alt +ctrl +alt f2", ""),
        ("block shortcuts", "+shift a enter b", "+shift +a -a ~shift +enter -enter +shift +b -b"),
        ("block shortcuts", "2:+shift kpenter esc", "+shift ~shift +kpenter -kpenter +esc -esc"),
        ("block shortcuts", "+enter +shift", "+enter ~enter +shift"),
        ("block shortcuts\nallow shift+enter", "+shift enter", "+shift +enter -enter"),
        ("block shortcuts esc", "+shift esc", "+shift"),
        ("block shortcuts\nallow leftctrl+f5", "+ctrl +f5 -ctrl *f5", "+ctrl +f5 ~f5 -ctrl"),
        ("block shortcuts\nallow a+f5", "+a +f5 -a *f5", "+a +f5 ~f5 -a"),
        ("block ctrl+alt+delete", "kpdot +ctrl +alt delete kpdot", "+kpdot -kpdot +ctrl +alt"),
        ("block shortcuts shift+esc", "+shift esc", "+shift"),
        ("block shortcuts\nallow ctrl+a", "+ctrl t +a *a +shift -a", "+ctrl +a *a ~a ~ctrl +shift"),
        ("block shortcuts\nallow ctrl+a", "+t +ctrl +a -ctrl *a", "+t ~t +ctrl +a -ctrl *a"),
        ("block shortcuts\nskip *2", "2:f5 f5", "+f5 -f5"), ("block shortcuts", "pause | a", "+a -a"),
        ("block shortcuts", "+a | grab | -a b | ungrab | c", "+a ~a +c -c"),
        ("block ctrl+t", "+ctrl ! t", "+ctrl lost ~ctrl +t -t"),
    ]) func theDesktopGets(rules: String, script: String, expected: String) throws {
        let rig = try Rig()
        let desktop = try desktop(of: rig, under: rules)
        try rig.play(script)
        #expect(desktop.events.keys == expected)
    }

    @Test(arguments: [
        ("de", "", "+rightalt q", "+rightalt +q -q ~rightalt"), ("de", "", "rightalt", ""),
        ("de", "", "+rightalt left home tab space", "+left -left +home -home +tab -tab +space -space"),
        ("de", "", "+rightalt +q left", "+rightalt +q ~rightalt +left -left"),
        ("de", "", "+rightalt semicolon", "+rightalt +semicolon -semicolon ~rightalt"),
        ("de", "", "+shift +rightalt enter f4", "+shift ~shift +enter -enter"), ("us", "", "+rightalt q", ""),
        ("us,de", "", "+rightalt q", ""),
        ("us", "ctrl:nocaps", "+capslock t", ""), ("us", "ctrl:swapcaps", "+ctrl t", ""),
        ("us", "lv3:lalt_switch", "+alt f", ""),
    ]) func aKeyIsAModifierIfItIsOneAnywhere(layout: String, options: String, script: String, expected: String) throws {
        let rig = try Rig(layout: layout, options: options)
        let desktop = try desktop(of: rig, under: "block shortcuts")
        try rig.type(script)
        #expect(desktop.events.keys == expected)
    }

    @Test func aModifierThatWasFoundHeldCounts() throws {
        let rig = try Rig()
        let (desktop, client) = (try desktop(of: rig, under: "block ctrl+alt+f2"), try rig.chords("ctrl+alt+f2"))
        rig.decoders[1]?.adopt(held: KeySet([.leftControl]))
        try rig.type("+alt f2")
        #expect(desktop.events.keys == "+alt" && client.fired.count == 1)
    }

    @Test(arguments: [
        ("blok ctrl+t", "is no rule"), ("block", "needs chords"), ("block ctrl + t", "no spaces"),
        ("block f1:up", "gesture"),
        ("block btn_side", "only keys"), ("allow shortcuts", "only be blocked"), ("block ctrl+tt", "Unknown key"),
        ("skip", "needs a pattern"),
    ]) func aBadLineIsNamed(line: String, cause: String) throws {
        let faults = try Self.rules("block f1\n" + line).faults.map(\.description)
        #expect(faults.count == 1 && faults[0].hasPrefix("filter:2: ") && faults[0].contains(cause), "\(faults)")
    }

    @Test func aFileReadsAsItWasMeant() throws {
        #expect(
            try Self.rules("\u{FEFF}Block:\tShortcuts, Ctrl+T  # tabs\r\nSKIP = “keyd*”\r\n")
                == Self.rules("block shortcuts ctrl+t\nskip keyd*"))
    }

    /// The oracle knows what each key is on a desktop with that keymap, and on the console.
    @Test(
        arguments: [
            ("us", "", [:]), ("de", "", ["rightalt": ""]), ("us", "ctrl:swapcaps", ["capslock": "ctrl", "ctrl": ""]),
            ("us", "altwin:swap_alt_win", ["alt": "meta", "rightalt": "meta", "meta": "alt"]),
        ] as [(String, String, [String: String])])
    func noBlockedChordIsEverWholeOnTheDesktop(layout: String, options: String, changes: [String: String]) throws {
        var keymapLayout = Layout(layout)
        keymapLayout.options = options
        let keymap = try Keymap(keymapLayout)
        let physical = [
            "ctrl": "ctrl", "rightctrl": "ctrl", "alt": "alt", "rightalt": changes["rightalt"] == "" ? "" : "alt",
            "meta": "meta", "shift": "shift",
        ]
        let keys = ["t", "a", "f4", "esc", "capslock"] + physical.keys.sorted()
        let chords = [
            "ctrl+t", "alt+f4", "ctrl+alt+f4", "shift+esc", "f4", "any+t", "meta+a", "ctrl+shift+a", "a+t", "ctrl+a",
        ]
        var (passed, withheld) = (0, 0)
        for seed in UInt64(0)..<60 {
            var random = SeededGenerator(state: seed)
            let (blocked, allowed) = (
                Array(chords.shuffled(using: &random).prefix(3)), random.pick([[], ["ctrl+a"], ["ctrl+t", "alt+esc"]])
            )
            let blocksShortcuts = seed.isMultiple(of: 2)
            let text =
                "block \(blocked.joined(separator: " ")) \(blocksShortcuts ? "shortcuts" : random.pick(["", "meta"]))\n"
                + allowed.map { "allow \($0)\n" }.joined()
            func isWhole(_ chord: String, key: String, modifiers: Set<String>, down: [String]) -> Bool {
                let names = chord.split(separator: "+").map(String.init)
                let own = names.filter { $0 != "any" && physical[$0] == nil }
                return own.contains(key) && own.allSatisfy(down.contains)
                    && (names[0] == "any" || modifiers == Set(names).subtracting(own))
            }
            let rig = try Rig(keymap: keymap)
            let (desktop, client) = (try desktop(of: rig, under: text), try rig.subscribe())
            for _ in 0..<150 {
                try rig.type(
                    random.pick(["", "2:"]) + random.pick(["+", "+", "-", "-", "-", "*"]) + random.pick(keys))
            }
            for device in 1...2 { rig.unplug(device) }
            desktop.events.expectBalanced("seed \(seed)")
            var down: [String] = []
            for event in desktop.events where event.kind == .down || event.kind == .up {
                let name = String([event].transcript.dropFirst())
                if event.kind == .down {
                    down.append(name)
                } else if let index = down.firstIndex(of: name) {
                    down.remove(at: index)
                }
                for roles in [physical, physical.merging(changes) { $1 }] {
                    let modifiers = Set(down.compactMap { roles[$0] }).subtracting([""])
                    for key in down where ["t", "a", "f4", "esc"].contains(key) {
                        let isShortcut = blocksShortcuts && (key == "f4" || !modifiers.isSubset(of: ["shift"]))
                        let isBlocked =
                            isShortcut || blocked.contains { isWhole($0, key: key, modifiers: modifiers, down: down) }
                        #expect(
                            !isBlocked || allowed.contains { isWhole($0, key: key, modifiers: modifiers, down: down) },
                            "seed \(seed): \(down) under \(text)")
                    }
                }
            }
            let pressed = Set(client.events.downs.map(\.key))
            #expect(desktop.events.downs.allSatisfy { pressed.contains($0.key) }, "seed \(seed): a press was invented")
            passed += desktop.events.downs.count
            withheld += client.events.downs.count - desktop.events.downs.count
        }
        #expect(passed > 500 && withheld > 500)
    }

    @Test(arguments: ["us", "de", "fr"]) func plainTypingArrivesUnchanged(layout: String) throws {
        var random = SeededGenerator(state: 3)
        let rig = try Rig(layout: layout)
        let (desktop, client) = (try desktop(of: rig, under: "block shortcuts ctrl+t meta"), try rig.subscribe())
        let keys = [
            "a", "q", "1", "equal", "space", "tab", "backspace", "shift", "rightshift", "capslock", "kp5", "left",
        ]
        for _ in 0..<600 { try rig.type(random.pick(["", "2:"]) + random.pick(["+", "-", "*"]) + random.pick(keys)) }
        #expect(client.events.count > 300 && desktop.events == client.events)
    }
}

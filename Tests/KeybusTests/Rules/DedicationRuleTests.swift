import Glibc
import KeybusCore
import KeybusSettings
import Testing

@Suite struct DedicationRuleTests {
    @Test func aReleasedRuleKeepsItsMeaning() throws {
        let rule = try #require(
            InstalledRule.rules(in: text(of: Project.sample("scanner-0.3.0.rules")), file: "").first)
        let options = try LineOptions(property: #require(rule.settings[.lines]))
        #expect(
            options.gap == 100 * .millisecond && options.end == ["tab"]
                && options.map == [.init(key: "f8", text: "\u{1D}")])
        #expect(
            options.prefix == "%$ \"" && options.aim == true && options.accept == ["gtin", "A*"]
                && options.ignoreRepeat == 3 * .second)
    }

    @Test func aRuleKeepsItsStallItsPrefixAndItsDeadKeys() throws {
        let rule = try #require(
            InstalledRule.rules(in: text(of: Project.sample("scanner-0.4.0.rules")), file: "").first)
        let options = try LineOptions(property: #require(rule.settings[.lines]))
        #expect(options.stall == 1500 * .millisecond)
        #expect(options.deadKeySpace == true)
        #expect(options.prefix == "\u{1D}\\n")
        #expect(options.accept == ["A?", "gtin"])
    }

    private func node(_ number: Int, _ name: String, phys: String? = nil, serial: String? = nil) -> DeviceIdentity {
        var node = DeviceIdentity(name: name, path: "/dev/input/event\(number)")
        (node.vendor, node.product, node.phys, node.uniq) = (0x05E0, 0x1200, phys, serial)
        return node
    }

    /// The nodes that the text of the first one's rule matches, as udev reads it.
    private func matched(_ nodes: DeviceIdentity...) -> (numbers: [Int], caveat: String) {
        let rule = DedicationRule(for: nodes[0], among: nodes)
        let lines = rule.text(with: .init()).split(separator: "\n").filter { !$0.hasPrefix("#") }
        let numbers = nodes.indices.filter { index in
            let values = ["name": nodes[index].name, "phys": nodes[index].phys, "uniq": nodes[index].uniq]
            return lines.contains { line in
                line.matches(of: /ATTRS\{(name|phys|uniq)\}=="([^"]*)"/).allSatisfy {
                    fnmatch(String($0.2), values[String($0.1)]?.flatMap(\.self) ?? "", 0) == 0
                }
            }
        }
        #expect(numbers.map { nodes[$0] } == rule.nodes)
        return (numbers, rule.caveat ?? "")
    }

    @Test func itTakesEveryNodeAndNoOtherProductWithTheSameIDs() {
        let result = matched(
            node(0, "Scan Keyboard", phys: "usb-1/input0"), node(1, "Scan", phys: "usb-1/input1"),
            node(2, "Scan Consumer Control", phys: "usb-1/input1"), node(3, "Scan Pro", phys: "usb-2/input0"))
        #expect(result == ([0, 1, 2], ""))
    }

    @Test func twinsAreToldApartBySerialThenByPortOrNotAtAll() {
        #expect(
            matched(node(0, "S", phys: "usb-1/input0", serial: "A"), node(1, "S", phys: "usb-2/input0", serial: "B"))
                == ([0], ""))
        for serial in [nil, "0000"] {
            let result = matched(
                node(0, "S", phys: "usb-1/input0", serial: serial), node(1, "S", phys: "usb-1.2/input0", serial: serial)
            )
            #expect(result.numbers == [0] && result.caveat.contains("stays in its port"))
        }
        let result = matched(node(0, "S"), node(1, "S"))
        #expect(result.numbers == [0, 1] && result.caveat.contains("takes both"))
    }

    @Test func aSerialNumberOfBlanksIsNone() {
        let scanner = node(0, "S", serial: "   ")
        #expect(!DedicationRule(for: scanner, among: [scanner]).text(with: .init()).contains("uniq"))
    }

    @Test func aRuleForTheModelTakesASpare() {
        let nodes = [
            node(0, "S", phys: "usb-1/input0", serial: "A"), node(1, "S", phys: "usb-2/input0", serial: "B"),
            node(2, "T"),
        ]
        let rule = DedicationRule(for: nodes[0], among: nodes, takesModel: true)
        #expect(rule.nodes == Array(nodes[..<2]) && !rule.text(with: .init()).contains(/uniq|phys/))
    }

    /// Device 1 is a keyboard and 2 its media keys, 3 a scanner, and 4 a pedal.
    @Test(
        arguments: [
            ("+alt tab -alt enter", nil), ("h @1.1 e @1.2 l @1.3 p enter", nil), ("2:volumeup", nil),
            ("4:btn_left", nil),
            ("+alt tab -alt 3:4 3:0 3:0 3:6 3:enter", 3), ("enter 4:f13 3:4 3:0 3:0 3:6", 4),
        ] as [(String, UInt32?)])
    func onlyAScanOrAPressOfNoKeyboardChoosesADevice(script: String, expected: UInt32?) throws {
        var choice = DeviceChoice(takesAnyPress: false)
        for (id, name) in zip(UInt32(1)..., ["Desk Keyboard", "Desk Consumer Control", "Scanner", "Pedal"]) {
            let device = DeviceInfo(id: id, identity: DeviceIdentity(name: name), isFullKeyboard: id == 1 || id == 3)
            choice.receive(Event(.attached, time: 0, device: id), device: device)
        }
        for (device, events) in try Keystrokes(script).frames {
            choice.receive(
                Event(events[0].keyKind, time: events[0].time, device: UInt32(device), key: events[0].key), device: nil)
        }
        #expect(choice.device?.id == expected)
    }

    @Test(arguments: [#"a", RUN+="x"#, "a\nRUN+=\"x\"", #"a\"#, "*", "a|b", "[a]?", "$kernel%k", "\u{1B}é\u{2028}"])
    func aNameStaysInItsQuotes(name: String) {
        #expect(matched(node(0, name), node(1, "b")).numbers == [0])
        let lines = DedicationRule(for: node(0, name), among: []).text(with: .init()).split(separator: "\n")
        #expect(lines.map { $0.hasPrefix("#") } == [true, true, true, true, false])
        #expect(lines.allSatisfy { !$0.hasSuffix("\\") && $0.visible == $0 })
        #expect(lines.last?.count { $0 == "\"" } == 14 && lines.last?.contains(/[\\|]/) == false)
    }
}

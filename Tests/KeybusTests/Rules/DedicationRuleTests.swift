import Glibc
import KeybusCore
import KeybusSetup
import Testing

@Suite struct DedicationRuleTests {
    private func node(_ number: Int, _ name: String, phys: String? = nil, serial: String? = nil) -> DeviceIdentity {
        var node = DeviceIdentity(name: name, path: "/dev/input/event\(number)")
        (node.vendor, node.product, node.phys, node.uniq) = (0x05E0, 0x1200, phys, serial)
        return node
    }

    /// The nodes that the text of the first one's rule matches, as udev reads it.
    private func matched(_ nodes: DeviceIdentity...) -> (numbers: [Int], caveat: String) {
        let rule = DedicationRule(for: nodes[0], among: nodes)
        let lines = rule.text(group: nil, layout: nil).split(separator: "\n").filter { !$0.hasPrefix("#") }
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

    @Test(arguments: [#"a", RUN+="x"#, "a\nRUN+=\"x\"", #"a\"#, "*", "a|b", "[a]?", "$kernel%k", "\u{1B}é\u{2028}"])
    func aNameStaysInItsQuotes(name: String) {
        #expect(matched(node(0, name), node(1, "b")).numbers == [0])
        let lines = DedicationRule(for: node(0, name), among: []).text(group: nil, layout: nil).split(separator: "\n")
        #expect(lines.map { $0.hasPrefix("#") } == [true, true, true, false])
        #expect(lines.allSatisfy { !$0.hasSuffix("\\") && $0.visible == $0 })
        #expect(lines.last?.count { $0 == "\"" } == 14 && lines.last?.contains(/[\\|]/) == false)
    }
}

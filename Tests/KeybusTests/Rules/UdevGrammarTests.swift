import KeybusCore
import KeybusSettings
import Testing

/// Rules as people write them. `PackagingKernelTests` holds udev itself to the same verdicts.
@Suite struct UdevGrammarTests {
    private static let device = #"ATTRS{id/vendor}=="05e0""#
    private static let dedicate = #"ENV{KEYBUS_DEDICATED}="1""#

    /// Each would dedicate a device 05e0:0001 that is called `say "hi"`, but for the cause.
    static let defective: [(text: String, cause: String)] = [
        ("\(device), \(dedicate) # the scanner\n", "a comment follows"),
        ("\(device), ENV{KEYBUS_DEDICATED}=1\n", "not in plain double quotes"),
        ("\(device), ENV{KEYBUS_DEDICATED}='1'\n", "not in plain double quotes"),
        ("\(device), ENV{KEYBUS_DEDICATED}=“1”\n", "not in plain double quotes"),
        ("\(device), ENV{KEYBUS_DEDICATED}=\"1\n", "no closing quote"),
        ("\(device), ENV{KEYBUS_DEDICATED=\"1\"\n", "has no }"),
        ("\(device), ENV{KEYBUS_DEDICATED}==\"1\"\n", "sets nothing"),
        ("\(device), KEYBUS_DEDICATED=\"1\"\n", "Write ENV{KEYBUS_DEDICATED}"),
        ("\(device), env{KEYBUS_DEDICATED}=\"1\"\n", "Write ENV."),
        ("\(device), ENV{keybus_dedicated}=\"1\"\n", "Did you mean KEYBUS_DEDICATED?"),
        ("\(device),\u{A0}\(dedicate)\n", "U+00A0"),
        ("\u{FEFF}\(device), \(dedicate)\n", "byte order mark"),
        ("\(device), \(dedicate), \\\n", "ends behind its backslash"),
        ("\(device), \(dedicate);\n", "';' stands where a key should"),
        (#"SUBSYSTEM="input", \#(device), \#(dedicate)"#, "SUBSYSTEM can't be set"),
        (#"SUBSYSTEM=="usb", \#(device), \#(dedicate)"#, "its SUBSYSTEM is input"),
        (#"\#(device), MODE=="0660", \#(dedicate)"#, "MODE can't be compared"),
        (#"ATTR{id/vendor}=="05e0", \#(dedicate)"#, "Write ATTRS{id/vendor}"),
        (#"ATTRS{id/vendor}=="05E0", \#(dedicate)"#, "lower case"),
        (#"ATTRS{id/vendor}=="0x05e0", \#(dedicate)"#, "lower case"),
        (#"ATTRS{idVendor}=="05e0", ATTRS{name}=="say*", \#(dedicate)"#, "one parent must meet both"),
        (#"SUBSYSTEMS=="usb", \#(device), \#(dedicate)"#, "one parent must meet both"),
    ]

    /// Each dedicates that device.
    static let good: [String] = [
        "\(device), \(dedicate)", "\(device), \(dedicate)\r\n", "  \(device) \(dedicate),\n",
        "\u{FEFF}# A comment\n\(device), \(dedicate)\n", "\(device), \\\r\n# why\r\n  \(dedicate)\r\n",
        #"ATTRS{name}=="say \"hi\"", \#(dedicate)"#, #"ATTRS{name}==e"say \"hi\"", \#(dedicate)"#,
        #"ATTRS{id/vendor} == "0c2e|05e0", ENV{KEYBUS_DEDICATED} = "Yes""#,
        #"SUBSYSTEMS=="input", \#(device), ATTRS{name}!="a # b", ENV{KEYBUS_DEDICATED}:="TRUE""#,
    ]

    private func faults(in text: String) -> [String] {
        InstalledRule.rules(in: text, file: "f").flatMap {
            $0.faults(groupExists: { _ in true }, checkLayout: { _ in })
        }
        .map(\.description)
    }

    @Test(arguments: defective) func aRuleThatUdevNeverAppliesIsNamed(text: String, cause: String) {
        let faults = faults(in: text)
        #expect(faults.count == 1 && faults.allSatisfy { $0.hasPrefix("f:1: ") && $0.contains(cause) }, "\(faults)")
    }

    @Test(arguments: good) func aRuleThatUdevAppliesPasses(text: String) {
        #expect(faults(in: text) == [] && InstalledRule.rules(in: text, file: "f").map(\.isDedicating) == [true])
    }

    @Test(arguments: [
        (#"=="add""#, "change"), (#"!="change""#, "change"), (#"=="change""#, "add"), (#"=="add|change""#, nil),
        (#"!="remove""#, nil), (#"=="*""#, nil),
    ]) func aRuleThatLapsesAtAnEventIsNamed(condition: String, event: String?) {
        let faults = faults(in: "ACTION\(condition), \(Self.device), \(Self.dedicate)")
        #expect(faults.map { $0.contains("after a '\(event ?? "")' event") } == (event == nil ? [] : [true]))
    }

    @Test func conditionsThatHaveLostTheirBackslashAreNamed() {
        let text = "KERNEL==\"sda\" # not ours\n\n\(Self.device),\n\(Self.dedicate)\n"
        #expect(faults(in: text).map { $0.hasPrefix("f:3: ") && $0.contains("backslash") } == [true])
    }

    @Test(arguments: ["00-keybus-defaults", "99-zz-keybus"]) func theShippedRulesPass(name: String) {
        #expect(faults(in: text(of: "\(Project.root)/udev/\(name).rules")) == [])
    }

    @Test func statusGivesTheCauseForADeviceThatIsLeftShared() throws {
        let scanner = DeviceInfo(id: 1, identity: try #require(DeviceIdentity(vendorAndProduct: "05e0:0001")))
        let findings = InstalledRule.rules(in: Self.defective[0].text, file: "f").findings(
            devices: [scanner], skipped: [])
        #expect(findings.map { $0.kind == .deviceNotDedicated && $0.description.contains("f:1: udev drops") } == [true])
    }
}

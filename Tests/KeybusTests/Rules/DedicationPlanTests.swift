import KeybusCore
import KeybusSettings
import Testing

/// `keybus dedicate`, run again and again on one machine.
@Suite struct DedicationPlanTests {
    private struct Machine {
        var files: [String: String] = [:]
        var devices: [DeviceIdentity] = [scanner("A")]
        private(set) var kept: String = ""
        private(set) var warnings: [String] = []

        var rules: [InstalledRule] {
            files.sorted { $0.key < $1.key }.flatMap { InstalledRule.rules(in: $0.value, file: $0.key) }
        }

        /// - Parameter scope: Empty, `model` or `ids`.
        mutating func dedicate(
            _ scope: String = "", device: Int = 0, group: String? = nil, lines: String = "", optional: Bool = false,
            reset: Bool = false
        ) throws {
            var given = DedicationRule.Settings()
            (given.group, given.lines, given.isOptional) = (group, try LineOptions(property: lines), optional)
            let wanted =
                scope == "ids"
                ? DedicationRule(model: try #require(DeviceIdentity(vendorAndProduct: "05e0:1200")), among: devices)
                : DedicationRule(for: devices[device], among: devices, takesModel: scope == "model")
            let plan = try DedicationPlan(for: wanted, among: devices, installed: rules, resets: reset)
            let settings = plan.settings(given: given)
            files[plan.rule.path] = plan.rule.text(with: settings)
            for path in plan.replaced { files[path] = nil }
            kept = plan.keptFlags(given: given).joined(separator: " ")
            warnings = plan.conflicts(with: settings) + [plan.rule.caveat].compactMap { $0 }
        }
    }

    private static func scanner(_ serial: String?, port: Int = 1) -> DeviceIdentity {
        var node = DeviceIdentity(name: "Scan \"1\"", path: "/dev/input/event\(port)")
        (node.vendor, node.product, node.uniq, node.phys) = (0x05E0, 0x1200, serial, "usb-\(port)/input0")
        return node
    }

    @Test(arguments: ["", "model", "ids"], ["", "model", "ids"])
    func onlyTheGivenSettingsChangeAndTheRuleNeverNarrows(first: String, second: String) throws {
        var (machine, fresh) = (Machine(), Machine())
        try machine.dedicate(first, group: "till", lines: "accept=gtin accept=A* end=tab")
        #expect(machine.kept == "")
        try machine.dedicate(second, lines: "accept=B*", optional: true)
        #expect(machine.kept == "--group till --end tab" && machine.warnings == [])
        let widest = try #require(["ids", "model", ""].first { $0 == first || $0 == second })
        try fresh.dedicate(widest, group: "till", lines: "end=tab accept=B*", optional: true)
        #expect(machine.files == fresh.files)

        try machine.dedicate(second, lines: "aim", reset: true)
        #expect(machine.kept == "" && machine.rules.map(\.settings) == [[.dedicated: "1", .lines: "aim"]])
    }

    @Test func aReleasedRuleKeepsAllOfItsSettings() throws {
        let (path, sample) = (
            "/etc/udev/rules.d/90-keybus-05e0-1200-12011685.rules", Project.sample("scanner-0.3.0.rules")
        )
        var machine = Machine()
        machine.files = [path: text(of: sample)]
        try machine.dedicate(group: "till")
        let (old, new) = try (
            #require(InstalledRule.rules(in: text(of: sample), file: path).first), #require(machine.rules.first)
        )
        #expect(Array(machine.files.keys) == [path] && new.model == old.model && new.group == "till")
        #expect(new.settings[.layout] == "de" && new.settings[.optional] == "1")
        let lines = try [old, new].map { try LineOptions(property: $0.settings[.lines] ?? "") }
        #expect(lines[0] == lines[1] && lines[1].prefix != nil)
    }

    @Test func aTwinKeepsItsOwnRuleAlsoWhileItIsUnplugged() throws {
        var machine = Machine()
        machine.devices = [Self.scanner(nil, port: 1), Self.scanner(nil, port: 2)]
        try machine.dedicate(device: 0, group: "left")
        try machine.dedicate(device: 1, group: "right")
        machine.devices.removeLast()
        try machine.dedicate(optional: true)
        #expect(machine.kept == "--group left" && machine.rules.compactMap(\.group).sorted() == ["left", "right"])
        #expect(machine.rules.allSatisfy { $0.model.port != nil })
        try machine.dedicate("ids")
        #expect(machine.kept == "" && machine.files.count == 3 && machine.warnings.count == 3, "\(machine.warnings)")
    }

    @Test func aRuleOfTwoDevicesSaysSo() throws {
        var machine = Machine()
        try machine.dedicate("model", group: "till")
        machine.devices.append(Self.scanner("B", port: 2))
        try machine.dedicate(group: "depot")
        #expect(machine.warnings.map { $0.contains("/dev/input/event2, which gets the same settings") } == [true])
    }

    @Test(arguments: [("50-own", 0), ("99-own", 1)]) func aRuleByHandIsKeptAndItsOverridesAreTold(
        name: String, told: Int
    )
        throws
    {
        let (path, rule) = (
            "/etc/udev/rules.d/\(name).rules",
            #"ATTRS{idVendor}=="05e0", ENV{KEYBUS_DEDICATED}="yes", ENV{KEYBUS_LINES}="end=tab""#
        )
        var machine = Machine()
        machine.files = [path: rule]
        try machine.dedicate(lines: "aim")
        #expect(machine.kept == "--end tab" && machine.files[path] == rule && machine.warnings.count == told)
        try machine.dedicate(reset: true)
        #expect(machine.warnings.map { $0.hasPrefix(path + ":1 sets KEYBUS_LINES") } == [true])
    }

    @Test func aDamagedSettingIsNeverDroppedInSilence() throws {
        var machine = Machine()
        try machine.dedicate(lines: "aim")
        machine.files = machine.files.mapValues { $0.replacing("aim", with: "aym") }
        #expect(throws: KeybusError.self) { try machine.dedicate(optional: true) }
        try machine.dedicate(reset: true)
        #expect(machine.rules.map(\.settings) == [[.dedicated: "1"]])
    }

    /// The rule is for the first device. A name says what a device is.
    @Test(
        arguments: [
            (["keyboard"], true, "only keyboard"), (["keyboard", "dedicated keyboard"], true, "only keyboard"),
            (["keyboard", "keyboard of a mouse"], false, "has made no scan"), (["keyboard", "keyboard 2"], true, nil),
            (["virtual keyboard", "keyboard"], true, "virtual device"), (["virtual pedal"], false, "virtual device"),
            (["pedal", "keyboard"], false, nil), (["dedicated keyboard"], false, nil),
        ] as [([String], Bool, String?)])
    func whatMayBeAPersonsKeyboardIsNotTakenUnasked(names: [String], hasScanned: Bool, cause: String?) {
        let devices = names.map {
            DeviceInfo(
                id: 1, identity: DeviceIdentity(name: $0, path: $0),
                setup: .init(isDedicated: $0.contains("dedicated")),
                isFullKeyboard: $0.contains("keyboard"))
        }
        let rule = DedicationRule(for: devices[0].identity, among: devices.map(\.identity))
        let risk = rule.risk(among: devices, hasScanned: hasScanned) { $0.name.contains("virtual") }
        #expect(cause.map { risk?.contains($0) == true } ?? (risk == nil), "\(risk ?? "no question")")
    }

    @Test(
        arguments: [
            ([0x05, 0x8C, 0x09, 0x02, 0xA1, 0x01, 0xC0], true), ([0x06, 0x8C, 0x00], true),
            ([0x0B, 2, 0, 0x8C, 0], true),
            ([0x06, 0x8C, 0xFF], false), ([0x26, 0x05, 0x8C], false), ([0x05, 0x07, 0x09, 0x8C], false),
            ([0xFE, 2, 0xF0, 0x05, 0x8C], false), ([0xFE, 1, 0xF0, 0, 0x05, 0x8C], true), ([0x06, 0x8C], false),
            ([0xFE], false),
        ] as [([UInt8], Bool)])
    func aScannerInPOSModeIsKnownByItsUsagePage(descriptor: [UInt8], isScanner: Bool) {
        #expect(HIDDescriptor(descriptor).usagePages.contains(HIDDescriptor.scannerPage) == isScanner)
    }
}

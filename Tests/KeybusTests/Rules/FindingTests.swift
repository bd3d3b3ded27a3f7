import KeybusAPI
import KeybusCore
import KeybusEngine
import KeybusSettings
import Testing

@Suite struct FindingTests {
    private static func unit(_ client: Client, _ name: String) -> Client {
        var client = client
        (client.unit, client.origin, client.userName) = (name, .systemUnit, client.command)
        return client
    }

    private func scanner(serial: String, name: String = "Scan $1") -> DeviceIdentity {
        var identity = DeviceIdentity(name: name, path: "/dev/input/event" + serial)
        (identity.vendor, identity.product, identity.uniq) = (0x05E0, 0x1200, serial)
        return identity
    }

    @Test(
        arguments: [
            (["1"], [], false, ""), ([], [], false, "device_missing"),
            ([], ["2"], false, "device_missing device_not_dedicated"),
            (["1"], ["2"], false, ""), ([], ["1"], false, "device_not_dedicated"), ([], ["2"], true, ""),
        ] as [([String], [String], Bool, String)])
    func aRuleSaysWhichDeviceMustBeThere(dedicated: [String], shared: [String], isOptional: Bool, codes: String) throws
    {
        var settings = DedicationRule.Settings()
        (settings.group, settings.isOptional, settings.lines) = (
            "till", isOptional, try LineOptions(property: "end=tab prefix=~02")
        )
        let rule = DedicationRule(for: scanner(serial: "1"), among: [])
        let devices = (dedicated + shared).map {
            DeviceInfo(id: 1, identity: scanner(serial: $0), setup: .init(isDedicated: dedicated.contains($0)))
        }
        let findings = InstalledRule.rules(in: rule.text(with: settings), file: rule.path).findings(
            devices: devices, skipped: [])
        #expect(findings.map(\.code).joined(separator: " ") == codes)
        guard findings.count == 2 else { return }
        #expect(
            findings[1].command?.contains(
                #"--model --device /dev/input/event2 --group till --end tab --prefix '\x02' && sudo rm /etc"#
            ) == true)
    }

    @Test func aScanThatReachesNobodyIsFoundByThoseWhoMaySeeIt() throws {
        let rig = try Rig()
        try rig.plug(3, isDedicated: true, group: .till)
        func commands(for client: Client = .cashier) throws -> [String?] {
            try rig.backend(client).status().allFindings.map(\.command)
        }
        let (reader, hotkeys) = (try rig.lines(as: Self.unit(.cashier, "till.service")), try rig.chords("f13"))
        try rig.type("3:1 3:enter")
        #expect(try commands() == [])
        reader.stream = nil
        try rig.type("3:2 3:enter")
        #expect(try commands() == ["sudo systemctl restart till.service"] && commands(for: .member) == [])
        let newReader = try rig.subscribe(as: .cashier)
        #expect(try commands() == [])
        withExtendedLifetime((hotkeys, newReader)) {}
    }

    @Test func aReaderThatHasStoppedReadingIsNamedForAMinute() throws {
        let rig = try Rig()
        try rig.plug(3, isDedicated: true, group: .till)
        let reader = try rig.lines(as: Self.unit(.typist, "till.service"))
        try rig.type("3:1 3:enter 3:2")
        reader.backlog = Limit.backlog.value
        // Only a scan counts on the shared keyboard.
        try rig.type("3:enter 3:3 3:3 3:enter 3:enter 3:4 3:enter 1 2 3 4 enter a @9 b @10 enter")
        let status = try rig.backend(.root).status()
        #expect(status.unreadLineCount == 4 && status.allFindings.map(\.kind) == [.readerStalled])
        #expect(
            try status.allFindings[0].command == "sudo systemctl restart till.service"
                && rig.backend(.member).status().unreadLineCount == nil)
        reader.backlog = 0
        try rig.type("@70 3:5 3:enter")
        #expect(try rig.backend(.root).status().allFindings == [] && reader.scans == ["1", "!lost_events", "5"])
    }

    @Test func theThreeFieldsOfTheJSONAreViewsOfOneList() throws {
        var status = try Rig().backend(.root).status()
        status.allFindings = [
            Finding(.badSetup, "a"), Finding(.noReader, "b", command: "c"), Finding(Finding.Kind("new"), "d"),
        ]
        #expect(status.json["warnings"] == ["a"].json && Status(json: status.json)?.allFindings == status.allFindings)
        #expect(
            status.allFindings.map(\.kind.class) == [.setup, .hint, .obstacle] && status.allFindings.problems == ["a"])
    }

    @Test func aRefusedUnitIsNamedForAMinuteOrUntilItIsAccepted() throws {
        let (rig, jukebox) = (try Rig(), Self.unit(.member, "juke box.service"))
        func findings() throws -> [Finding] { try rig.backend(.member).status().allFindings }
        #expect(throws: KeybusError.self) { try rig.chords("grave", as: .member) }
        #expect(try findings() == [])
        #expect(throws: KeybusError.self) { try rig.chords("grave", as: jukebox) }
        _ = try rig.ask(as: jukebox)
        #expect(try findings().first?.command?.wholeMatch(of: /echo member grave .* restart 'juke box.service'/) != nil)
        rig.wait(until: 62 * .second)
        #expect(try findings() == [])
        #expect(throws: KeybusError.self) { try rig.chords("grave", as: jukebox) }
        try rig.grant("member grave")
        _ = try rig.chords("grave", as: jukebox)
        #expect(try findings() == [])
    }

    @Test func aBindingThatRunMayNotHaveStaysAFinding() throws {
        let rig = try Rig()
        let run = try rig.open(
            WatchBindings(#""watches":[{"chords":{"chords":["f1","grave"]}}]"#), as: Self.unit(.member, "run.service"))
        try rig.type("@600 f1")
        #expect(try run.fired.count == 1 && rig.backend(.root).status().allFindings.map(\.kind) == [.clientRefused])
    }

    @Test func theFiguresCountOnlyDedicatedDevicesAndLastThroughAnUnplug() throws {
        let rig = try Rig()
        var journal: [String] = []
        rig.engine.keepJournal { journal.append($0) }
        try rig.plug(3, isDedicated: true, group: .till, lines: "accept=[0-9]")
        try rig.type("1 enter 3:1 3:enter 3:x 3:enter 3:! 3:enter")
        rig.unplug(3)
        try rig.plug(3, isDedicated: true, group: .till)
        try rig.type("3:2 3:enter")
        let figures = try rig.backend(.cashier).status().figures
        #expect(
            figures.map { "\($0.lineCount) \($0.overflowCount)" } == ["2 1"]
                && figures[0].dropCounts == ["not_accepted": 1, "lost_events": 1])
        #expect(try rig.backend(.member).status().figures.isEmpty && journal.count == 5)
        for _ in 0..<100 { try rig.type("3:! 3:enter") }
        try rig.type("@30 3:!")
        #expect(journal.count == 21 && journal[20].contains("85 earlier"))
    }
}

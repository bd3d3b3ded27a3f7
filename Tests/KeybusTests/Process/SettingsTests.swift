import Foundation
import KeybusCore
import Testing

/// The files of settings, and what `status` says of a box.
@Suite struct SettingsTests {
    let scratch = Scratch()

    private func image(_ files: [String: String]) throws -> String {
        for (name, content) in files.merging(
            ["passwd": "till:x:900:900::/:\n", "group": "cards:x:901:\n"], uniquingKeysWith: +)
        {
            try FileManager.default.createDirectory(
                atPath: (scratch["etc/" + name] as NSString).deletingLastPathComponent,
                withIntermediateDirectories: true)
            _ = try scratch.write(content.utf8, to: "etc/" + name)
        }
        return scratch.path
    }

    @Test func aCheckNamesEveryBadLineOfAnImage() throws {
        let root = try image([
            "keybus/grants": "till a\nnobody-here a\n", "keybus/grants.d/app.conf": "@cards grab\ntill nokey\n",
            "keybus/grants.d/app.conf.dpkg-old": "nonsense", "keybus/filter": "block f1:up\nblock f2\nblok f3\n",
            "keybus/till.bindings": "f1 true\nf99 true\n",
            "udev/rules.d/90-a.rules":
                "ENV{KEYBUS_DEDICATED}=\"1\", ENV{KEYBUS_GROUP}=\"cards\"\nENV{KEYBUS_LINES}=\"gap=x\"\n",
        ])
        let check = try keybus("check", "--root", root)
        let places = check.errors.matches(of: /etc\/(\S+:\d+):/).map { String($0.1) }
        #expect(
            places == [
                "keybus/grants:2", "keybus/grants.d/app.conf:2", "keybus/filter:1", "keybus/filter:3",
                "keybus/till.bindings:2",
                "udev/rules.d/90-a.rules:2",
            ])
        #expect(try check.wait() == 2)
    }

    @Test func aCheckNamesRuleFilesThatUdevCannotUse() throws {
        let rule = #"ATTRS{name}=="Scanner", ENV{KEYBUS_DEDICATED}="1""#
        let root = try image(["udev/rules.d/90-a.rules.txt": rule, "udev/rules.d/90-b.rules.disabled": rule])
        _ = try scratch.write(try #require(rule.data(using: .utf16)), to: "etc/udev/rules.d/90-c.rules")
        let check = try keybus("check", "--root", root)
        #expect(
            try check.wait() == 2 && check.errors.wholeMatch(of: /.*90-c.*UTF-16.*\n.*90-a.*end in .rules.*\n/) != nil)
    }

    @Test func aFilterThatTheServiceMayNotApplyFailsTheCheck() throws {
        let unit = "systemd/system/keybus.service"
        let root = try image([
            "keybus/filter": "block shortcuts", unit: text(of: Project.root + "/systemd/keybus.service"),
        ])
        let check = try keybus("check", "--root", root)
        #expect(try check.wait() == 2 && check.errors.contains("keybus-filter"))
        _ = try image([unit + ".d/filter.conf": text(of: Project.root + "/systemd/filter.conf")])
        #expect(try keybus("check", "--root", root).wait() == 0)
    }

    @Test func theManualPageHasEveryProperty() throws {
        let page = try keybus("generate", "man").output
        for name in ["DEDICATED", "GROUP", "LAYOUT", "LINES", "OPTIONAL", "IGNORE"] {
            #expect(page.contains("KEYBUS_\(name)="))
        }
    }

    @Test func aFailedWriteOfTheFiguresKeepsTheOldFile() throws {
        let service = try Served(playing: "-f1 @9999 f1")
        let script = """
            cd \(scratch.path); export KEYBUS_SOCKET=\(service.socket) PATH=$(dirname $KEYBUS):$PATH
            update() { eval "$(sed -n s/^ExecStart=//p \(Project.root)/examples/fleet/keybus-metrics.service)"; }
            update; (ulimit -f 0; update 2>/dev/null) || echo failed; grep ^keybus_up keybus.prom
            """
        #expect(try shell(script) == "failed\nkeybus_up 1")
    }

    @Test func theSamplesOfEachFileStillOpen() throws {
        let root = try image([
            "keybus/filter": text(of: Project.sample("filter-0.3.0")),
            "udev/rules.d/90-keybus.rules": text(of: Project.sample("scanner-0.3.0.rules")),
        ])
        #expect(try keybus("check", "--root", root).wait() == 0)
        let typing = try scratch.recording(of: "+ctrl t a -ctrl f13 b")
        #expect(
            try keybus("replay", "--json", "--filter", Project.sample("filter-0.3.0"), typing).events.keys
                == "+ctrl +a -a ~ctrl +b -b")
    }

    @Test func aReloadAppliesTheGoodFilesAndThenFails() throws {
        let root =
            try image(["keybus/grants": "", "keybus/grants.d/good.conf": "", "keybus/filter": "block f1\n"])
            + "/etc/keybus/"
        let service = try Served([
            "--replay", scratch.recording(of: "-f1 @9999 f1"), "--grants", root + "grants", "--filter", root + "filter",
        ])
        let subscriber = try service.subscribe()
        #expect(try service.client("reload").wait() == 0)
        try shell(
            "cd \(root); echo $(id -un) grave >grants.d/good.conf; echo $(id -un) nokey >grants; echo blok >filter")
        let reload = try service.client("reload")
        #expect(try reload.wait() == 2 && reload.errors.contains("grants:1: ") && reload.errors.contains("filter:1: "))
        let status = try withExtendedLifetime(subscriber) { try service.call("GetStatus").text }
        #expect(status.contains(#""grants":["grave"]"#) && status.contains(#""code":"filter""#))
    }

    @Test func theMetricsAndTheExampleRulesPassPromtool() throws {
        let name = #"a"} 1 \ {b"#
        let strokes = try Keystrokes("-f1 @1.2 4 2 4 2 enter 1 f8 2 enter @9999 f1").evemu.replacing(
            "Test keyboard", with: name)
        let service = try Served(["--replay", scratch.write(strokes.utf8), "--dedicated", "*"])
        let lines = try service.client("lines")
        try waitUntil("the drop") { lines.errors.contains("dropped") }
        let metrics = try shell("$KEYBUS status --metrics --socket \(service.socket) | tee \(scratch["metrics"])")
        let labels = #"device="a\"} 1 \\ {b",model="1209:0001""#
        #expect(
            metrics.contains("keybus_lines_total{\(labels)} 1\n")
                && metrics.contains("{\(labels),code=\"stray_key\"} 1\n"))
        #expect(!metrics.contains("4242") && !service.process.errors.contains("4242"))
        try shell(
            """
            cd \(Project.root); PATH=$(scripts/unpack prometheus)/usr/bin:$PATH
            promtool check metrics <\(scratch["metrics"]); promtool test rules Tests/Samples/fleet-rules-test.yml
            """)
    }
}

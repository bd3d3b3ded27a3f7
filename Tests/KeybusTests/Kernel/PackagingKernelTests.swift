import Foundation
import KeybusSystem
import Testing

/// Installing, upgrading and removing, under a real systemd.
@Suite(.enabled(if: Project.guest == "systemd", "'make test-packaging' runs these inside a guest kernel"))
struct PackagingKernelTests {
    init() throws { try Installed.ensure() }

    @Test func theSandboxedBridgeServesItsOwnUserAlone() throws {
        defer { _ = try? shell("dpkg --purge keybus-web") }
        try shell(
            """
            ip link set lo up || busybox ip link set lo up
            dpkg -i \(Project.root)/.build/guest/keybus-web_1_*.deb
            echo 'KEYBUS_WEB_OPTIONS="--origin https://till.example"' >/etc/default/keybus-web
            systemctl enable --now keybus-web@member.socket
            install -m 644 \(Project.root)/Tests/Browser/installed.py /tmp/ask-bridge.py
            """)
        func ask(as user: User) throws -> String {
            let child = try user.start("/usr/bin/python3", "/tmp/ask-bridge.py")
            try child.wait()
            return child.output + child.errors
        }
        #expect(try ask(as: .member).contains("'layout'"))
        #expect(try ask(as: .typist) == "403\n")
        try shell("dpkg --purge keybus-web")
        #expect(try shell("systemctl list-units --plain --no-legend --state active 'keybus-web@*'") == "")
    }

    @Test func udevAppliesTheRulesThatCheckPassesAndNoOthers() throws {
        let rules = UdevGrammarTests.good.map { ($0, true) } + UdevGrammarTests.defective.map { ($0.text, false) }
        defer { _ = try? shell("rm /etc/udev/rules.d/80-case-*; udevadm control --reload") }
        // Each rule gets a property of its own, so that one device tries them all.
        for (index, rule) in rules.enumerated() {
            try rule.0.replacing("KEYBUS_DEDICATED", with: "KEYBUS_CASE_\(index)_")
                .write(toFile: "/etc/udev/rules.d/80-case-\(index).rules", atomically: true, encoding: .utf8)
        }
        try shell("udevadm control --reload")
        let scanner = try TestKeyboard(#"say "hi""#, vendor: 0x05E0)
        let properties = try shell("udevadm settle; udevadm info -q property \(scanner.path)")
        for (index, rule) in rules.enumerated() {
            #expect(properties.contains("KEYBUS_CASE_\(index)_=") == rule.1, "\(rule.0)")
        }
    }

    @Test func theRulesAndTheServiceReadATruthValueAlike() throws {
        defer { _ = try? shell("rm /etc/udev/rules.d/80-truth.rules; udevadm control --reload") }
        let values = ["TRUE": true, "Yes": true, "oN": true, "1": true, "y": false, "Off": false]
        let rules = values.keys.map { #"ATTRS{name}=="\#($0) device", ENV{KEYBUS_DEDICATED}="\#($0)""# }
        try shell("echo '\(rules.joined(separator: "\n"))' >/etc/udev/rules.d/80-truth.rules; udevadm control --reload")
        for (value, isYes) in values {
            let device = try Installed.keyboard(value + " device")
            #expect(try Installed.dedicatedNodes().contains(device.path) == isYes, "\(value)")
            #expect(try shell("udevadm info \(device.path)").contains("LIBINPUT_IGNORE_DEVICE") == isYes, "\(value)")
        }
    }

    @Test func aContainerWithNoEventsFollowsUdevsDatabase() throws {
        let service = try Child(["unshare", "--net", "keybus", "serve", "--no-dbus", "--socket", "/run/contained"])
        let scanner = try TestKeyboard("contained")
        func listing() throws -> String { try shell("keybus list --socket /run/contained 2>&1 | grep contained || :") }
        try waitUntil("the device") { try listing().contains(scanner.path) }
        // udev would touch the node too, and a look at that moment might happen to see the new entry.
        try shell(
            """
            cp /run/udev/data/c13:$(($(stat -c 0x%T \(scanner.path)))) /run/udev/data/.new; echo E:KEYBUS_IGNORE=1 >>/run/udev/data/.new
            mv /run/udev/data/.new /run/udev/data/c13:$(($(stat -c 0x%T \(scanner.path))))
            """)
        try waitUntil("the device to be ignored") { try listing().isEmpty }
        withExtendedLifetime(service) {}
    }

    @Test func theBindingsOutliveAStopOfTheSocket() throws {
        defer { _ = try? shell("systemctl stop keybus-run@root; rm /etc/keybus/root.bindings /run/pressed") }
        try shell(
            "echo 'f5 touch /run/pressed' >/etc/keybus/root.bindings; systemctl start keybus-run@root")
        try Installed.awaitListeners(1)
        try shell("systemctl stop keybus.socket keybus.service; systemctl start keybus.service")
        try Installed.awaitListeners(1)
        try shell("qemu sendkey f5")
        try waitUntil("the command") { Files.mayExist("/run/pressed") }
    }

    @Test func thePackagesHeedThePolicy() throws {
        defer { _ = try? shell("rm /usr/sbin/policy-rc.d; dpkg --purge keybus-filter keybus-web keybus") }
        let (scanner, securityKey) = (try Installed.keyboard(vendor: 0x05E0), try TestKeyboard(vendor: 0x1050))
        func process() throws -> String { try shell("systemctl start keybus; systemctl show -P MainPID keybus") }
        try shell("keybus dedicate --install --device \(scanner.path) 2>&1")
        let running = try process()
        try shell(
            """
            printf '#!/bin/sh\\nexit 101\\n' | install /dev/stdin /usr/sbin/policy-rc.d
            dpkg -i \(Installed.package(2))
            """)
        #expect(try process() == running)
        try shell(
            """
            systemctl stop keybus.socket keybus.service; dpkg --remove keybus
            dpkg -i \(Installed.packages)/keybus{,-filter,-web}_1_*.deb; udevadm settle
            """)
        #expect(try shell("systemctl list-units --no-legend --state active,activating 'keybus*'") == "")
        #expect(try shell("systemctl is-enabled keybus.socket") == "enabled")
        #expect(try shell("udevadm info \(securityKey.path)").contains("KEYBUS_IGNORE=1"))
        try shell(
            "rm /usr/sbin/policy-rc.d; dpkg -i \(Installed.packages)/keybus-filter_1_*.deb; touch /usr/sbin/policy-rc.d"
        )
        #expect(try shell("systemctl is-active keybus.service") == "active")
    }

    @Test func anUpgradeGivesTheRightToWriteOnlyWhereADeviceIsDedicated() throws {
        defer { _ = try? shell("rm /etc/udev/rules.d/80-own.rules; dpkg --purge keybus") }
        let rule = #"ATTRS{name}=="none", ENV{KEYBUS_DEDICATED}="Yes""#
        try shell("echo '#\(rule)' >/etc/udev/rules.d/80-own.rules; dpkg -i \(Installed.package(1))")
        #expect(try !Installed.mayWriteToDevices())
        try shell("echo '\(rule)' >/etc/udev/rules.d/80-own.rules; dpkg -i \(Installed.package(2))")
        #expect(try Installed.mayWriteToDevices())
        try shell(": >/etc/systemd/system/keybus.service.d/leds.conf; dpkg -i \(Installed.package(2))")
        #expect(try !Installed.mayWriteToDevices())
        try shell("keybus dedicate --allow-leds 2>&1")
        #expect(try Installed.mayWriteToDevices())
    }

    @Test func aPurgeGivesTheScannerBackAndKeepsTheAdministratorsFiles() throws {
        let own =
            "/etc/keybus/root.bindings /etc/systemd/system/keybus.service.d/own.conf /etc/udev/rules.d/90-keybus-own.rules"
        defer { _ = try? shell("rm \(own); rmdir /etc/keybus /etc/systemd/system/keybus.service.d") }
        try shell(
            """
            keybus dedicate --install --model --device 05e0:0001 2>&1
            touch \(own); echo 'f5 true' >/etc/keybus/root.bindings
            systemctl enable --now keybus-run@root keybus.service 2>&1; systemctl --global enable keybus-run 2>&1
            """)
        let scanner = try Installed.keyboard("returned scanner", vendor: 0x05E0)
        let libinput = try Child(["stdbuf", "-oL", "libinput", "debug-events"])
        try libinput.waitFor("AT Translated")
        #expect(!libinput.output.contains("returned scanner"))
        try shell("dpkg --purge keybus 2>&1")
        try libinput.waitFor("returned scanner")
        #expect(try !shell("udevadm info \(scanner.path)").contains("KEYBUS"))
        #expect(try shell("find /etc/{keybus,systemd,udev} -path '*keybus*' ! -type d | sort | xargs") == own)
        #expect(try shell("pgrep -x keybus || :") == "")
    }

    @Test func anUpgradeKeepsClientsAndAPurgeLeavesNothing() throws {
        let monitor = try User.member.start("keybus", "monitor", "--json")
        try monitor.events(through: "ready")
        let files = try shell("dpkg -L keybus | grep -i keybus")
        try shell("dpkg -i \(Installed.package(2))")
        try monitor.waitFor("lost")
        try monitor.events(through: "ready")
        try shell("qemu sendkey f5")
        try monitor.events(through: "+f5 -f5")
        try shell("dpkg --purge keybus")
        for file in files.split(separator: "\n") { #expect(!Files.mayExist(String(file))) }
        #expect(!Files.mayExist("/run/keybus"))
        #expect(
            try shell(
                "find /etc/systemd -name 'keybus*'; systemctl list-units --no-legend 'keybus*'; pgrep -u keybus || :"
            ) == "")

        let make = "make -s -C \(Project.root) -o .build/release/keybus"
        let listing =
            "shopt -s nullglob; find /usr/local/bin /usr/local/lib/{sys,udev}* /etc/{systemd,dbus-1} -name '*keybus*' | sort"
        let before = try shell(listing)
        #expect(
            try shell(
                "\(make) install-filter; busctl call io.keybus.Service1 /io/keybus/Service1 io.keybus.Service1 ListDevices"
            ).contains("AT Translated"))
        #expect(try shell(listing) != before)
        #expect(try shell("\(make) uninstall 2>/dev/null; \(listing); pgrep -u keybus || :") == before)
    }
}

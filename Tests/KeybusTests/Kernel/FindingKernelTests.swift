import Foundation
import KeybusAPI
import KeybusCore
import KeybusInput
import KeybusSystem
import Testing

/// Each test causes a finding, runs the command that `status` prints for it, and sees it go.
@Suite(.enabled(if: Project.guest == "systemd", "'make test-findings' runs these inside a guest kernel"))
final class FindingKernelTests {
    init() throws { try Installed.ensure() }

    deinit {
        Installed.stopBridge()
        Installed.undoDedications()
        Installed.removeFilterRules()
    }

    /// The command exits with 3 for most findings.
    private func report() throws -> String { try shell("keybus status || [ $? = 3 ]") }

    private func codes() throws -> [String] {
        try report().matches(of: #/\n  ([a-z_]+): /#).map { String($0.1) }
    }

    private func mend(_ expected: String..., first prepare: String = ":") throws {
        try waitUntil("\(expected) in \((try? report()) ?? "")") { try codes() == expected }
        #expect(try keybus("status", "--strict").wait() == 3)
        let command = try #require(try report().split(separator: "\n").last)
        try shell("\(prepare); cd \(Installed.packages)\n\(command)")
        try awaitContent()
    }

    private func awaitContent() throws {
        try waitUntil("no finding in \((try? report()) ?? "")") {
            try keybus("status", "--strict").wait() == 0
        }
    }

    private func plugIn(serial: String) throws -> String {
        try shell("qemu device_add usb-kbd,id=\(serial),serial=\(serial)")
        return try eventually("the device") {
            try shell("keybus list --json --device \(serial)").firstMatch(of: /\/dev\/input\/event\d+/).map {
                String($0.0)
            }
        }
    }

    @Test func aScannerIsUnpluggedAndASpareReplacesIt() throws {
        try shell("keybus dedicate --install --group till --end tab --device \(plugIn(serial: "first")) 2>&1")
        try awaitContent()
        try shell("qemu device_del first")
        try waitUntil("the finding") { try codes() == ["device_missing"] }
        #expect(try shell("keybus status --metrics").contains(#"keybus_findings{code="device_missing"} 1"#))
        let spare = try plugIn(serial: "spare")
        try mend("device_missing", "device_not_dedicated")
        #expect(
            try Installed.dedicatedNodes() == [spare] && shell("udevadm info \(spare)").contains("KEYBUS_LINES=end=tab")
        )
        try shell("qemu device_del spare")
        try mend("device_missing")
        #expect(try shell("journalctl -u keybus").contains(/(?s)is dedicated\..*has gone\./))
    }

    @Test func aScannerThatSleepsIsNoFinding() throws {
        try shell("keybus dedicate --install --model --optional --device 05e0:0001 2>&1")
        #expect(try codes() == [])
    }

    @Test func aReadersUnitLacksItsGroupAndLaterFails() throws {
        defer { _ = try? shell("systemctl stop scanner; rm -r /etc/systemd/system/scanner.service*") }
        try shell("keybus dedicate --install --model --device 05e0:0001 --group till 2>&1")
        let scanner = try Installed.keyboard("unread scanner", vendor: 0x05E0)
        try shell(
            """
            sed 's/=keybus till/=keybus/' \(Project.root)/examples/scanner/scanner.service >/etc/systemd/system/scanner.service
            systemctl daemon-reload; systemctl start scanner
            """)
        try mend("client_refused")
        try Installed.awaitListeners(1)
        try shell("systemctl stop scanner")
        try scanner.type("4 0 0 6 enter")
        try waitUntil("the finding") { try codes() == ["no_reader"] }
        let status = try User.member.start("keybus", "status", "--strict")
        #expect(try status.wait() == 0 && !status.output.contains("LINES"))
        try mend("no_reader")
        try waitUntil("the scan") { text(of: "/var/lib/scanner/scans.txt").hasSuffix("4006\n") }
    }

    @Test func aJukeboxIsRefusedOneKeyAndTheOthersWork() throws {
        defer {
            _ = try? shell(
                "systemctl stop keybus-run@member; sed -i /^member/d /etc/keybus/grants; rm /etc/keybus/member.bindings"
            )
        }
        let keyboard = try Installed.keyboard()
        try shell(
            "printf 'f1 echo 1 >>/tmp/jukebox\\nkp2 echo 2 >>/tmp/jukebox\\n' >/etc/keybus/member.bindings; systemctl start keybus-run@member"
        )
        try Installed.awaitListeners(1)
        try keyboard.type("kp2 f1")
        try waitUntil("the command") { text(of: "/tmp/jukebox") == "1\n" }
        try shell("if systemctl reload keybus-run@member 2>/dev/null; then exit 1; fi")
        try mend("client_refused")
        try Installed.awaitListeners(1)
        try keyboard.type("kp2")
        try waitUntil("the command") { text(of: "/tmp/jukebox") == "1\n2\n" }
    }

    @Test func theBridgeLacksAGroupThatItsUserWasJustGiven() throws {
        defer { _ = try? shell("gpasswd -d member till") }
        try shell("keybus dedicate --install --model --device 05e0:0001 --group till 2>&1")
        let scanner = try Installed.keyboard("page's scanner", vendor: 0x05E0)
        try Installed.startBridge(for: .member)
        try shell("systemctl start keybus-web@member; usermod -aG till member")
        try withExtendedLifetime(scanner) { try mend("client_refused") }
    }

    @Test func theServiceMayNotSetTheLEDOfAScannerThatWasDedicatedByHand() throws {
        let scanner = try TestKeyboard("lit scanner", vendor: 0x05E0, extraCodes: [(0x11, 1)])
        try scanner.send([.led(.capsLock, isOn: true, at: 0), .frameEnd(at: 0)])
        try shell(
            """
            dpkg --purge keybus-filter 2>&1; rm -f /etc/systemd/system/keybus.service.d/leds.conf; systemctl daemon-reload
            keybus dedicate --model --optional --device 05e0:0001 >/etc/udev/rules.d/90-keybus-lit.rules
            udevadm control --reload; udevadm trigger --settle \(scanner.path); systemctl restart keybus
            """)
        try mend("no_led_right")
        #expect(try !EvdevDevice(path: scanner.path).showsCapsLock)
    }

    @Test func theFilterLacksItsPackageItsModuleOrAGoodFile() throws {
        try shell(
            "dpkg --purge keybus-filter 2>&1; echo block shortcuts >/etc/keybus/filter; systemctl reload-or-restart keybus"
        )
        try mend("filter")
        #expect(try Installed.status().filtered.count == 1)

        try shell(
            "echo blok f1 >/etc/keybus/filter; if systemctl reload keybus 2>/dev/null; then exit 1; fi; systemctl restart keybus; : >/dev/tty2"
        )
        let desktop = try Desktop(path: Installed.twin(of: "AT Translated Set 2 keyboard"))
        try shell("qemu sendkey ctrl-alt-f2; qemu sendkey q")
        #expect(try desktop.keys(through: "-q") == "+q -q")
        try mend("filter", first: "echo block f1 >/etc/keybus/filter")

        try shell("systemctl stop keybus.service; rmmod uinput; systemctl start keybus.service")
        try shell("qemu sendkey ctrl-alt-f2")
        try waitUntil("the switch") { Installed.console == "tty2" }
        try mend(
            "filter", first: "install -D -t /lib/modules/$(uname -r) /testbed/modules/uinput.ko; depmod 2>/dev/null")
        #expect(try Installed.status().filtered.count == 1)
    }
}

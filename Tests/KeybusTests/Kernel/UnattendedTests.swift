import Foundation
import KeybusAPI
import KeybusCore
import Testing

extension SystemdKernelTests {
    @Suite struct Unattended {
        init() throws { try Installed.ensure() }

        private func mainProcess() throws -> String { try shell("systemctl show -P MainPID keybus") }

        @Test func theWatchdogReplacesAStoppedService() throws {
            let keyboard = try Installed.keyboard()
            #expect(
                try shell("systemctl show -P WatchdogUSec keybus; ps -o ni= -p \(mainProcess())").split(
                    whereSeparator: \.isWhitespace) == ["20s", "-10"])
            let (earlier, monitor) = (try mainProcess(), try User.member.start("keybus", "monitor", "--json"))
            try monitor.events(through: "ready")
            try shell("kill -STOP \(earlier)")
            try monitor.waitFor("lost")
            try monitor.events(through: "ready")
            try keyboard.type("f1")
            try monitor.events(through: "-f1")
            #expect(try mainProcess() != earlier && shell("journalctl -u keybus").contains("Watchdog timeout"))
        }

        @Test func aDeviceThatWaitsForUdevdIsNamedAndThenRead() throws {
            let units = "systemd-udevd-control.socket systemd-udevd-kernel.socket systemd-udevd.service"
            try Installed.awaitListeners(0)
            try shell("systemctl stop \(units)")
            defer { _ = try? shell("systemctl start \(units)") }
            let keyboard = try TestKeyboard("late keyboard")
            try waitUntil("the report") {
                try shell("keybus list --all").contains("(late keyboard): it waits for udevd")
            }
            #expect(try User.member.failure(of: "keybus", "status").contains(/^3 .*systemctl start systemd-udevd/))
            try shell("systemctl start \(units); udevadm trigger -s input")
            try waitUntil("the device") { try shell("keybus list").contains(keyboard.path + " ") }
            #expect(try User.member.failure(of: "keybus", "status") == "0 ")
        }

        @Test func aReloadAppliesTheGrantsAndTheLayout() throws {
            try shell("cp /etc/keybus/grants /etc/default/keyboard /tmp || :")
            defer {
                _ = try? shell(
                    "cp /tmp/grants /etc/keybus; rm -f /etc/vconsole.conf; cp /tmp/keyboard /etc/default || rm -f /etc/default/keyboard; systemctl reload keybus"
                )
            }
            let (keyboard, monitor) = (try Installed.keyboard(), try User.member.start("keybus", "monitor", "--json"))
            try monitor.events(through: "ready")
            #expect(try User.member.failure(of: "keybus", "wait", "y").contains(/^3 .*echo member y.*keybus-typing/))
            try shell(
                "echo 'member y' >>/etc/keybus/grants; echo XKBLAYOUT=de >/etc/default/keyboard; systemctl reload keybus"
            )
            try waitUntil("the layout") { try Installed.status().layout == "de" }
            try keyboard.type("x +y")
            #expect(try monitor.events(through: "+y").text == "z")
            try shell(
                "cp /tmp/grants /etc/keybus; rm /etc/default/keyboard; echo KEYMAP=colemak >/etc/vconsole.conf; systemctl reload keybus"
            )
            #expect(try monitor.events(through: "~y").keys == "+y ~y")
            try shell("systemctl restart keybus")
            #expect(try User.member.failure(of: "keybus", "status").contains(/^3 .*'colemak' from .etc.vconsole.conf/))
        }

        @Test func typingGoesToTheUserWhoIsInFront() throws {
            let keyboard = try Installed.keyboard()
            defer { Installed.logOutEveryone() }
            try Installed.logIn("typist", on: 3)
            try Installed.logIn("member", on: 4)
            let (monitor, alert) = (
                try User.typist.start("keybus", "monitor", "--json"), try User.typist.start("keybus", "alert", "?")
            )
            try monitor.events(through: "background")
            try Installed.awaitAlerts(1)
            try Installed.bringToFront(3)
            try monitor.events(through: "foreground")
            try keyboard.type("+a")
            try monitor.events(through: "+a")
            try Installed.bringToFront(4)
            try monitor.events(through: "~a background")
            try keyboard.type("-a b enter")
            try monitor.events(through: "-enter")
            try Installed.bringToFront(3)
            try monitor.events(through: "foreground")
            try keyboard.type("c esc")
            #expect(try monitor.events(through: "-esc").text == "a\rc\u{1B}" && alert.wait() == 1)
            #expect(monitor.errors.contains("Another user's session is in front"))
            // logind leaves the last user of a seat in that seat's file.
            try shell("systemctl stop console4; while loginctl | grep -q tty4; do sleep 0.1; done; busybox chvt 1")
            try monitor.events(through: "background")
            try shell("systemctl stop console3")
            try monitor.events(through: "foreground")
        }
    }
}

import Foundation
import KeybusCore
import KeybusSystem
import Testing

extension SystemdKernelTests {
    /// The jobs under `examples/`, installed. What they would do to the machine is written to a log instead.
    @Suite struct Examples {
        init() throws {
            try Installed.ensure()
            guard !Files.mayExist("/run/examples") else { return }
            try shell(
                """
                cd \(Project.root)/examples
                mkdir -p /run/examples /etc/systemd/logind.conf.d
                install -m 666 /dev/null /run/examples/log
                for name in systemctl amixer mpc; do printf '#!/bin/sh\\necho "$*" >>/run/examples/log\\n' | install /dev/stdin /run/examples/$name; done
                cp kiosk/keybus-ask-reboot /usr/local/bin; cp */*.service /etc/systemd/system
                cp */ignore-*.conf /etc/systemd/logind.conf.d
                install -D -m 644 -t /etc/keybus */*.bindings
                for unit in system/kiosk system/keybus-run@ user/keybus-run; do
                  mkdir -p /run/systemd/$unit.service.d
                  printf '[Service]\\nEnvironment=PATH=/run/examples:/usr/bin\\n' >/run/systemd/$unit.service.d/test.conf
                done
                systemctl daemon-reload; systemctl start systemd-logind; systemctl kill -s HUP systemd-logind
                """)
        }

        private func run(_ unit: String, _ body: () throws -> Void) throws {
            try Installed.awaitListeners(0)
            try shell(": >/run/examples/log; systemctl start \(unit)")
            defer { _ = try? shell("systemctl stop \(unit)") }
            try Installed.awaitListeners(1)
            try body()
        }

        private func expectLog(_ expected: String, at path: String = "/run/examples/log") throws {
            try waitUntil("'\(expected)' in '\(text(of: path))'") { text(of: path) == expected }
        }

        @Test func theKioskAsksBeforeItReboots() throws {
            let keyboard = try Installed.keyboard()
            try run("kiosk") {
                try keyboard.type("+ctrl +alt r -alt -ctrl")
                func console() throws -> String { try shell("tr -cd ' -~' </dev/vcs1") }
                try waitUntil("the question") { try console().contains("[> Cancel <]") }
                // Only presses after the grab count, and asking whether it is there could get in its way.
                try waitUntil("the grab") { try !console().contains("30 s left") }
                #expect(keyboard.isGrabbed)
                try keyboard.type("tab")
                try waitUntil("the focus") { try console().contains("[> Reboot <]") }
                try keyboard.type("enter")
                try expectLog("reboot\n")
            }
        }

        @Test func theScannerAppendsToAFile() throws {
            defer { Installed.undoDedications() }
            let (scanner, keyboard) = (
                try Installed.keyboard("barcode scanner", vendor: 0x05E0), try Installed.keyboard()
            )
            try Installed.dedicate("--group", "till") { try scanner.type("1 2 3 4 enter") }
            try run("scanner") {
                try keyboard.type("p w enter")
                try scanner.type("4 0 +shift a -shift enter kp7 enter")
                try expectLog("40A\n7\n", at: "/var/lib/scanner/scans.txt")
                try shell("systemctl stop scanner")
                try scanner.type("8 enter")
                try shell("systemctl start scanner")
                try expectLog("40A\n7\n8\n", at: "/var/lib/scanner/scans.txt")
            }
        }

        @Test func thePowerButtonHasAShortAndALongPress() throws {
            let button = try Installed.keyboard("power button")
            #expect(
                try shell(
                    "busctl get-property org.freedesktop.login1 /org/freedesktop/login1 org.freedesktop.login1.Manager HandlePowerKey"
                ) == "s \"ignore\"")
            try run("keybus-run@root") {
                // The contact bounces at the first press.
                try button.type("power power")
                try expectLog("reboot\n")
                try button.type("+power")
                let release = monotonicNow() + 2200 * .millisecond
                try waitUntil("the press to be long") { monotonicNow() > release }
                try button.type("-power")
                try expectLog("reboot\npoweroff\n")
            }
        }

        private func controls(_ name: String, _ names: String...) throws -> TestKeyboard {
            let device = try TestKeyboard(name, keys: names.map { try KeyCode(parsing: $0) })
            try waitUntil(name) { try shell("keybus list --controls").contains(name) }
            return device
        }

        @Test func theJukeboxHasCardsButtonsADialAndALid() throws {
            defer { Installed.undoDedications() }
            let (reader, buttons) = (
                try Installed.keyboard("USB RFID Reader"), try controls("arcade", "btn_trigger", "btn_thumb")
            )
            let (dial, lid) = (try controls("rotary@11", "rel_x"), try controls("lid", "sw_lid"))
            try Installed.dedicate("--group", "cards") { try reader.type("1 2 3 4 enter") }
            try shell("useradd --system --groups cards jukebox")
            try run("keybus-run@jukebox") {
                var log = ""
                for (device, script, commands) in [
                    (reader, "0 4 2 enter 0 4 2 enter", ["clear", "load -- 042", "play"]),
                    (buttons, "btn_trigger btn_trigger", ["toggle"]), (buttons, "btn_thumb", ["next"]),
                    (buttons, "+btn_thumb", ["prev"]),
                    (dial, "rel_x=2 rel_x=-1", ["volume +2", "volume +2", "volume -2"]),
                    (lid, "sw_lid=1 sw_lid=0", ["pause", "play"]),
                ] {
                    try device.type(script)
                    log += commands.map { "-q \($0)\n" }.joined()
                    try expectLog(log)
                }
                let (file, reload) = ("/etc/keybus/jukebox.bindings", "systemctl reload keybus-run@jukebox")
                try shell("echo f99 true >>\(file); if \(reload) 2>/dev/null; then exit 1; fi")
                try shell("sed -i '$d; s/toggle/stop/' \(file); \(reload)")
                try waitUntil("the reload") { try shell("journalctl -u keybus-run@jukebox").contains("read again") }
                try buttons.type("btn_trigger")
                try expectLog(log + "-q stop\n")
            }
        }

        @Test func pushToTalkEndsAtAnUnplugAndInTheBackground() throws {
            let (mouse, keyboard) = (
                try controls("mouse", "btn_left", "btn_side", "rel_x", "rel_y"), try Installed.keyboard()
            )
            let (on, off) = ("-q set Capture cap\n", "-q set Capture nocap\n")
            let manager = "systemctl --user -M talker@"
            try Installed.awaitListeners(0)
            try shell(
                """
                : >/run/examples/log; useradd -m -b /run -G keybus talker
                mkdir -p ~talker/.config/keybus; sed 's/^#any/any/' \(Project.root)/examples/push-to-talk/bindings >~talker/.config/keybus/bindings
                install -D -m 644 -t ~talker/.config/systemd/user/keybus-run.service.d \(Project.root)/examples/push-to-talk/close-microphone.conf
                echo 'talker rightalt' >/etc/keybus/grants.d/talker.conf; systemctl reload keybus
                """)
            defer {
                Installed.logOutEveryone()
                _ = try? shell("rm /etc/keybus/grants.d/talker.conf; systemctl stop user@$(id -u talker)")
            }
            try Installed.logIn("talker", on: 5)
            try Installed.bringToFront(5)
            try waitUntil("the user's manager") {
                (try? Child(["sh", "-c", "\(manager) start keybus-run"]).wait()) == 0
            }
            try Installed.awaitListeners(1)
            try keyboard.type("a +shift rightalt -shift")
            try expectLog(on + off)
            try mouse.type("btn_left +btn_side")
            try expectLog(on + off + on)
            try Installed.bringToFront(1)
            try expectLog(on + off + on + off)
            try mouse.type("-btn_side btn_side")
            try Installed.bringToFront(5)
            try waitUntil("the foreground") { try !Installed.status().listeners.contains(where: \.isInBackground) }
            try mouse.type("+btn_side")
            try expectLog(on + off + on + off + on)
            mouse.unplug()
            try expectLog(String(repeating: on + off, count: 3))
            try keyboard.type("+rightalt")
            try expectLog(String(repeating: on + off, count: 3) + on)
            try shell("\(manager) kill -s KILL keybus-run")
            try expectLog(String(repeating: on + off, count: 4))
        }
    }
}

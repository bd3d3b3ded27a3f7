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
                for name in systemctl amixer; do printf '#!/bin/sh\\necho "$*" >>/run/examples/log\\n' | install /dev/stdin /run/examples/$name; done
                cp */keybus-* /usr/local/bin; cp */*.service /etc/systemd/system; cp */*.rules /etc/udev/rules.d
                cp power-button/*.conf /etc/systemd/logind.conf.d
                for unit in kiosk power-button push-to-talk; do
                  mkdir /etc/systemd/system/$unit.service.d
                  printf '[Service]\\nEnvironment=PATH=/run/examples:/usr/bin\\nReadWritePaths=/run/examples\\n' >/etc/systemd/system/$unit.service.d/test.conf
                done
                sed -i 's|=amixer|=/run/examples/amixer|' /etc/systemd/system/push-to-talk.service
                systemctl daemon-reload; udevadm control --reload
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
                // The alert counts down, so this shows that it has been armed.
                try waitUntil("the arming") { try !console().contains("30 s left") }
                try keyboard.type("tab")
                try waitUntil("the focus") { try console().contains("[> Reboot <]") }
                try keyboard.type("enter")
                try expectLog("reboot\n")
            }
        }

        @Test func theScannerAppendsToAFile() throws {
            try run("scanner") {
                let scanner = try Installed.keyboard("barcode scanner", vendor: 0x05E0)
                try scanner.type("4 0 +shift a -shift enter kp7 enter")
                try expectLog("40A\n7\n", at: "/var/lib/scanner/scans.txt")
            }
        }

        @Test func thePowerButtonHasAShortAndALongPress() throws {
            let button = try Installed.keyboard("power button")
            try shell("systemctl restart systemd-logind")
            #expect(
                try shell(
                    "busctl get-property org.freedesktop.login1 /org/freedesktop/login1 org.freedesktop.login1.Manager HandlePowerKey"
                ) == "s \"ignore\"")
            try run("power-button") {
                try button.type("power +power")
                try expectLog("reboot\npoweroff\n")
                try button.type("-power power")
                try expectLog("reboot\npoweroff\nreboot\n")
            }
        }

        @Test func pushToTalkEndsEvenAtAnUnplug() throws {
            let pedal = try Installed.keyboard("pedal")
            let (off, on) = ("-q set Capture nocap\n", "-q set Capture cap\n")
            try run("push-to-talk") {
                try pedal.type("a +f13 *f13 -f13 +f13")
                try expectLog(off + on + off + on)
                pedal.unplug()
                try expectLog(off + on + off + on + off)
            }
        }
    }
}

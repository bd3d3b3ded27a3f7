import Foundation
import KeybusAPI
import KeybusCore
import KeybusInput
import KeybusSystem
import Testing

extension SystemdKernelTests {
    @Suite struct Restarts {
        private static let rule = "/etc/udev/rules.d/98-kept.rules"
        private static let ean = "4 0 0 6 3 8 1 3 3 3 9 3 1 enter"

        init() throws {
            try Installed.ensure()
            // Each restart is slow here, and the scan must outlast it.
            try shell(
                #"echo 'KERNEL=="event*", ATTRS{name}=="kept scanner", ENV{KEYBUS_DEDICATED}="1", ENV{KEYBUS_LINES}="stall=60"' "#
                    + ">\(Self.rule); udevadm control --reload")
        }

        /// The body runs while the service reads nothing, and the service is then killed.
        private func whileAway(_ body: () throws -> Void) throws {
            let pid = try shell("systemctl show -P MainPID keybus")
            try shell("kill -STOP \(pid); until grep -q '^State:.T' /proc/\(pid)/status; do sleep 0.01; done")
            try body()
            try shell("kill -KILL \(pid)")
        }

        @Test func aScannerLosesNoScanAndStaysGrabbed() throws {
            let scanner = try Installed.keyboard("kept scanner")
            let (desktop, lines) = (try Desktop(scanner), try User.typist.start("keybus", "lines"))
            try Installed.awaitListeners(1)
            try scanner.type("1 enter +shift a")
            try lines.waitFor("1\n")
            try shell("systemctl restart keybus")
            try scanner.type("b -shift c enter")
            try lines.waitFor("c\n")
            try whileAway { try scanner.type(Self.ean) }
            try lines.waitFor("931\n")
            #expect((lines.output, lines.errors) == ("1\nABc\n4006381333931\n", ""))

            try whileAway { try scanner.type(Self.ean + " " + Self.ean) }
            try waitUntil("the drop") { lines.errors.contains("events were lost") }
            try scanner.type("2 enter")
            try lines.waitFor("2\n")

            // Another version has another first word.
            try whileAway {
                try shell(
                    "printf X | dd conv=notrunc status=none of=$(find /proc/$(systemctl show -P MainPID keybus)/fd /proc/1/fd -lname '*keybus-state*' | head -1)"
                )
            }
            try waitUntil("the drop") { lines.errors.contains("was away") }
            #expect((lines.output, desktop.keys) == ("1\nABc\n4006381333931\n2\n", ""))
            try lines.stop()

            try shell("systemctl stop keybus.service")
            try waitUntil("the release at a stop") { !scanner.isGrabbed }
            try Installed.awaitListeners(0)
            try whileAway {
                try shell("rm \(Self.rule); udevadm control --reload; udevadm trigger --settle \(scanner.path)")
            }
            try waitUntil("the release of a device that is no longer dedicated") { !scanner.isGrabbed }
        }
    }
}

extension BareKernelTests {
    @Suite struct Hosting {
        @Test func aDedicatedDevicesLockKeysAreAnsweredWithItsLEDs() throws {
            let scanner = try TestKeyboard("test scanner", extraCodes: [(0x11, 0), (0x11, 1)])
            let witness = try EvdevDevice(path: scanner.path)
            try scanner.send([.led(.capsLock, isOn: true, at: 0), .frameEnd(at: 0)])
            try #require(witness.showsCapsLock)
            let service = try Served(["--device", "test *", "--dedicated", "test *"])
            let subscriber = try service.subscribe()
            #expect(!witness.showsCapsLock)
            for isOn in [true, false] {
                try scanner.type("capslock")
                try subscriber.read(through: "-capslock")
                #expect(witness.showsCapsLock == isOn)
            }
            // A scan breaks off, and the LED is right again before the next one begins.
            try scanner.type("1 2 3 4 enter capslock a b c d")
            try subscriber.read(through: "-d")
            try waitUntil("the repair") { !witness.showsCapsLock }
        }

        @Test func aScanUnderAnLEDThatCameTooLateIsDropped() throws {
            let scanner = try TestKeyboard("test scanner", extraCodes: [(0x11, 0), (0x11, 1)])
            let service = try Served(["--device", "test *", "--dedicated", "test *"])
            let lines = try service.client("lines")
            try service.awaitListeners(1)
            try scanner.type("capslock a b c d enter")
            try lines.waitFor("ABCD")
            try service.process.whileStopped {
                try scanner.type("capslock")
                let givenUp = monotonicNow() + 2 * ScanPace.shortestRescan
                try waitUntil("the scanner to give up") { monotonicNow() > givenUp }
                try scanner.type("e f g h enter")
            }
            try waitUntil("the drop") { lines.errors.contains("Caps Lock") }
            #expect(lines.output == "ABCD\n")
        }

        @Test func aDedicatedDeviceHasScanCodesOnlyWhileSomeoneAsks() throws {
            let service = try Served(["--device", "hid*", "--dedicated", "hid*"])
            let subscriber = try service.subscribe()
            let scanner = try HIDKeyboard(name: Array("hid scanner".utf8))
            try subscriber.read(through: "attached")
            // Fifteen keystrokes fit the kernel's queue.
            try service.process.whileStopped {
                for index in 0..<15 { try scanner.tap(usage: index < 14 ? 4 : 5) }
            }
            let events = try subscriber.read(through: "-b")
            #expect(events.downs.count == 15 && events.allSatisfy { $0.scan == 0 && $0.kind != .lost })
            let asker = try service.subscribe(#"{"scanCodes":true}"#)
            try scanner.tap(usage: 6)
            #expect(try asker.read(through: "-c").downs.map(\.scan) == [0x70006])
        }
    }
}

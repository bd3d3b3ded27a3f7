import Foundation
import KeybusCore
import KeybusInput
import KeybusSystem
import Testing

extension Installed {
    /// It also opens the second console once, since the kernel switches to no console that has never been open.
    static func installFilter(rules: String = "block shortcuts") throws {
        try shell(
            """
            : >/dev/tty2
            printf '%s\\n' \(rules.shellWord) >/etc/keybus/filter
            if [ -e /usr/share/doc/keybus-filter ]; then systemctl reload-or-restart keybus; else dpkg -i \(packages)/keybus-filter_1_*.deb; fi
            """)
    }

    static func removeFilterRules() {
        _ = try? shell("rm -f /etc/keybus/filter; systemctl reload-or-restart keybus; busybox chvt 1")
    }

    /// The node of the virtual twin of the device with that name, once its keys go that way.
    static func twin(of name: String) throws -> String {
        try eventually("the twin of \(name)") {
            let id = try Caller(socket).call("ListDevices")["devices"].flatMap([DeviceInfo].init(json:))?
                .first { $0.identity.name == name }?.id
            guard let id, try status().filtered.contains(id) else { return nil }
            return Files.names(in: "/sys/class/input").first { node in
                let folder = "/sys/class/input/\(node)/device/"
                return node.hasPrefix("event") && Files.text(at: folder + "name") == name
                    && Files.text(at: folder + "phys")?.hasPrefix(Twin.mark) == true
            }.map { "/dev/input/" + $0 }
        }
    }

    static var console: String { Files.text(at: "/sys/class/tty/tty0/active") ?? "" }
}

extension SystemdKernelTests {
    @Suite final class Filter {
        private let toConsole = "+ctrl +alt f2 -alt -ctrl"

        init() throws {
            try Installed.ensure()
            try Installed.installFilter()
        }

        deinit { Installed.removeFilterRules() }

        private func watchChord() throws -> Child {
            try Installed.awaitListeners(0)
            let client = try User.member.start("keybus", "wait", "--follow", "ctrl+alt+f2")
            try Installed.awaitListeners(1)
            return client
        }

        @Test func theConsoleStaysPutUnlessRootLiftsTheFilter() throws {
            let (keyboard, client) = (try Installed.keyboard(), try watchChord())
            let (direct, desktop) = (try Desktop(keyboard), try Desktop(path: Installed.twin(of: "test keyboard")))
            try keyboard.type(toConsole + " +shift h -shift")
            #expect(try desktop.keys(through: "-shift") == "+shift +h -h -shift")
            try client.waitFor("ctrl+alt+f2\n")
            #expect(
                try Installed.console == "tty1" && direct.keys == ""
                    && shell("keybus list --all").ranges(of: "test keyboard").count == 1)

            #expect(try User.typist.failure(of: "keybus", "unblock").contains(/^3 .*Only root/))
            let lifter = try start("unblock")
            try waitUntil("the lift") { try Installed.status().isUnblocked }
            try keyboard.type(toConsole)
            try waitUntil("the switch") { Installed.console == "tty2" }
            try lifter.stop(with: SIGKILL)
            try waitUntil("the filter") { try !Installed.status().isUnblocked }
        }

        @Test func aKeyboardThatComesLaterOrWithCtrlHeldIsFilteredToo() throws {
            let client = try watchChord()
            defer { _ = try? shell("qemu device_del late") }
            try shell("qemu device_add usb-kbd,id=late")
            let usb = try Desktop(path: Installed.twin(of: "QEMU QEMU USB Keyboard"))
            try shell("qemu sendkey ctrl-alt-f2; qemu sendkey q")
            #expect(try usb.keys(through: "-q") == "+q -q")

            let service = try #require(Int32(shell("systemctl show -P MainPID keybus")))
            kill(service, SIGSTOP)
            let keyboard = try TestKeyboard()
            let direct = try Desktop(keyboard)
            try keyboard.type("+ctrl")
            kill(service, SIGCONT)
            let desktop = try Desktop(path: Installed.twin(of: "test keyboard"))
            // Each report of a USB keyboard has all of its modifiers, so the next key brings Ctrl down again.
            try keyboard.type("+ctrl +alt f2 -alt -ctrl a")
            #expect(try (desktop.keys(through: "-a"), direct.keys) == ("+a -a", "+ctrl -ctrl"))
            try client.waitFor("ctrl+alt+f2\nctrl+alt+f2\n")
            #expect(Installed.console == "tty1")
        }

        @Test func itHoldsThroughAKill() throws {
            let (keyboard, client) = (try Installed.keyboard(), try watchChord())
            _ = try Installed.twin(of: "test keyboard")
            let direct = try Desktop(keyboard)
            try waitUntil("the store") {
                // It has the saved state, and each filtered device with its twin.
                let stored = Int(try shell("systemctl show -P NFileDescriptorStore keybus")) ?? 0
                return try stored > 2 * Installed.status().filtered.count
            }
            try shell("systemctl kill -s KILL keybus")
            try waitUntil("the chord") {
                try keyboard.type(toConsole)
                return !client.output.isEmpty
            }
            let desktop = try Desktop(path: Installed.twin(of: "test keyboard"))
            try keyboard.type(toConsole + " a")
            #expect(try (desktop.keys(through: "-a"), direct.keys, Installed.console) == ("+a -a", "", "tty1"))
        }

        @Test func libinputGetsTypingAndMotionAndAStopLeavesNoKeyDown() throws {
            let keyboard = try TestKeyboard("trackball keyboard", extraCodes: [(2, 0), (2, 1), (1, 0x110), (0x11, 1)])
            let twin = try Installed.twin(of: "trackball keyboard")
            try shell("udevadm settle")
            let libinput = try Child(["stdbuf", "-oL", "libinput", "debug-events", "--show-keycodes"])
            func wait(for pattern: String, on path: String) throws {
                let line = try Regex("\((path as NSString).lastPathComponent) +\(pattern)")
                try waitUntil("'\(pattern)' in \(libinput.output)") { libinput.output.contains(line) }
            }
            try wait(for: "DEVICE_ADDED +trackball keyboard.*cap:kp", on: twin)
            try keyboard.type("rel_x=20 rel_x=20 btn_left f5 +a")
            for pattern in ["POINTER_MOTION", "POINTER_BUTTON.*released", "KEYBOARD_KEY.*KEY_A.*pressed"] {
                try wait(for: pattern, on: twin)
            }

            let device = try EvdevDevice(path: keyboard.path)
            for isOn in [true, false] {
                try EvdevDevice(path: twin, wantsToWrite: true).send([.led(.capsLock, isOn: isOn, at: 0)])
                try waitUntil("the LED") { device.showsCapsLock == isOn }
            }

            try shell("systemctl stop keybus.service")
            try wait(for: "KEYBOARD_KEY.*KEY_A.*released", on: twin)
            try wait(for: "DEVICE_ADDED +trackball keyboard", on: keyboard.path)
            try keyboard.type("-a b")
            try wait(for: "KEYBOARD_KEY.*KEY_B.*released", on: keyboard.path)
            #expect(!libinput.output.contains("KEY_F5"))
        }

        @Test func thePINLiftsTheFilter() throws {
            defer { _ = try? shell("systemctl stop keybus-unblock") }
            try shell(
                """
                id kiosk || useradd -M -G keybus kiosk
                echo 'KEYBUS_UNBLOCK_OPTIONS="--answerer kiosk"' >/etc/default/keybus-unblock
                echo 4711 | install -m 600 /dev/stdin /etc/keybus/kiosk-pin; systemctl start keybus-unblock
                """)
            let keyboard = try Installed.keyboard()
            let desktop = try Desktop(path: Installed.twin(of: "test keyboard"))
            let page = try Caller(Installed.socket)
            try page.send("WatchAlerts", more: true)
            func awaitAlert(with text: String) throws { while try !#require(try page.reply()).text.contains(text) {} }
            try Installed.awaitListeners(1)
            try keyboard.type("+ctrl +alt k -alt -ctrl")
            try awaitAlert(with: #""grabbed":true"#)
            try keyboard.type("1 2 enter")
            try awaitAlert(with: "That PIN is wrong")
            try awaitAlert(with: "Enter the PIN")
            #expect(try !Installed.status().isUnblocked)
            try shell("setpriv --reuid kiosk --regid kiosk --init-groups keybus dismiss --button OK --text 4711")
            try waitUntil("the lift") { try Installed.status().isUnblocked }
            try Installed.awaitListeners(1)
            try keyboard.type("+ctrl t -ctrl")
            #expect(try desktop.keys(through: "-ctrl") == "+ctrl +t -t -ctrl")
            try keyboard.type("+ctrl +alt k -alt -ctrl")
            try waitUntil("the filter") { try !Installed.status().isUnblocked }
        }

        @Test func aPurgeGivesTheKeyboardAndTheConsolesBack() throws {
            let keyboard = try Installed.keyboard()
            _ = try Installed.twin(of: "test keyboard")
            print(try shell("systemd-analyze security keybus.service | tail -1"))
            try keyboard.type("+a")
            try shell("dpkg --purge keybus-filter; systemd-analyze security --threshold=15 keybus.service")
            #expect(try Installed.status().findings.map(\.kind) == [.filter] && !keyboard.isGrabbed)
            try keyboard.type("-a " + toConsole)
            try waitUntil("the switch") { Installed.console == "tty2" }
        }
    }
}

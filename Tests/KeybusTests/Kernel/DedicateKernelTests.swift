import Foundation
import KeybusCore
import KeybusSystem
import Testing

extension Installed {
    /// Runs `keybus dedicate --install`, and gives it the scan that it asks for.
    @discardableResult static func dedicate(_ flags: String..., scan: () throws -> Void) throws -> Child {
        let child = try Child(["keybus", "dedicate", "--install"] + flags)
        try waitUntil("the question in '\(child.errors)'") { child.errors.contains("Scan") }
        try scan()
        try #require(try child.wait() == 0, "\(child.errors)")
        return child
    }

    /// Follows the comment at the top of each rule.
    static func undoDedications() {
        _ = try? shell(
            "find /etc/udev/rules.d -name '90-keybus-*' -exec sed -n 's/sudo //g; s/^#   //p' {} + | sh; udevadm settle"
        )
    }

    /// Whether a process in the service's control group may open an event node for writing.
    static func mayWriteToDevices() throws -> Bool {
        try shell(
            """
            systemctl start keybus.service; echo $$ >/sys/fs/cgroup/system.slice/keybus.service/cgroup.procs
            : </dev/input/event0; if (: >/dev/input/event0) 2>/dev/null; then echo yes; fi
            """) == "yes"
    }

    static func dedicatedNodes() throws -> Set<String> {
        Set(
            try shell("keybus list").split(separator: "\n").filter { $0.hasSuffix("(dedicated)") }.map {
                String($0.split(separator: " ")[1])
            })
    }
}

extension SystemdKernelTests {
    @Suite struct Dedication {
        init() throws { try Installed.ensure() }

        @Test func oneScanDedicatesEveryNodeOfAnOddlyNamedScanner() throws {
            defer { Installed.undoDedications() }
            let name = "é \"1\", RUN+=\"x\n[a]*|$kernel%k\\"
            let nodes = try [name, name + " Consumer Control", "another product"].map { try TestKeyboard($0) }
            try waitUntil("the devices") { try shell("keybus list").contains("another product") }
            #expect(try User.member.failure(of: "keybus", "dedicate", "--install").contains(/^3 .*needs root/))
            let child = try Installed.dedicate("--group", "depot", "--expect", "z123") {
                try nodes[0].type("y 1 2 3 enter")
            }
            #expect(child.errors.contains("usermod -aG keybus,depot"))
            #expect(try Installed.dedicatedNodes() == [nodes[0].path, nodes[1].path])
            #expect(nodes.map(\.isGrabbed) == [true, true, false])
            let lines = try Child([
                "setpriv", "--reuid", "member", "--regid", "member", "--groups", "keybus,depot", "keybus", "lines",
            ])
            try Installed.awaitListeners(1)
            try nodes[0].type("y 2 enter")
            try lines.waitFor("z2\n")
            Installed.undoDedications()
            try waitUntil("the release") { try Installed.dedicatedNodes().isEmpty }
        }

        @Test func aSecondRunChangesOnlyWhatItIsGiven() throws {
            defer { Installed.undoDedications() }
            let scanner = try Installed.keyboard("a scanner", vendor: 0x05E0)
            func dedicate(_ flags: String) throws -> (errors: String, properties: String) {
                (
                    try shell("umask 077; keybus dedicate --install --device \(scanner.path) \(flags) 2>&1 >/dev/null"),
                    try shell("udevadm info -q property \(scanner.path) | sed -n s/^KEYBUS_//p | sort | xargs")
                )
            }
            #expect(try dedicate("--group till --accept gtin").errors.contains("is a virtual device"))
            let second = try dedicate("--optional")
            #expect(second.errors.contains("--group till --accept gtin") && !second.errors.contains("virtual"))
            #expect(second.properties == "DEDICATED=1 GROUP=till LINES=accept=gtin OPTIONAL=1")
            #expect(try dedicate("--reset --aim").properties == "DEDICATED=1 LINES=aim")
            #expect(try shell("stat -c %a /etc/udev/rules.d/90-keybus-*") == "644")
            #expect(try Installed.mayWriteToDevices())
        }

        @Test func aScannerInPOSModeIsToldToBeAKeyboard() throws {
            let descriptor: [UInt8] = [
                5, 0x8C, 9, 2, 0xA1, 1, 9, 0xFE, 0x15, 0, 0x26, 0xFF, 0, 0x75, 8, 0x95, 56, 0x81, 2, 0xC0,
            ]
            let scanner = try HIDKeyboard(name: Array("Xenon".utf8), descriptor: descriptor)
            let advice = "'Xenon' (1209:0002) is a scanner in HID POS mode"
            try waitUntil("the advice") { try shell("keybus status 2>&1 || :").contains(advice) }
            #expect(try shell("keybus dedicate --timeout 0.1 2>&1 || :").contains(advice))
            let keyboard = try HIDKeyboard(name: Array("Xenon".utf8))
            try waitUntil("the keyboard") { try shell("keybus list").contains("Xenon") }
            #expect(try !shell("keybus status 2>&1 || :").contains(advice))
            withExtendedLifetime((scanner, keyboard)) {}
        }

        @Test func theUndoGivesTheDeviceBackToLibinput() throws {
            defer { Installed.undoDedications() }
            try shell("keybus dedicate --install --model --device 05e0:0001 --end tab --prefix '%$' --aim 2>&1")
            let scanner = try Installed.keyboard("returned scanner", vendor: 0x05E0)
            let (libinput, lines) = (
                try Child(["stdbuf", "-oL", "libinput", "debug-events"]), try start("lines", "--json")
            )
            try libinput.waitFor("AT Translated")
            try Installed.awaitListeners(1)
            try scanner.type("tab")
            try scanner.type("+shift 5 4 -shift rightbrace +shift e -shift 0 4 2 tab")
            try lines.waitFor(#""symbology":"]E0""#)
            #expect(lines.output.contains(#""text":"42""#) && !libinput.output.contains("returned scanner"))
            Installed.undoDedications()
            try libinput.waitFor("returned scanner")
        }

        @Test func aShortcutAtTheQuestionTakesNoKeyboard() throws {
            defer { Installed.undoDedications() }
            let (keyboard, scanner) = (try Installed.keyboard(), try Installed.keyboard("the scanner", vendor: 0x05E0))
            try Installed.dedicate {
                try keyboard.type("+alt tab -alt enter")
                try scanner.type("4 0 0 6 enter")
            }
            #expect(try Installed.dedicatedNodes() == [scanner.path])
        }

        @Test func identicalUSBDevicesAreToldApartByTheirPorts() throws {
            defer { Installed.undoDedications() }
            try shell("qemu device_add usb-kbd,id=s1,serial=0; qemu device_add usb-kbd,id=s2,serial=0")
            func paths() throws -> [String] {
                try shell("keybus list").matches(of: /(\/dev\S+) +0627:0001/).map { String($0.1) }
            }
            let twins = try eventually("both") { try paths().count == 2 ? paths() : nil }
            let errors = try shell("keybus dedicate --install --device \(twins[0]) 2>&1")
            #expect(try errors.contains("stays in its port") && Installed.dedicatedNodes() == [twins[0]])
            try shell("qemu device_del s1; qemu device_del s2")
            try waitUntil("the unplugging") { try paths().isEmpty }
        }

        @Test func theOnlyKeyboardIsNotTakenUnasked() throws {
            let terminal = try Terminal(
                running: "keybus dedicate --install --device 'AT Trans*'; echo status $?; read x", columns: 200)
            #expect(try terminal.screen(with: "[y/N]").contains("is the only keyboard"))
            try terminal.type("Enter")
            try terminal.screen(with: "status 1")
            #expect(try Installed.dedicatedNodes().isEmpty)
        }
    }
}

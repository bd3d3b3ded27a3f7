import Foundation
import KeybusAPI
import KeybusCore
import KeybusSystem
import Testing

/// Tests under a real systemd, udev and system bus.
@Suite(.enabled(if: Project.guest == "systemd", "'make test' runs these inside a guest kernel")) enum SystemdKernelTests
{}

/// The package, as a machine without Swift has it.
enum Installed {
    static let socket = "/run/keybus/io.keybus.Service"

    static let packages = Project.root + "/.build/guest"
    /// Where the tests' own Swift programs find the runtime, which is hidden from the packages.
    static let swiftEnvironment = ["env", "LD_LIBRARY_PATH=/run/swift/linux"]

    static func package(_ version: Int) -> String { "\(packages)/keybus_\(version)_*.deb" }

    static func ensure() throws {
        guard !Files.mayExist("/usr/bin/keybus") else { return }
        let runtime = try #require(environment("SWIFT_RUNTIME"))
        try shell(
            "[ -d /run/swift ] || { mkdir /run/swift; mount --bind --make-private \(runtime) /run/swift; mount -t tmpfs none \(runtime); }"
        )
        try shortenPackageDatabase()
        try shell("dpkg -i \(package(1))")
        try User.make()
    }

    /// Each run of dpkg would read the file lists of all the host's packages and run their triggers, which is slow here.
    private static func shortenPackageDatabase() throws {
        try shell(
            """
            [ ! -d /run/dpkg ] || exit 0
            mkdir -p /run/dpkg/info /run/dpkg/triggers /run/dpkg/updates; cd /var/lib/dpkg
            cp status /run/dpkg; cp info/format info/dbus.* /run/dpkg/info; grep dbus triggers/File >/run/dpkg/triggers/File
            mount -t tmpfs none /var/lib/dpkg; cp -a /run/dpkg/. /var/lib/dpkg
            """)
    }

    static func status() throws -> Status { try #require(Status(json: Caller(socket).call("GetStatus"))) }
    static func awaitListeners(_ count: Int) throws {
        try waitUntil("\(count) listeners") { try status().listeners.count == count }
    }
    static func awaitAlerts(_ count: Int64) throws {
        try waitUntil("\(count) alerts") { try status().alertCount == count }
    }

    /// Starts a session of that user on that console, as the unit `consoleN`.
    static func logIn(_ user: String, on console: Int) throws {
        try shell(
            "systemd-run -q -u console\(console) -p User=\(user) -p PAMName=login -p TTYPath=/dev/tty\(console) -p StandardInput=tty "
                + "-E XDG_SEAT=seat0 -E XDG_VTNR=\(console) sleep 600")
        try waitUntil("the session") { try shell("loginctl").contains("tty\(console)") }
    }

    static func logOutEveryone() {
        _ = try? shell(
            """
            systemctl stop 'console[0-9].service'; loginctl terminate-seat seat0 || :
            while loginctl | grep -q seat0; do sleep 0.1; done; busybox chvt 1
            """)
    }

    static func bringToFront(_ console: Int) throws { try shell("busybox chvt \(console)") }

    /// A keyboard that the service has opened.
    static func keyboard(_ name: String = "test keyboard", vendor: UInt16 = 0x1209) throws -> TestKeyboard {
        let keyboard = try TestKeyboard(name, vendor: vendor)
        try waitUntil("the keyboard") {
            try Caller(socket).call("ListDevices").text.contains("\"\(name)\",\"path\":\"\(keyboard.path)\"")
        }
        return keyboard
    }
}

extension SystemdKernelTests {
    @Suite struct Service {
        init() throws { try Installed.ensure() }

        @Test func aUSBKeyboardReachesTheMonitorAndAnswersAnAlert() throws {
            let monitor = try User.typist.start("keybus", "monitor", "--json")
            try monitor.events(through: "ready")
            try shell("qemu device_add usb-kbd,id=k1")
            try monitor.events(through: "ready attached")
            let alert = try User.member.start("keybus", "alert", "Sure?")
            try Installed.awaitAlerts(1)
            // The first Enter ends the typing, and the second comes after a person's pause.
            try shell("qemu sendkey q; qemu sendkey ret; sleep 0.5; qemu sendkey ret")
            #expect(try alert.wait() == 0 && alert.output == "OK\n")
            #expect(try monitor.events(through: "-enter").downs.map(\.scan).starts(with: [0x70014, 0x70028]))
            #expect(try shell("keybus list --json --device '/dev/input/by-id/*QEMU*kbd' | wc -l") == "1")
            try shell("qemu device_del k1")
            try monitor.events(through: "detached")
            #expect(try !shell("journalctl -u keybus.service").contains("KEY_"))
        }

        @Test func itIsConfinedAndComesBackAfterAKill() throws {
            let monitor = try User.member.start("keybus", "monitor", "--json")
            try monitor.events(through: "ready")
            #expect(
                try shell("stat -c '%a %G' \(Installed.socket); stat -c %U /proc/$(systemctl show -P MainPID keybus)")
                    == "660 keybus\nkeybus")
            try shell(
                "systemd-analyze security --threshold=15 keybus.service | tail -1; systemctl kill -s KILL keybus.service"
            )
            try monitor.waitFor("lost")
            try monitor.events(through: "attached ready").expectBalanced()
        }

        @Test func aSecurityKeyIsIgnoredUntilARuleSaysOtherwise() throws {
            try Installed.awaitListeners(0)
            let key = try TestKeyboard("security key", vendor: 0x1050)
            try waitUntil("the report") { try shell("keybus list --all").contains("(security key): it is ignored") }
            for command in ["status", "monitor"] {
                #expect(
                    try User.member.failure(of: "keybus", command, "--device", key.path).contains(/^3 .*KEYBUS_IGNORE/))
            }
            try shell(
                #"echo 'ATTRS{name}=="security key", ENV{KEYBUS_IGNORE}="0"' >/etc/udev/rules.d/10-local.rules; udevadm control --reload; udevadm trigger -s input"#
            )
            try waitUntil("the device") { try shell("keybus list").contains("security key") }
        }

        @Test func aDedicatedDeviceStartsTheServiceAndKeepsToItself() throws {
            let rule =
                #"KERNEL=="event*", ATTRS{name}=="till scanner", ENV{KEYBUS_DEDICATED}="1", ENV{KEYBUS_GROUP}="till", ENV{KEYBUS_LAYOUT}="de""#
            try shell(
                "echo '\(rule)' >/etc/udev/rules.d/99-local.rules; udevadm control --reload; systemctl stop keybus.service"
            )
            let scanner = try TestKeyboard("till scanner")
            try waitUntil("the service") { try shell("systemctl show -P ActiveState keybus.service") == "active" }
            #expect(try scanner.isGrabbed && shell("udevadm info \(scanner.path)").contains("LIBINPUT_IGNORE_DEVICE=1"))
            let keyboard = try Installed.keyboard()
            let (lines, alert) = (
                try User.cashier.start("keybus", "lines"), try User.member.start("keybus", "alert", "?")
            )
            let monitor = try User.cashier.start("keybus", "monitor", "--json")
            try Installed.awaitListeners(2)
            try Installed.awaitAlerts(1)
            try keyboard.type("p w +shift")
            try scanner.type("y 1 enter")
            try lines.waitFor("\n")
            try keyboard.type("-shift esc")
            #expect(try (lines.output, monitor.events(through: "-esc").text) == ("z1\n", "z1\r\u{1B}"))
            #expect(try alert.wait() == 1)
        }
    }
}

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

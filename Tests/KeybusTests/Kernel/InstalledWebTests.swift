import Testing

extension SystemdKernelTests {
    @Suite struct Web {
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
    }
}

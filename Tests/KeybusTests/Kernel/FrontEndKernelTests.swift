import Foundation
import KeybusCore
import KeybusSystem
import Testing

extension Installed {
    /// Starts the bridge for that user.
    static func startBridge(for user: User) throws {
        try shell(
            """
            busybox ip link set lo up
            [ -e /usr/bin/keybus-web ] || dpkg -i \(packages)/keybus-web_1_*.deb
            systemctl start keybus-web@\(user).socket
            """)
    }

    static func stopBridge() { _ = try? shell("systemctl stop 'keybus-web@*'") }
}

extension SystemdKernelTests {
    /// The main job, and the promises that need real users, through all five front ends at once.
    @Suite struct FrontEnds {
        private let cashier =
            Installed.swiftEnvironment + ["setpriv", "--reuid", "cashier", "--regid", "cashier", "--init-groups"]

        init() throws { try Installed.ensure() }

        @Test func everyFrontEndKeepsEveryPromise() throws {
            defer {
                Installed.stopBridge()
                Installed.logOutEveryone()
                Installed.undoDedications()
                _ = try? shell("rm /etc/keybus/grants.d/cashier.conf; systemctl reload keybus")
            }
            try Installed.startBridge(for: .cashier)
            let keyboard = try Installed.keyboard()

            for reader in try FrontEnd.allCases.map({ try $0.start("chords", "grave", wrapper: cashier) }) {
                let advice = "echo cashier grave | sudo tee -a /etc/keybus/grants"
                #expect(try reader.process.wait() == 3 && reader.process.output.contains(advice), "\(reader)")
                #expect(
                    reader.process.output.contains("restart keybus-web@cashier") == (reader.frontEnd == .bridge),
                    "\(reader)")
            }

            // The scanner has never been plugged in, and the service has only its rule to go by.
            try shell(
                """
                keybus dedicate --install --model --device 05e0:0001 --group till 2>&1
                echo cashier grave >/etc/keybus/grants.d/cashier.conf; systemctl restart keybus
                """)
            let chords = try FrontEnd.allCases.map { try $0.start("chords", "grave", "grave:up", wrapper: cashier) }
            let scans = try FrontEnd.allCases.map { try $0.start("lines", wrapper: cashier) }
            try Installed.awaitListeners(10)
            let alert = try User.member.start("keybus", "alert", "Sure?")
            try Installed.awaitAlerts(1)
            try keyboard.type("enter +grave")
            #expect(try alert.wait() == 0)
            for reader in chords { try reader.wait(for: "chord grave") }

            try shell("systemctl restart keybus")
            for reader in chords { try reader.wait(for: "chord grave:up") }
            try Installed.awaitListeners(10)
            let scanner = try Installed.keyboard("late scanner", vendor: 0x05E0)
            try scanner.type("enter")
            try scanner.type("4 0 0 6 enter")
            for reader in scans { try reader.wait(for: "line 4006") }

            try keyboard.type("-grave +grave")
            for reader in chords { try reader.wait(for: "chord grave", count: 2) }
            try Installed.logIn("cashier", on: 3)
            for reader in chords {
                try reader.wait(for: "notice background")
                try reader.wait(for: "chord grave:up", count: 2)
            }
        }

        @Test func thePushToTalkClientLearnsItsKeyAndOutlivesARestart() throws {
            let (keyboard, client) = (try Installed.keyboard(), Project.root + "/examples/push-to-talk/push_to_talk.py")
            let python = ["env", "PYTHONPATH=\(Project.root)/python", "/usr/bin/python3", "-B", client]
            let refused = try User.member.start(python + ["rightalt"])
            #expect(try refused.wait() == 1 && refused.errors.contains("You lack the grant 'rightalt'"))
            defer { Installed.logOutEveryone() }
            let talker = try User.member.start(python)
            var expected = ""
            func expect(_ lines: String...) throws {
                expected += lines.map { $0 + "\n" }.joined()
                try waitUntil("'\(expected)' in '\(talker.output)'. \(talker.errors)") { talker.output == expected }
            }
            try expect("Press the key or the button that you want to talk with.")
            try keyboard.type("a f13")
            try expect("Hold f13 to talk.")
            try keyboard.type("+shift +f13")
            try expect("Microphone on")
            try shell("systemctl kill -s KILL keybus")
            try expect("Microphone off")
            try waitUntil("the client to listen again") { try keybus("status").output.contains("python3") }
            try keyboard.type("-f13 -shift +f13")
            try expect("Microphone on")
            try Installed.logIn("member", on: 3)
            try expect("Microphone off", "Another user is in front, so the key is off.")
            try Installed.bringToFront(3)
            try expect("You are in front again.")
        }
    }
}

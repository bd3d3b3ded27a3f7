import Foundation
import KeybusCore
import Testing

extension SystemdKernelTests {
    @Suite struct DBus {
        static let call = ["busctl", "call", "io.keybus.Service1", "/io/keybus/Service1", "io.keybus.Service1"]
        static let ask = call + ["PresentAlert", "ssasid", "Sure?", "", "2", "No", "Yes", "0", "0"]
        static let client = ["/usr/bin/python3", Project.root + "/Tests/Clients/dbus_client.py"]

        init() throws { try Installed.ensure() }

        @Test func aCallStartsTheServiceAndEnterAnswers() throws {
            try shell("systemctl stop keybus.service")
            #expect(
                try shell("busctl introspect io.keybus.Service1 /io/keybus/Service1").contains(
                    /\.PresentAlert +method +ssasid +is/))
            let (keyboard, alert) = (try Installed.keyboard(), try User.member.start(Self.ask))
            try Installed.awaitAlerts(1)
            try keyboard.type("enter")
            try alert.waitFor("is 1 \"enter\"\n")
            let bad = try User.member.start(Self.call + ["PresentAlert", "ssasid", "?", "", "1", "OK", "5", "0"])
            #expect(try bad.wait() != 0 && bad.errors.contains("'cancel'"))
        }

        @Test func signalsFollowTheAccessRules() throws {
            let keyboard = try Installed.keyboard()
            let (member, typist) = (
                try User.member.start(Self.client + ["subscribe"]), try User.typist.start(Self.client + ["subscribe"])
            )
            let (spy, example) = (
                try User.outsider.start(Self.client + ["eavesdrop"]),
                try User.member.start(Project.root + "/examples/python/dbus-keys.py")
            )
            try spy.waitFor("listening")
            try Installed.awaitListeners(3)
            try keyboard.type("p w +ctrl c -ctrl enter")
            #expect(try member.events(through: "-enter").keys == "+ctrl +c -c -ctrl +enter -enter")
            #expect(try typist.events(through: "-enter").text == "pw\u{3}\r")
            #expect(try example.wait() == 0 && example.output.hasSuffix("up 40 0 KEY_ENTER\n"))
            try spy.stop(with: SIGTERM)
            #expect(spy.output.hasSuffix("heard 0\n"))
            for (user, words, group) in [
                (User.outsider, ["subscribe"], "'keybus'"), (.member, ["subscribe", "a"], "'keybus-typing'"),
            ] {
                let refused = try user.start(Self.client + words)
                #expect(
                    try refused.wait() == 1 && refused.errors.contains("NotPermitted") && refused.errors.contains(group)
                )
            }
        }

        @Test func aRefusalThatComesWithALaterDeviceIsTold() throws {
            try Installed.awaitListeners(0)
            let client = try User.member.start(Self.client + ["await", "a"])
            try client.events(through: "ready")
            let keyboard = try TestKeyboard("awaited keyboard")
            try withExtendedLifetime(keyboard) { try client.waitFor("Subscribe io.keybus.Service1.NotPermitted") }
            try Installed.awaitListeners(0)
        }

        @Test func aSecondSubscriptionClosesTheFirst() throws {
            let (keyboard, client) = (try Installed.keyboard(), try User.member.start(Self.client + ["twice"]))
            try client.events(through: "ready")
            try keyboard.type("+f13")
            try client.waitFor("lost")
            let events = try client.events(through: "ready")
            #expect(events.keys == "+f13 ~f13 lost")
            events.expectBalanced()
        }

        @Test func aCallerThatLeavesLosesItsSubscriptionAndAlerts() throws {
            let children = [try User.member.start(Self.client + ["subscribe"]), try User.member.start(Self.ask)]
            try Installed.awaitListeners(1)
            try Installed.awaitAlerts(1)
            #expect(try User.outsider.start(Self.client + ["impostor"]).wait() == 0)
            #expect(try (Installed.status().listeners.count, Installed.status().alertCount) == (1, 1))
            for child in children { try child.stop(with: SIGKILL) }
            try Installed.awaitListeners(0)
            try Installed.awaitAlerts(0)
        }

        @Test func aStalledSubscriberGetsLostAndTheBusCanRestart() throws {
            let (keyboard, stalled) = (try Installed.keyboard(), try User.member.start(Self.client + ["stall"]))
            try Installed.awaitListeners(1)
            let witness = try Caller(Installed.socket)
            try witness.send("Subscribe", more: true)
            try witness.read(through: "ready")
            try keyboard.flood(witness: witness)
            kill(stalled.pid, SIGUSR1)
            let lost = try #require(try stalled.events(through: "lost").last)
            #expect(stalled.output.hasSuffix("\"received\": \(8000 - Int(lost.count))}\n"))

            try shell("systemctl restart dbus.service")
            try keyboard.type("f2")
            #expect(try witness.read(through: "-f2").transcript == "+f2 -f2")
            try Installed.awaitListeners(1)
            try waitUntil("the name") { try Child(Self.call + ["ListDevices"]).wait() == 0 }
        }
    }
}

import Foundation
import Keybus
import KeybusAPI
import Testing

/// The rules of prompts, as a client of D-Bus and the Swift library meet them.
@Suite struct PromptInterfaceTests {
    let scratch = Scratch()

    @Test func dbusEditsAPromptWhoseSecretIsThenWiped() throws {
        let address = "unix:path=" + scratch["bus"]
        let bus = try Child(["dbus-daemon", "--session", "--print-address", "--address=" + address])
        try bus.waitFor("\n")
        let service = try Served.idle(wrapper: ["env", "DBUS_SYSTEM_BUS_ADDRESS=" + address])
        func call(_ words: String) throws -> Child {
            let target = "busctl --address=\(address) call io.keybus.Service1 /io/keybus/Service1 io.keybus.Service1 "
            return try Child((target + words).split(separator: " ").map(String.init))
        }
        try waitUntil("the service on the bus") { try call("GetStatus").wait() == 0 }
        let secret = "q7w8e9r0t1y2u3i4o5p6a7s8d9f0g1h2"
        let prompt = try call("Present sa{sv} PIN 2 field s secret max x 32")
        try service.awaitAlerts(1)
        let steps = [
            "EditAlert xa{sv} 1 1 append s \(secret)", "EditAlert xa{sv} 1 1 append s x", "DismissAlert xi 1 1",
            "EditAlert xa{sv} 1 1 append s \(secret)", "EditAlert xa{sv} 1 2 append s x erase x 1",
            "DismissAlert xi 1 1",
        ]
        #expect(try steps.map { try call($0).wait() == 0 } == [true, false, false, true, true, true])
        #expect(try prompt.wait() == 0 && prompt.output.contains("\"\(secret.dropLast())x\""))
        let second = try call("Present sa{sv} PIN 1 field s secret")
        try service.awaitAlerts(1)
        #expect(try call("Dismiss xa{sv} 2 1 text s \(secret)").wait() == 0)
        #expect(try second.wait() == 0 && second.output.contains(secret))
        let search = "/usr/bin/python3 \(Project.root)/Tests/Clients/search_memory.py \(service.process.pid) s8d9f0g1h"
        try waitUntil("no copy") { try shell(search) == "0" }
        withExtendedLifetime(bus) {}
    }

    @Test func theBridgeKeepsNoCopyOfASecret() throws {
        let (service, secret) = (try Served.test(), "q7w8e9r0t1y2u3i4o5p6a7s8d9f0g1h2")
        let bridge = try Child([Project.built("keybus-web"), "--port", "0", "--socket", service.socket])
        try bridge.waitFor("\n")
        let port = String(try #require(bridge.output.matches(of: /:(\d+)/).last).1)
        let page = try Child(["/usr/bin/python3", Project.root + "/Tests/Clients/bridge_secret.py", port, secret])
        try page.waitFor(secret + "\n")
        let search = "/usr/bin/python3 \(Project.root)/Tests/Clients/search_memory.py \(bridge.pid) "
        try waitUntil("no copy") { try shell(search + "s8d9f0g1h") == "0" }
        #expect(try shell(search + service.socket) != "0", "The search missed a text that is there.")
        #expect(page.isRunning && service.process.isRunning)
    }

    @Test func swiftIsToldToAskAgain() async throws {
        let keyboard = try Keyboard(.script("1 dot 5 enter 2 enter"))
        var drawn: [String] = []
        let answer = try await keyboard.prompt(Alert("How many?"), digits: true) { state in
            let field = state.retry ? "again" : state.text ?? ""
            if field != drawn.last { drawn.append(field) }
        }
        #expect(answer.text == "2" && drawn == ["", "1", "15", "again", "2"])
    }

    @Test func swiftEditsAPromptAndIsToldOfARestart() async throws {
        let service = try Served.idle()
        let keyboard = try Keyboard(.socket(service.socket))
        let (states, sink) = AsyncStream.makeStream(of: Alert.Snapshot.self)
        let asking = Task { try await keyboard.prompt(Alert("Name?")) { sink.yield($0) } }
        for await state in states {
            if state.text == "", state.isGrabbed == true { try await keyboard.edit(state.id, append: "Adx") }
            if state.text == "Adx" { try await keyboard.edit(state.id, append: "a", erase: 1) }
            if state.text == "Ada" { break }
        }
        try service.restart()
        #expect(await #expect(throws: KeybusError.self) { try await asking.value }?.code == .serviceUnavailable)
        #expect(try await keyboard.status().alertCount == 0)
    }
}

import Foundation
import Testing

/// The files that 0.4.0 stores, which every later release must read as it does.
@Suite struct StoredSampleTests {
    let scratch = Scratch()

    @Test func aMaskedRecordingPlays() throws {
        let child = try keybus("replay", "--json", Project.sample("masked-0.4.0.evemu"))
        #expect(child.events.keys == "+a -a +enter -enter")
    }

    @Test func aBindingHasItsStallItsPrefixAndItsDeadKeys() throws {
        let service = try Served.test()
        let run = try service.client("run", Project.sample("desk-0.4.0.bindings"))
        try service.send("listener")
        try service.send("scan", #"A\~ 12"#, "--end", "none")
        try service.send("scan", "345")
        try run.waitFor("\n")
        #expect(run.output == "~12345\n")
    }

    @Test(arguments: ["cursor-0.3.0", "cursor-0.4.0"])
    func aCursorOfAServiceThatHasGoneTellsOfALoss(sample: String) throws {
        let cursor = try scratch.write(contents(of: Project.sample(sample)))
        let service = try Served.test()
        let lines = try service.client("lines", "--cursor-file", cursor, "--count", "1")
        try service.send("listener")
        try service.send("scan", "42")
        #expect(try lines.wait() == 0 && lines.output == "42\n" && lines.errors.contains("lost"))
    }

    @Test func aGrantAllowsAPrompt() throws {
        // A user that this machine lacks stands for the test's clients.
        let grants = text(of: Project.sample("grants-0.4.0")).replacing("nobody", with: "no-such-user")
        let file = try scratch.write(grants.utf8)
        let service = try Served(["--test", "--member", "--grants", file])
        let prompt = try service.client("prompt", "Count")
        try service.send("alert")
        try service.send("type", "12\n")
        #expect(try prompt.wait() == 0 && prompt.output == "12\n")
    }

    @Test(.enabled(if: geteuid() == 0)) func aPINLiftsTheFilter() throws {
        let pin = try scratch.write(contents(of: Project.sample("pin-0.4.0")))
        chmod(pin, 0o600)
        let service = try Served.test()
        let doorkeeper = try service.client("unblock", "--chord", "f2", "--pin-file", pin)
        try service.send("listener")
        try service.send("press", "f2")
        try service.send("alert")
        try service.send("type", "4711\n")
        let status = try service.call("GetStatus").text
        #expect(status.contains(#""unblocked":true"#) && doorkeeper.isRunning, "\(status)")
    }
}

import Foundation
import KeybusAPI
import KeybusSystem
import Testing

/// `keybus serve --test` and `keybus send`.
@Suite struct SendTests {
    /// Runs the script beside a test service, with `keybus` as a function.
    private func test(_ flags: String..., script: String) throws -> Child {
        try keybus(["serve", "--test"] + flags + ["--", "bash", "-ec", #"keybus() { "$KEYBUS" "$@"; }; "# + script])
    }

    @Test func aShellDrivesAReaderAndAnAlert() throws {
        let shell = try test(
            "--accept", "gtin", "--end", "tab", "--member",
            script: """
                keybus lines --count 1 & keybus send listener
                keybus send scan 96385075 --end tab; keybus send scan 96385074 --end tab; wait $!
                keybus send top
                keybus alert Print? --button Later --button Now & keybus send alert | grep -o '"title":"[^"]*"'
                keybus send press tab enter; wait $!
                echo "$KEYBUS_SOCKET" >&2; exit 7
                """)
        #expect(try shell.wait() == 7, "\(shell.errors)")
        #expect(shell.output == "96385074\n\"title\":\"Print?\"\nLater\n")
        let socket = try #require(shell.errors.split(separator: "\n").last)
        #expect(socket.hasSuffix("/socket") && !Files.mayExist(String(socket.dropLast("/socket".count))))
    }

    @Test func withNoCommandItPrintsItsSocketAndRunsUntilItIsStopped() throws {
        let service = try start("serve", "--test")
        try service.waitFor("/socket\n")
        let socket = service.output.trimmed
        #expect(try keybus("status", "--socket", socket).wait() == 0)
        #expect(try Caller(socket).call("io.keybus.Tools.CatchUp") == JSON([:]))
        let description = try shell("\(Project.python) -m varlink.cli help unix:\(socket)/io.keybus.Test")
        #expect(TestStep.Kind.allCases.allSatisfy { description.contains("method \($0.rawValue.capitalized)(") })
        #expect(try service.stop(with: SIGTERM) == 0 && !Files.mayExist(socket))
    }

    /// The client's own guard against a silent service runs in real time, and so does the second command's timeout.
    @Test func realTimeEndsNoAlert() throws {
        let shell = try test(
            script: """
                keybus alert Sure? --timeout 0.01 & alert=$!
                until keybus status --json | grep -q '"alerts":1'; do kill -0 $alert; done
                keybus wait f1 --timeout 0.5 || true
                keybus send top | grep -o '"remaining":[0-9.]*'; wait $alert || echo "status $?"
                """)
        #expect(shell.output == "\"remaining\":0.01\nstatus 5\n", "\(shell.errors)")
    }

    @Test func statusShowsWhatEachListenerHasAskedFor() throws {
        let service = try Served.test()
        let file = try service.scratch.write("f2:up true\nline true".utf8)
        var listeners: [Child] = []
        for words in [
            "wait Ctrl+F1 --device 'Test keybord' --device 'Test*'", "monitor --key esc --kind up", "run " + file,
        ] {
            listeners.append(try service.client(line: words))
            try service.send("listener", String(listeners.count))
        }
        let status = try keybus("status", "--socket", service.socket).output
        let expected = [
            "chords Ctrl+F1 from 'Test keybord' or 'Test*'.",
            "No device matches 'Test keybord'. Did you mean 'Test keyboard'?",
            "events (up, down) esc.", "lines; chords f2:up.",
        ]
        #expect(expected.allSatisfy(status.contains) && !status.contains("matches 'Test*'"), "\(status)")
    }

    @Test func noOtherServiceTakesAStep() throws {
        let service = try Served(playing: "f1")
        let refused = try keybus("send", "--socket", service.socket, "press", "a")
        #expect(try refused.wait() == 3 && refused.errors.contains("keybus serve --test"))
        #expect(try !service.call("org.varlink.service.GetInfo").text.contains("io.keybus.Test"))
    }

    @Test(arguments: [
        ("send pres a", "Did you mean 'press'"), ("send type a b", "quotes"), ("send wait soon", "wait SECONDS"),
        ("send unplug mouse", "keyboard|scanner"), ("send restart now", "doesn't fit"), ("send scan", "missing"),
        ("send type a --end tab", "for a scan"), ("send type ж", "no key for 'ж'"), ("serve --member", "Add --test"),
        ("serve -- true", "Add --test"), ("serve --test --replay x", "no effect"),
        ("serve --test --grants x", "--member"),
        ("serve --test --member --grants /nowhere", "/nowhere"),
    ])
    func aWrongLineNamesItsCause(words: String, cause: String) throws {
        let shell = try test(script: "keybus " + words)
        #expect(try shell.wait() == 2 && shell.errors.contains(cause), "\(shell.errors)")
    }
}

import Foundation
import KeybusAPI
import KeybusCore
import KeybusSystem
import Testing

/// The commands against a service that plays a recording, goes away or stands still.
@Suite struct ServiceTests {
    let scratch = Scratch()

    @Test(arguments: ["wait f1", "lines", "alert ?", "prompt ?", "wait f1 --device Test*"])
    func aTimeoutHoldsWhateverTheServiceDoes(command: String) throws {
        let service = try Served.idle()
        let words =
            [Project.keybus] + command.split(separator: " ").map(String.init) + [
                "--timeout", "0.2", "--socket", service.socket,
            ]
        #expect(try Child(words).wait() == 5)
        try service.process.whileStopped {
            let child = try Child(words)
            #expect(try child.wait() == 3 && child.errors.contains("doesn't answer"))
        }
    }

    @Test func aRestartStopsWhatAChordStartedAndWarnsAReaderOfLines() throws {
        let service = try Served(playing: "+f13 @9999 -f13")
        let wait = try service.client("wait", "--follow", "--json", "f13", "f13:up")
        try wait.waitFor("f13")
        let lines = try service.client("lines")
        try service.awaitListeners(2)
        try service.process.stop(with: SIGKILL)
        try wait.waitFor(#""device":1,"synthetic":true"#)
        #expect(wait.output.contains(#""chord":"f13:up""#))
        try waitUntil("the warning") { [lines, wait].allSatisfy { $0.errors.contains("vents were lost") } }
    }

    @Test func aStopSaysOnceThatSomethingMayBeMissing() throws {
        let service = try Served.test()
        let calls = [
            ("Subscribe", "{}"), ("WatchChords", #"{"chords":["f13","f13:up"]}"#), ("WatchLines", "{}"),
            ("WatchLines", #"{"after":""}"#), ("WatchAlerts", "{}"),
        ]
        let callers = try calls.map { method, parameters in
            let caller = try Caller(service.socket)
            _ = try caller.call(method, parameters, more: true)
            return caller
        }
        let monitor = try service.client("monitor", "--json")
        try service.send("listener", "5")
        try service.send("press", "f13:down")
        try service.process.stop(with: SIGTERM)
        let words = try callers.map { caller in
            var words: [String] = []
            while let reply = try caller.reply()?["parameters"] {
                let word = reply["event"]?["kind"] ?? reply["fired"]?["chord"] ?? reply["dropped"]?["code"]
                words.append(word?.decoded() ?? reply.text)
            }
            return words.joined(separator: " ")
        }
        #expect(words == ["attached ready down up lost detached detached", "f13 f13:up lost", "lost_events", "", ""])
        try service.restart()
        #expect(try monitor.events(through: "detached attached attached ready").keys == "+f13 ~f13 lost")
    }

    @Test func aServiceThatCannotStartDoesNotSpinUnderSystemd() throws {
        let start = monotonicNow()
        let words = ["serve", "--socket", scratch["socket"], "--replay", scratch["missing"]]
        let service = try keybus(words, environment: ["NOTIFY_SOCKET": scratch["systemd"]])
        #expect(try service.wait() == 3 && service.errors.contains("missing") && monotonicNow() - start >= .second)
    }

    @Test func dismissEndsTheTopAlertOrSaysThatThereIsNone() throws {
        let service = try Served.idle()
        let (lower, upper) = (try service.ask(), try service.ask())
        #expect(try service.client("dismiss", "--button", "Maybe").wait() == 2)
        #expect(try service.client("dismiss", "--button", "OK").wait() == 0 && upper.answer() == "dismissed 1")
        #expect(try service.client("dismiss", "1").wait() == 0 && lower.answer() == "dismissed -1")
        #expect(try [service.client("dismiss").wait(), service.client("dismiss", "1").wait()] == [3, 3])
    }

    @Test func aSecretIsWipedFromTheService() throws {
        let secret = "q7w8e9r0t1y2u3i4o5p6"
        let service = try Served(playing: secret.map(String.init).joined(separator: " ") + " enter @9999 f1")
        let prompt = try service.client("prompt", "PIN", "--secret")
        #expect(try prompt.wait() == 0 && prompt.output == secret + "\n")
        func copies(of text: String) throws -> String {
            try shell("/usr/bin/python3 \(Project.root)/Tests/Clients/search_memory.py \(service.process.pid) \(text)")
        }
        try service.awaitAlerts(0)
        #expect(try copies(of: secret) == "0")
        #expect(try copies(of: "'Test keyboard'") != "0", "The search missed a text that is there.")
    }

    @Test(arguments: ["EditAlert", "DismissAlert"]) func aSecretThatAClientGivesIsWipedToo(method: String) throws {
        let (service, secret) = (try Served.idle(), "q7w8e9r0t1y2u3i4o5p6a7s8d9f0g1h2")
        let (prompt, caller) = (try service.ask(#"{"title":"","field":"secret"}"#), try Caller(service.socket))
        func copies() throws -> String {
            try shell("/usr/bin/python3 \(Project.root)/Tests/Clients/search_memory.py \(service.process.pid) d9f0g1h2")
        }
        // The blanks make the service's buffer grow while the secret is in it.
        let (name, blanks) = (method == "EditAlert" ? "append" : "text", String(repeating: " ", count: 9000))
        #expect(try caller.call(method, #"{"id":1,"\#(name)":"\#(secret)"\#(blanks)}"#) == JSON([:]))
        if method == "EditAlert" {
            #expect(try copies() == "1", "The field has the only copy.")
            _ = try caller.call("DismissAlert", #"{"id":1,"index":1}"#)
        }
        #expect(try prompt.answer() == "dismissed 1")
        try waitUntil("no copy") { try copies() == "0" }
        withExtendedLifetime((prompt, caller)) {}
    }

    @Test(arguments: [SIGKILL, SIGTERM]) func aPauseHoldsThroughARestart(signal: Int32) throws {
        let service = try Served.idle()
        func isPaused() throws -> Bool { try service.call("GetStatus")["paused"] == .bool(true) }
        let owner = try service.client("pause")
        try waitUntil("the pause") { try isPaused() }
        try owner.whileStopped {
            try service.process.stop(with: signal)
            try service.restart()
            #expect(try isPaused())
        }
        try service.awaitListeners(1)
        try owner.stop(with: SIGTERM)
        try service.awaitListeners(0)
        #expect(try !isPaused())
        try service.restart()
        #expect(try !isPaused())
    }

    @Test func aMalformedOnewayCallGetsNoReply() throws {
        let service = try Served.idle()
        let caller = try Caller(service.socket)
        for rest in ["", #","method":1"#, #","method":"a.B","parameters":[]"#, #","method":"a.B","more":1"#] {
            caller.send(bytes: Array(#"{"oneway":true\#(rest)}"#.utf8) + [0])
        }
        #expect(try caller.call("GetStatus")["layout"] == .string("us"))
    }

    @Test func grantsAreReadAgainAndABadFileChangesNothing() throws {
        let (grants, user) = (try scratch.write("nobody-at-all a\n".utf8, to: "grants"), try shell("id -un"))
        let service = try Served(["--replay", scratch.recording(of: "-f1 @9999 f1"), "--grants", grants])
        let subscriber = try service.subscribe()
        func status() throws -> Child { try keybus("status", "--socket", service.socket) }
        #expect(
            try status().wait() == 3 && status().errors.contains(grants + ":1: ")
                && service.process.errors.contains(grants + ":1: "))
        for (text, problem) in [("\(user) grave\n", ""), ("\n\(user) nokey\n", ":2: ")] {
            _ = try scratch.write(text.utf8, to: "grants")
            kill(service.process.pid, SIGHUP)
            try waitUntil("the reload") {
                try problem.isEmpty ? status().errors == "" : status().errors.contains(problem)
            }
            #expect(try status().output.contains("granted grave"))
            withExtendedLifetime(subscriber) {}
        }
    }

    @Test func patternsThatWouldTakeLongAreRefused() throws {
        let service = try Served.idle()
        for (patterns, limit) in [
            ([String(repeating: "a", count: 257)], Limit.pattern),
            (Array(repeating: String(repeating: "*a", count: 100), count: 21), .globs),
        ] {
            #expect(
                try VarlinkError(reply: service.call("io.keybus.Tools.FindDevices", JSON(["devices": patterns]).text))
                    == VarlinkError(Refusal.limitExceeded(limit).error))
        }
    }

    @Test func theRecordingOfAServiceIsMaskedByItsKeymap() throws {
        let layout = ["--layout", "us,ca", "--variant", ",multix", "--options", "grp:caps_toggle"]
        let file = try scratch.recording(of: "capslock +rightctrl q -rightctrl +ctrl c -ctrl f1")
        let service = try Served(["--replay", file] + layout)
        for recorder in [
            try service.client("record"), try Child([Project.keybus, "record", "--replay", file] + layout),
        ] {
            try recorder.waitFor("KEY_F1 up")
            #expect(
                try keybus("replay", "--json", scratch.write(recorder.bytes)).events.downs.transcript
                    == "+a +rightctrl +a +ctrl +c +f1")
        }
    }

    @Test func aUsersOwnComposeFileChangesNoReplay() throws {
        _ = try scratch.write("<dead_acute> <e> : \"X\"\n".utf8, to: ".XCompose")
        let environment = ["HOME": scratch.path, "XCOMPOSEFILE": scratch[".XCompose"]]
        #expect(
            try keybus(
                ["lines", "--layout", "de", "--replay", scratch.recording(of: "equal e enter")],
                environment: environment
            ).output == "é\n")
    }

    @Test(
        arguments: [
            ("--count 1", "a enter b enter", 0, "a\n"), ("--count 2", "a enter", 5, "a\n"),
            ("--timeout 5", "a enter @9 b enter", 5, "a\n"),
            ("--null --end tab --map down=\\x1d\\n", "a down b tab", 0, "a\u{1D}\nb\0"),
            ("--gap 0.1", "1 2 @2 ! 3 4 @3 5", 0, "5\n"),
        ] as [(String, String, Int32, String)])
    func linesTakesItsFlags(flags: String, script: String, status: Int32, output: String) throws {
        let child = try keybus(
            ["lines", "--replay", scratch.recording(of: script)] + flags.split(separator: " ").map(String.init))
        #expect(try (child.wait(), child.output) == (status, output))
    }

    @Test func aReaderWithACursorFileGoesOnWhereTheLastOneStopped() throws {
        let recording = try scratch.recording(of: "-f1 @1.3 1 enter 2 enter 3 enter f1 @9999 f1")
        let service = try Served(["--replay", recording, "--dedicated", "*"])
        func next() throws -> Child {
            let child = try service.client("lines", "--count", "1", "--cursor-file", scratch["cursor"])
            try child.wait()
            return child
        }
        #expect(try (0..<3).map { _ in try next() }.map { $0.output + $0.errors } == ["1\n", "2\n", "3\n"])
        #expect(try shell("stat -c %a \(scratch["cursor"])") == "600")
        try service.restart()
        let child = try next()
        #expect(child.output == "1\n" && child.errors.ranges(of: "the service was away").count == 1)
    }

    @Test func aFileThatIsNoCursorIsLeftAsItIs() throws {
        let (scans, recording) = (try scratch.write("4006381333931\n".utf8), try scratch.recording(of: "1 enter"))
        let child = try keybus("lines", "--replay", recording, "--cursor-file", scans)
        #expect(
            try child.wait() == 2 && child.errors.contains("other than a cursor")
                && text(of: scans) == "4006381333931\n")
    }

    @Test func aWriteThatFailsLeavesNoPartOfItsLine() throws {
        let recording = try scratch.recording(of: String(repeating: "1 2 3 4 5 6 enter ", count: 3))
        let status = try shell(
            "prlimit --fsize=17 $KEYBUS lines --replay \(recording) 2>&1 >>\(scratch["scans"]) | cat || echo status $?")
        #expect(status.hasSuffix("status 3") && text(of: scratch["scans"]) == "123456\n123456\n")
    }

    @Test func aPrefixMayHaveAnEscape() throws {
        let child = try keybus(
            "lines", "--replay", scratch.recording(of: "+ctrl b -ctrl a enter"), "--prefix", "\\x02")
        #expect(child.output == "a\n" && child.errors == "")
    }

    @Test func dbusHasAllThatVarlinkHas() throws {
        let members =
            Interface.service.methods.flatMap { $0.busForms.map(\.name) } + ["FindDevices", "Resume", "Unsubscribe"]
        #expect(
            try shell("/usr/bin/python3 \(Project.root)/Tests/Clients/dbus_tour.py $KEYBUS") == """
                \(members.sorted().joined(separator: " "))
                Chord f13:up x
                Line 4242 Test scanner
                Chord f14:up at the second call
                TopAlert PIN
                Present enter 77
                TopAlert none
                DismissAlert io.keybus.Service1.NoSuchAlert
                WatchChords org.freedesktop.DBus.Error.InvalidArgs
                GetStatus 2 2
                Event paused
                Event resumed
                """)
    }
}

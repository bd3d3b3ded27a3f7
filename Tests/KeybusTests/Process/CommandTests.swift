import Foundation
import KeybusAPI
import KeybusCore
import KeybusSystem
import Testing

@Suite struct CommandTests {
    let scratch = Scratch()

    @Test func aRecordingEndsBalanced() throws {
        let file = try scratch.recording(of: "-enter *b +a +a +ctrl -a")
        let monitor = try keybus("monitor", "--json", "--replay", file)
        #expect(monitor.events.transcript == "attached ready +a ~a +a +ctrl -a ~ctrl detached")
        #expect(try keybus("monitor", "--raw", "--replay", file).bytes.count == 6 * 64)
        #expect(
            try keybus("replay", file, "--json", "--key", "ctrl+a", "--key", "leftctrl", "--kind", "up").events.keys
                == "~ctrl")
        #expect(try keybus("replay", file, "--json", "--count=2").events.keys == "+a ~a")
        #expect(try keybus("replay", file, "--json", "--device", "other").events.transcript == "ready")
        #expect(try keybus("replay", file, "--json", "--device", "1209:0001").events == monitor.events)
    }

    @Test func theTableIsAlignedAndPlainInAPipe() throws {
        let lines = try keybus("replay", scratch.recording(of: "+shift a brightnessdown")).output.split(separator: "\n")
        #expect(lines[4] == "   1.010000    1  down        30  KEY_A                 \"A\"     shift")
        #expect(lines[6] == "   1.030000    1  down       224  KEY_BRIGHTNESSDOWN            shift")
    }

    @Test(
        arguments: [
            ("monitor --jsn", 2, "'--jsn'. Did you mean '--json'?"), ("moniter", 2, "Did you mean 'monitor'?"),
            ("monitor --count", 2, "--count"),
            ("monitor --count x --replay F", 2, "'x'"), ("monitor --direct --replay F", 2, "two sources"),
            ("monitor --json --raw", 2, "two formats"),
            ("monitor --replay /missing", 3, "/missing"), ("monitor --socket /missing", 3, "/missing"),
            ("alert ? --socket /missing", 3, "systemctl"),
            ("monitor --replay F --layout xx", 3, "'xx'"), ("serve --replay F --layout de --variant xx", 3, "de(xx)"),
            ("monitor --replay F --options ctrl:nocap", 3, "ctrl:nocap"),
            ("monitor --replay F --speed 0", 2, "--speed"),
            ("monitor --replay F --key power:2s", 2, "long press"),
            ("monitor --socket /missing --layout de", 2, "--layout de"),
            ("alert", 2, "TITLE"), ("alert ? --replay F --default Maybe", 2, "Maybe"),
            ("alert ? --replay F --timeout -1", 2, "--timeout"),
            ("wait entr --replay F", 2, "'enter'"), ("wait cntrl+a --replay F", 2, "cntrl"),
            ("wait btn_touch --replay F", 2, "never read"), ("wait f1:dubble --replay F", 2, ":up, :double, :repeat"),
            ("wait sw_lid --replay F", 2, ":on or :off"),
            ("alert ? --replay F --key y=Maybe", 2, "Cancel, OK"), ("prompt ? --replay F --timeout 601", 2, "600"),
            ("lines --replay F --end none", 2, "--gap"), ("lines --replay F --map f8=\\q", 2, "\\xNN"),
            ("status --socket /missing", 3, "systemctl enable --now keybus.socket"),
            ("pause --socket /missing -- true", 3, "/missing"),
            ("record --replay F -o /dev/full", 3, "No space left"), ("record --replay F -o F", 2, "being read"),
            ("replay /tmp", 3, "/tmp"),
        ] as [(String, Int32, String)])
    func errorsNameTheirCause(command: String, status: Int32, message: String) throws {
        let file = try scratch.recording(of: "a")
        let child = try keybus(command.split(separator: " ").map { $0 == "F" ? file : String($0) })
        #expect(try child.wait() == status)
        #expect(child.errors.contains(message))
        #expect(child.output == "")
    }

    @Test(
        arguments: [
            ("alert ?", "enter", 0, "OK\n"), ("alert ?", "esc", 1, "Cancel\n"), ("alert ?", "tab enter", 1, "Cancel\n"),
            ("alert ?", "+enter", 5, ""),
            ("alert ? --button A --button B", "esc", 1, ""),
            ("alert ? --button A --button B --default A", "enter", 0, "A\n"),
            ("alert ? --button A --cancel No --json", "esc", 1, #"{"index":0,"button":"No","reason":"escape"}"# + "\n"),
            ("alert ? --timeout 60 --json", "a @62 enter", 5, #"{"index":-1,"reason":"timeout"}"# + "\n"),
            ("alert ? --arm 60", "esc @62 enter", 0, "OK\n"), ("alert ? --device other", "enter", 5, ""),
            ("wait Ctrl+T f1", "t +ctrl t -ctrl f1", 0, "Ctrl+T\n"), ("wait f1", "f2", 5, ""),
            ("wait f1 --timeout 60", "f2 @62 f1", 5, ""),
            ("wait --follow power power:2s", "power @2 +power @9 -power @10 +power", 0, "power\npower:2s\n"),
            ("lines --layout de", "y enter b", 0, "z\n"),
            (
                "lines --gap 0.1 --json", "a b", 0,
                #"{"time":1020000,"device":1,"text":"ab","info":{"id":1,"name":"Test keyboard","bus":3,"vendor":4617,"product":1,"dedicated":false}}"#
                    + "\n"
            ),
            (
                "list", "a", 0,
                "ID  NODE  VENDOR:PRODUCT  SERIAL  NAME\n1   -     1209:0001       -       Test keyboard\n"
            ),
        ] as [(String, String, Int32, String)])
    func commandsRunOnTheRecordingsClock(command: String, script: String, status: Int32, output: String) throws {
        let child = try keybus(
            command.split(separator: " ").map(String.init) + ["--replay", scratch.recording(of: script)])
        #expect(try (child.wait(), child.output) == (status, output))
    }

    @Test(arguments: [
        ("alert ?", "tab right enter", "OK\n"), ("wait power power:0.1s", "+power @99 -power", "power:0.1s\n"),
        ("lines --device *", "h i enter", "hi\n"), ("lines --device * --gap 0.3", "h i", "hi\n"),
        ("record", "f1", "KEY_F1 up"),
    ])
    func commandsRunOnTheService(command: String, script: String, output: String) throws {
        let service = try Served(playing: script)
        try Child(
            [Project.keybus] + command.split(separator: " ").map(String.init),
            environment: ["KEYBUS_SOCKET": service.socket]
        ).waitFor(output)
    }

    @Test(arguments: [
        ("wait --follow power power:0.5s", "+power @1.4 -power", "power\n"),
        ("lines --device * --gap 0.5", "1 @1.4 2 enter", "12\n"),
    ])
    func aStalledServiceIsNoSilence(command: String, script: String, output: String) throws {
        let service = try Served(playing: "@0.1 f1 @0.5 f1 @0.9 f1 @1 " + script)
        let child = try Child(
            [Project.keybus] + command.split(separator: " ").map(String.init),
            environment: ["KEYBUS_SOCKET": service.socket])
        try service.awaitListeners(1)
        try service.subscribe(#"{"keys":["power","1"]}"#).nextEvent()
        let stalledUntil = monotonicNow() + 600 * .millisecond
        try service.process.whileStopped { try waitUntil("the deadline to pass") { monotonicNow() > stalledUntil } }
        try child.waitFor("\n")
        #expect(child.output == output)
    }

    @Test func aListOfNothingBlamesThePattern() throws {
        #expect(
            try shell("$KEYBUS list --device nope --replay \(scratch.recording(of: "a")) 2>&1")
                .contains("No device matches --device. 'keybus list' shows the devices."))
    }

    @Test func aClosedPipeEndsTheMonitorQuietly() throws {
        let service = try Served.idle()
        #expect(
            try shell("$KEYBUS monitor --json --socket \(service.socket) 2>&1 | head -1 | cut -c1-18")
                == #"{"kind":"attached""#)
        #expect(
            try shell(
                "{ $KEYBUS replay \(scratch.recording(of: String(repeating: "a ", count: 9000))) | head -c1; } 2>&1")
                == "")
    }

    @Test func anInterruptedMonitorGivesTheUpsThatItOwes() throws {
        let service = try Served(playing: "+ctrl +f13 @9999 -f13")
        let monitor = try service.client("monitor", "--json")
        try monitor.events(through: "+f13")
        #expect(try monitor.stop() == 0)
        #expect(monitor.events.keys == "+ctrl +f13 ~ctrl ~f13")
    }

    @Test func aMonitorOutlivesTheServiceAndAnAlertDoesNot() throws {
        let service = try Served(playing: "+ctrl +enter @9999 -enter")
        let monitor = try service.client("monitor", "--json")
        try monitor.events(through: "+enter")
        let (ups, alert) = (try service.client("monitor", "--json", "--kind", "up"), try service.client("alert", "?"))
        try service.awaitAlerts(1)
        try ups.stop()
        try service.restart()
        let events = try monitor.events(through: "detached attached ready +ctrl +enter")
        #expect(
            events.transcript == "attached ready +ctrl +enter ~ctrl ~enter lost detached attached ready +ctrl +enter")
        #expect(events[5].flags == [])
        #expect(try (alert.wait(), alert.output) == (3, ""))
    }

    @Test func aPauseLastsWhileItsCommandRuns() throws {
        let service = try Served.idle()
        let subscriber = try service.subscribe()
        let pause = try service.client("pause", "--", "sh", "-c", "$KEYBUS status --socket \(service.socket); exit 7")
        #expect(try pause.wait() == 7)
        #expect(pause.output.contains("Typing:   paused") && pause.output.contains("holds a pause"))
        #expect(try subscriber.read(through: "resumed").transcript == "paused resumed")
    }

    @Test func namesAndAlertsAreNeverTerminalControls() throws {
        let file = try scratch.write(
            Array("N: a\u{1B}[2J\u{9B}b\n".utf8) + Keystrokes("enter").evemu.utf8.drop { $0 != UInt8(ascii: "I") })
        for command in [
            ["list"], ["list", "--json"], ["monitor"], ["monitor", "--json"], ["record"], ["status"],
            ["alert", "a\u{1B}[2J", "--button", "\u{9B}"],
        ] {
            let child = try keybus(command + ["--replay", file])
            #expect((child.output + child.errors).contains("[2J"), "\(command)")
            #expect(
                !(child.output + child.errors).unicodeScalars.contains { $0 == "\u{1B}" || $0 == "\u{9B}" },
                "\(command)")
        }
    }

    @Test func theManualAndTheCompletionsKnowEveryFlag() throws {
        let manual = try shell("$KEYBUS generate man | MANWIDTH=200 man --warnings -l - 2>&1")
        #expect(!manual.contains("warning:"))
        for command in [
            "serve", "monitor", "alert", "prompt", "dismiss", "wait", "lines", "replay", "record", "pause", "list",
            "status", "run", "dedicate", "unblock", "check", "reload",
        ] {
            let flags = try keybus(command, "--help").output.split(separator: "\n").filter { $0.hasPrefix("  --") }.map
            { $0.split(separator: " ")[0] }
            let offered = try complete(bash: "keybus \(command) --").split(separator: " ")
            #expect(!flags.isEmpty && flags.allSatisfy { manual.contains($0) && offered.contains($0) }, "\(command)")
        }
        #expect(try complete(bash: "keybus wait ctrl+volumeu") == "ctrl+volumeup")
        #expect(
            try shell(
                #"fish -c '$KEYBUS generate fish | source; complete -C "keybus monitor --key ctrl+volumeu"' | cut -f1"#)
                == "ctrl+volumeup")
        try shell("$KEYBUS generate zsh >\(scratch["_keybus"])")
        let terminal = try Terminal(running: "zsh -f", columns: 100)
        try terminal.type("fpath+=\(scratch.path); autoload compinit; compinit -u -D; echo loaded-$?", "Enter")
        try terminal.screen(with: "loaded-0")
        try terminal.type("keybus moni", "Tab", "--ke", "Tab", "ctrl+volumeu", "Tab")
        try terminal.screen(with: "keybus monitor --key ctrl+volumeup")
    }

    private func complete(bash line: String) throws -> String {
        try shell(
            "source <($KEYBUS generate bash); COMP_WORDS=(\(line)) COMP_CWORD=2; _keybus; echo \"${COMPREPLY[*]}\"")
    }

    @Test func installingAndUninstallingLeaveNothingBehind() throws {
        let make = "make -s -C \(Project.root) DESTDIR=\(scratch.path) PREFIX=/opt/kb"
        #expect(
            try shell("\(make) install-filter; grep ExecStart \(scratch.path)/opt/kb/lib/systemd/system/keybus.service")
                == "ExecStart=/opt/kb/bin/keybus serve")
        for name in ["keybus", "keybus-web"] {
            #expect(try shell("\(scratch.path)/opt/kb/bin/\(name) --version") == "\(name) \(keybusVersion)")
        }
        #expect(try shell("\(make) uninstall; find \(scratch.path) ! -type d") == "")
    }

    @Test func thePackagesPassLintian() throws {
        try shell(
            "cd \(Project.root); DEB_FOLDER=\(scratch.path) scripts/deb \(Project.keybus); lintian --fail-on error \(scratch.path)/*.deb"
        )
        #expect(
            try !shell("dpkg-deb -f \(scratch.path)/keybus_*.deb Depends; ldd $KEYBUS").lowercased().contains("swift"))
        let tops =
            "for deb in \(scratch.path)/*.deb; do dpkg-deb --fsys-tarfile $deb | tar -t; done | cut -d/ -f2 | sort -u | xargs"
        #expect(try shell(tops) == "etc usr")
    }

    @Test func theDemoShowsKeysAndAnAnswer() throws {
        let output = try shell("\(Project.root)/scripts/demo $KEYBUS")
        #expect(output.contains("KEY_ENTER") && output.hasSuffix("answered: Print"))
    }
}

import Foundation
import KeybusCore
import KeybusSystem
import Testing

@Suite struct RunTests {
    let scratch = Scratch()

    private func run(_ bindings: String, on script: String) throws -> Child {
        try keybus("run", scratch.write(bindings.utf8), "--replay", scratch.recording(of: script))
    }

    @Test(arguments: [
        ("power echo short\npower:2s echo long", "power @2 +power @5 -power", "short long"),
        ("f1 sleep 0.1; echo a\nKEY_F1 echo b\nf2 echo c", "f1 f2", "a b c"),
        ("f1 echo a\ndevice Test*\nf2 echo b\nline echo c", "f2 f1 x enter f2", "b a c b"),
        ("f13 echo on\nf13:up echo off", "f13 @2 +f13", "on off on off"),
        (
            "rel_dial:minus echo $KEYBUS_CHORD $KEYBUS_VALUE $KEYBUS_DEVICE", "rel_dial=-1",
            "rel_dial:minus -1 Test keyboard"
        ),
        ("line echo \"$KEYBUS_TEXT\"", "+shift 4 9 -shift i d +shift 0 -shift enter", "$(id)"),
        ("KEY_F1 2 echo $KEYBUS_VALUE#comment", "+f1 *f1 -f1", "2"),
        ("KEY_F1 1 echo plain\nKEY_F1+KEY_LEFTCTRL 1 echo left", "+ctrl f1 -ctrl +rightctrl f1 -rightctrl", "left"),
        ("KEY_F1+KEY_F2 0 echo both\nKEY_F2+KEY_F1 1 echo no", "f1 @2 +f2 f1 -f2", "both"),
        ("BTN_GAMEPAD 1 echo $TH_EVENT $TH_VALUE", "btn_south", "BTN_GAMEPAD 1"),
        ("KEY_C+KEY_LEFTCTRL 0 echo $TH_KEYSTATE", "+ctrl c", "KEY_LEFTCTRL+KEY_C"),
        ("* echo $KEYBUS_CHORD", "+ctrl f1", "ctrl+f1"),
        ("f13 echo on\ndebounce 0.02\nf13:up echo off", "+f13", "on off"),
        ("f13 echo on\ndevice Test*\nf13:up echo off", "+f13", "on off"),
        ("debounce 0.02\nf1 echo a", "f1 f1 @2 f1", "a a"),
        ("line --end tab --aim echo $KEYBUS_SYMBOLOGY $KEYBUS_TEXT", "rightbrace e 0 7 tab", "]e0 7"),
        ("KEY_F1 1 echo a", "f1 f1 @2 f1", "a a"), ("debounce 0\nKEY_F1 1 echo a", "f1 f1", "a a"),
        ("KEY_VOLUMEUP 1 echo a", "volumeup volumeup", "a a"), ("KEY_F1 1 echo a\nKEY_F1 2 echo a", "f1 f1", "a a"),
        ("SW_LID 1 echo shut", "sw_lid=1 sw_lid=0", "shut"),
    ]) func commandsRunForTheirKeys(bindings: String, script: String, expected: String) throws {
        let child = try run(bindings, on: script)
        #expect(try child.wait() == 0 && child.errors == "", "\(child.errors)")
        #expect(child.output.split(separator: "\n").joined(separator: " ") == expected)
    }

    @Test func aCommandsVariablesReplaceOnlyThoseOfTheSameName() throws {
        let bindings = try scratch.write("f1 tr '\\0' '\\n' </proc/$$/environ | grep ^KEYBUS_CHO | LC_ALL=C sort".utf8)
        let child = try keybus(
            ["run", bindings, "--replay", scratch.recording(of: "f1")],
            environment: ["KEYBUS_CHORD": "old", "KEYBUS_CHORDS": "long", "KEYBUS_CHOR": "short"])
        #expect(try child.wait() == 0 && child.output == "KEYBUS_CHOR=short\nKEYBUS_CHORD=f1\nKEYBUS_CHORDS=long\n")
    }

    @Test func aDeviceThatMatchesNothingGetsAWarningAndTheOthersRun() throws {
        let child = try run("f1 echo a\ndevice other\nf1 echo no", on: "f1")
        #expect(try child.wait() == 0 && child.output == "a\n" && child.errors.contains(":3: No device matches other"))
    }

    @Test func longPressesThatASettingPartsGetAWarning() throws {
        let child = try run("power echo a\ndebounce 0.02\npower:2s echo b", on: "f1")
        #expect(try child.wait() == 0 && child.errors.contains(":3: 'power:2s' and 'power' can both fire"))
    }

    @Test func aTriggerhappyLineIsNotWaitedFor() throws {
        let bindings = "KEY_F1 1 until [ -e \(scratch["b"]) ]; do sleep 0.01; done; echo a\nf2 touch \(scratch["b"])"
        #expect(try run(bindings, on: "f1 f2").output == "a\n")
    }

    @Test func aFailureIsNamedAndARecordingLosesNoCommand() throws {
        let child = try run("debounce 0\nf1 exit 7\nf2 printf x", on: "f1" + String(repeating: " f2", count: 300))
        #expect(child.errors.contains(":2: the command ended with status 7") && child.output.count == 300)
    }

    @Test func aLossAndADropAreWarnedOf() throws {
        let errors = try run("f1 true\nline true", on: "1 f8 2 enter f1 !").errors
        #expect(errors.contains("may have run no command") && errors.contains("--map 'f8="))
    }

    @Test func aFolderRunsAsTriggerhappysDoes() throws {
        _ = try scratch.write("KEY_F1 1 echo a\nABS_X 1 echo no\nKEY_NONESUCH 1 echo no\n".utf8, to: "a.conf")
        _ = try scratch.write("f2 echo b\n".utf8, to: "b.bindings")
        _ = try scratch.write("f1 echo no\n".utf8, to: "a.conf.dpkg-old")
        let child = try keybus("run", scratch.path, "--replay", scratch.recording(of: "f1 f2"))
        #expect(try child.wait() == 0 && child.output.split(separator: "\n").sorted() == ["a", "b"])
        #expect(
            child.errors.contains("a.conf:2: ABS_X is never read") && child.errors.contains("a.conf:3: Unknown key"))
    }

    @Test func everyNameThatTriggerhappyListsIsReadOrGetsAWarning() throws {
        let names = try shell("/usr/sbin/thd --listevents").split(separator: "\n")
        try #require(names.count > 500)
        let check = try keybus("run", "--check", scratch.write(names.map { "\($0) 1 true\n" }.joined().utf8))
        #expect(try check.wait() == 0, "\(check.errors)")
        #expect(check.errors.split(separator: "\n").allSatisfy { $0.contains("is never read") })
    }

    @Test(arguments: [false, true]) func aCheckSaysWhatWouldBeRefusedToAUser(asksService: Bool) throws {
        let service = try Served.idle()
        let file = try scratch.write("f1 x\ngrave x\nKEY_C+KEY_LEFTCTRL 1 x\nline x\n".utf8, to: "keys")
        let check = try keybus(
            "run", "--check", "--user", "nobody", file, "--socket", asksService ? service.socket : "/missing")
        #expect(try check.wait() == 2 && check.errors.matches(of: /keys:(\d)/).map(\.1) == ["2", "4"])
        #expect(check.errors.contains("echo nobody grave | sudo tee"))
        withExtendedLifetime(service) {}
    }

    @Test func noScanIsLostOrRepeatedAcrossReloads() throws {
        let codes = (1000..<1040).map(String.init)
        let script = codes.map { $0.map(String.init).joined(separator: " ") + " enter " }.joined()
        let service = try Served([
            "--replay", scratch.recording(of: "-f1 @1.3 " + script + "@9999 f1"), "--dedicated", "*", "--speed", "2",
        ])
        let child = try service.client("run", scratch.write("line echo $KEYBUS_TEXT".utf8))
        try service.awaitListeners(1)
        try waitUntil("the last scan in \(child.output)") {
            kill(child.pid, SIGHUP)
            return child.output.contains("1039")
        }
        #expect(child.output.split(separator: "\n").map(String.init) == codes)
        #expect(child.errors.ranges(of: "read again").count > 20 && !child.errors.contains("dropped"))
    }

    @Test func aPressWhileTheServiceTakesAReloadGetsOneUp() throws {
        let service = try Served.test()
        let file = try scratch.write("f13 echo on\nf13:up echo off\nf14 echo end".utf8)
        let child = try service.client("run", file)
        try service.awaitListeners(1)
        // The service gets the new stream and the press while `run` is stopped, and still has the old stream open.
        try service.process.whileStopped {
            let descriptors = child.descriptorCount
            kill(child.pid, SIGHUP)
            try waitUntil("the second connection") { child.descriptorCount > descriptors }
            try waitUntil("the request") { child.field("State").hasPrefix("S") }
            kill(child.pid, SIGSTOP)
        }
        try service.send("press", "f13:down")
        kill(child.pid, SIGCONT)
        try service.send("press", "f13:up", "f14")
        try child.waitFor("end\n")
        #expect(child.output == "on\noff\nend\n" && child.errors.contains("read again"))
    }

    @Test func anUpDoesNotWaitForAFullStandardError() throws {
        let (service, pipe) = (try Served.test(), try HeldPipe(isFull: true))
        let file = try scratch.write("f13 echo on; exit 1\nf13:up echo off".utf8)
        let child = try service.client(line: "run \(file) 2>\(pipe.path)")
        try service.send("listener")
        try service.send("press", "f13")
        try child.waitFor("on\noff\n")
        #expect(try child.stop(with: SIGTERM) == 0)
    }

    @Test func commandsRunAsAnotherUserOnlyForRoot() throws {
        let file = try scratch.write("KEY_F1 1 echo $(id -un) $(id -Gn) $USER".utf8)
        let child = try keybus("run", "--commands-as", "nobody", file, "--replay", scratch.recording(of: "f1"))
        #expect(try (child.wait(), child.output) == (geteuid() == 0 ? (0, "nobody nogroup nobody\n") : (2, "")))
        #expect(try keybus("run", "--commands-as", "nonesuch", file).errors.contains("no user 'nonesuch'"))
    }

    @Test func aCheckRunsNothingAndGivesTheLine() throws {
        let good = try keybus("run", "--check", scratch.write("\u{FEFF}f1\techo a\r\n".utf8))
        #expect(try good.wait() == 0 && good.output + good.errors == "")
        let bad = try keybus("run", "--check", scratch.write("\nf99 x".utf8, to: "bad"))
        #expect(try bad.wait() == 2 && bad.errors.contains("bad:2: Unknown key 'f99'"))
    }

    @Test func whatAPressStartedIsStoppedAtAReloadARestartAndAStop() throws {
        let service = try Served.test()
        let file = try scratch.write("f13 echo on\nf13:up echo off".utf8, to: "keys")
        func holdKey() throws {
            try service.send("listener")
            try service.send("press", "f13:down")
        }
        let child = try service.client("run", file)
        try holdKey()
        try child.waitFor("on\n")
        _ = try scratch.write("f13 echo ON\nf13:up echo OFF\nf99 x".utf8, to: "keys")
        kill(child.pid, SIGHUP)
        try waitUntil("the refusal") { child.errors.contains(/keys:3: .* The old bindings stay/) }
        #expect(child.output == "on\n")
        _ = try scratch.write("f13 echo ON\nf13:up echo OFF".utf8, to: "keys")
        kill(child.pid, SIGHUP)
        try child.waitFor("on\noff\n")
        try service.restart()
        try holdKey()
        try child.waitFor("off\nON\n")
        try service.restart()
        try holdKey()
        try child.waitFor("off\nON\nOFF\nON\n")
        try waitUntil("no zombie") { Files.text(at: "/proc/\(child.pid)/task/\(child.pid)/children") ?? "" == "" }
        #expect(try child.stop(with: SIGTERM) == 0 && child.output == "on\noff\nON\nOFF\nON\nOFF\n")
    }

    @Test func aStreamThatAStopCutOffBeforeItWasOpenStartsAfresh() throws {
        let service = """
            import json, socket
            server = socket.socket(socket.AF_UNIX); server.bind("\(scratch["socket"])"); server.listen(); print("up", flush=True)
            loss = {"event": {"kind": "lost", "time": 1}}
            for reply in loss, {}, {}:
                with server.accept()[0] as client:
                    print(bool(json.loads(client.recv(65536)[:-1])["parameters"].get("again")), flush=True)
                    client.sendall(json.dumps({"parameters": {"watch": 0, **reply}, "continues": True}).encode() + b"\\0")
            """
        let server = try Child(["/usr/bin/python3", "-c", service])
        try server.waitFor("up\n")
        let run = try Child([Project.keybus, "run", "--socket", scratch["socket"], scratch.write("f1 true".utf8)])
        #expect(try server.wait() == 0 && server.output == "up\nFalse\nFalse\nTrue\n", "\(server.output) \(run.errors)")
    }

    @Test func aReloadAcrossARestartHidesNoLoss() throws {
        let service = try Served.test()
        let child = try service.client("run", scratch.write("line echo \"$KEYBUS_TEXT\"".utf8))
        try service.send("listener")
        try service.send("scan", "1234")
        try child.waitFor("1234\n")
        kill(child.pid, SIGSTOP)
        try service.restart()
        for signal in [SIGHUP, SIGCONT] { kill(child.pid, signal) }
        try waitUntil("the reload") { child.errors.contains("have been read again") }
        #expect(child.errors.contains("may have been dropped"), "\(child.errors)")
    }

    @Test func aFullQueueDropsCommandsButNoUpThatIsOwed() throws {
        let service = try Served.test()
        let bindings = """
            f1 echo held; until [ -e \(scratch["go"]) ]; do sleep 0.01; done
            f13 :
            f13:up echo off
            debounce 0
            f2 printf x
            """
        let child = try service.client("run", scratch.write(bindings.utf8))
        try service.send("listener")
        try service.send(["press", "f13:down", "f1"])
        try child.waitFor("held\n")
        try service.send(["press"] + Array(repeating: "f2", count: 300) + ["f13:up"])
        try waitUntil("the warning") { child.errors.contains(":5: 256 commands are waiting") }
        // Its owed :up shows that the command has read every press.
        try child.waitFor("off\n")
        _ = try scratch.write([], to: "go")
        try waitUntil("every command") { child.output.count >= 265 }
        #expect(child.output == "held\noff\n" + String(repeating: "x", count: 256))
    }
}

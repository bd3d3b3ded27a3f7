import Foundation
import Keybus
import KeybusAPI
import KeybusSystem
import Testing

extension BareKernelTests {
    @Suite struct Devices {
        @Test func ps2AndUSBKeyboardsTypeAndHotplug() throws {
            let monitor = try start("monitor", "--direct", "--json")
            try monitor.events(through: "ready")
            let before = monotonicNow()
            try shell("qemu sendkey shift-a")
            let typed = try monitor.events(through: "-shift").downs[1]
            #expect((typed.text.description, typed.scan) == ("A", 0x1E))
            #expect((before...monotonicNow()).contains(typed.time))
            try shell("qemu device_add usb-kbd,id=k1")
            try monitor.events(through: "attached")
            try shell("qemu sendkey ret")
            #expect(try monitor.events(through: "-enter").last?.scan == 0x70028)
            try shell("qemu device_del k1")
            try monitor.events(through: "detached").expectBalanced()
        }

        @Test func everyUsageMatchesTheKernelsDecoding() throws {
            let service = try Served(["--device", "odd*"])
            let subscriber = try service.subscribe()
            let keyboard = try HIDKeyboard(name: Array("odd\u{1B}[2J\n".utf8) + [0xFF])
            try subscriber.read(through: "attached")
            #expect(subscriber.devices[0].identity.name == "odd\u{1B}[2J\n\u{FFFD}")
            #expect(try keybus("list", "--socket", service.socket).output.contains("odd\\x1b[2J\\x0a\u{FFFD}"))
            var lowest: [KeyCode: UInt16] = [:]
            for usage in UInt8(4)...0xE7 {
                try keyboard.tap(usage: usage)
                let (down, _) = (try subscriber.nextEvent(), try subscriber.nextEvent())
                #expect(down.scan == 0x70000 + UInt32(usage))
                if down.key.description != "KEY_UNKNOWN" { lowest[down.key] = lowest[down.key] ?? UInt16(usage) }
            }
            // The console has turned its locks on, and would light the LEDs of every later keyboard.
            for lock: UInt8 in [0x39, 0x47, 0x53] { try keyboard.tap(usage: lock) }
            #expect(lowest.count > 140)
            #expect(KeyCode.all.filter { $0.usage != lowest[$0] ?? 0 } == [])
        }

        @Test func keysHeldAtTheStartCountAndPublishNothing() throws {
            let keyboard = try TestKeyboard(extraCodes: [(0x11, 0), (0x11, 1)])
            try keyboard.type("+shift +enter led:num:1")
            let service = try Served(["--device", keyboard.path])
            let (subscriber, alert) = (try service.subscribe(), try service.ask())
            try keyboard.type("a *enter -enter -shift kp1 led:caps:1 b led:caps:0 c esc")
            let events = try subscriber.read(through: "-esc")
            #expect((events.keys, events.text) == ("+a -a +kp1 -kp1 +b -b +c -c +esc -esc", "A1Bc\u{1B}"))
            #expect(try alert.answer() == "escape 0")
        }

        @Test func oddDevicesWorkAndAMouseIsNone() throws {
            let pedal = try TestKeyboard("odd pedal", keys: [KeyCode(parsing: "f14")])
            let high = try TestKeyboard("odd remote", keys: [0x160, 0x2FF].map(KeyCode.init(rawValue:)))
            let mouse = try TestKeyboard("odd mouse", keys: [KeyCode(rawValue: 0x110)], extraCodes: [(2, 0)])
            let monitor = try start("monitor", "--direct", "--json", "--device", "odd *")
            try monitor.events(through: "ready")
            try pedal.type("f14")
            try high.type("ok 0x2ff")
            #expect(
                try monitor.events(through: "-0x2ff").transcript
                    == "attached attached ready +f14 -f14 +ok -ok +0x2ff -0x2ff")
            #expect(monitor.output.contains(#""key":"0x2ff","code":767,"usage":0"#))
            #expect(
                try keybus("list", "--direct", "--all").output.contains("\(mouse.path) (odd mouse): it has no keys"))
            for command in ["status", "monitor"] {
                let child = try keybus(command, "--direct", "--device", mouse.path)
                #expect(try child.wait() == 3 && child.errors.contains("buttons are not keys"))
            }
        }

        @Test func aNodeIsOpenedOnceItsPermissionsAreSet() throws {
            let first = try TestKeyboard()
            for command in ["monitor", "status", "list"] {
                #expect(
                    try User.member.failure(of: Project.keybus, command, "--direct").wholeMatch(
                        of: /(?s)3 .*usermod -aG input.*/) != nil)
            }
            chmod(first.path, 0o644)
            let monitor = try User.member.start(Project.keybus, "monitor", "--direct", "--json")
            try monitor.events(through: "attached ready")
            let second = try TestKeyboard()
            try waitUntil("the refusal") { monitor.errors.contains(second.path) }
            chmod(second.path, 0o644)
            try monitor.events(through: "ready attached")
        }

        @Test func aGrabWaitsForHeldKeysButNotForEver() throws {
            let (brief, stuck) = (try TestKeyboard("scanner brief"), try TestKeyboard("scanner stuck"))
            for scanner in [brief, stuck] { try scanner.type("+a") }
            let other = try Child([Project.keybus, "monitor", "--direct", "--json", "--device", brief.path])
            try other.events(through: "ready")
            try brief.type("+b -a")
            let service = try Served(["--dedicated", "scanner *"])
            try brief.type("-b")
            try other.events(through: "+b -b")
            for scanner in [brief, stuck] {
                try waitUntil("the grab") { try !service.call("GetStatus").text.isEmpty && scanner.isGrabbed }
            }
            #expect(service.process.errors.split(separator: "\n").allSatisfy { $0.hasSuffix("and is dedicated.") })
        }

        @Test func aFailedGrabIsReportedAndTriedAgain() throws {
            let scanner = try TestKeyboard("scanner")
            var started: Served?
            try scanner.underGrab { started = try Served(["--dedicated", "scanner"]) }
            let service = try #require(started)
            #expect(service.process.errors.contains("Cannot grab it"))
            let status = try keybus("status", "--socket", service.socket)
            #expect(try status.wait() == 3 && status.errors.contains("fuser"))
            try scanner.type("a")
            try waitUntil("the grab") { try keybus("status", "--socket", service.socket).wait() == 0 }
            #expect(scanner.isGrabbed)
        }

        @Test func commandsAndTheLibraryReadDevicesDirectly() async throws {
            let keyboard = try TestKeyboard()
            let alert = try Child([Project.keybus, "alert", "Sure?"], environment: ["KEYBUS_SOCKET": "/missing"])
            try waitUntil("the alert") { alert.errors.contains("[> OK <]") }
            try keyboard.type("enter")
            #expect(try alert.wait() == 0 && alert.output == "OK\n" && alert.errors.contains("directly"))
            var lines = [String]()
            for try await event in try Keyboard(.direct, layout: "de").events(devices: [keyboard.path]) {
                if event.kind == .ready { try keyboard.type("y enter") }
                lines += event.text.map { [$0] } ?? []
                if event.key == .enter { break }
            }
            #expect(lines == ["z", "\r"])
        }
    }

    @Suite struct Users {
        let keyboard: TestKeyboard
        let service: Served

        init() throws {
            try User.make()
            keyboard = try TestKeyboard()
            service = try Served(["--device", keyboard.path, "--layout", "de"])
        }

        @Test func eachUserSeesWhatTheirGroupsAllow() throws {
            let monitors = try [User.member, .typist].map {
                try $0.start(Project.keybus, "monitor", "--json", "--socket", service.socket)
            }
            try service.awaitListeners(2)
            try keyboard.type("+shift p -shift 1 space slash +rightalt q -rightalt")
            try monitors[1].events(through: "-rightalt")
            try keyboard.type("kp5 backspace capslock capslock +ctrl c -ctrl f5 enter")
            #expect(
                try monitors[0].events(through: "-enter").transcript
                    == "attached ready +ctrl +c -c -ctrl +f5 -f5 +enter -enter")
            #expect(try monitors[1].events(through: "-enter").text.hasPrefix("P1 -@"))
            let status = try keybus("status", "--socket", service.socket).output
            #expect(
                status.contains(/member +keybus monitor.* 0 +command keys/)
                    && status.contains(/typist +keybus monitor.* 0 +typing and/))
        }

        @Test func refusalsNameTheGroupToJoin() throws {
            for command in ["monitor", "status", "list"] {
                #expect(
                    try User.outsider.failure(of: Project.keybus, command, "--socket", service.socket).contains(
                        /^3 .*usermod -aG keybus outsider.*new login/))
            }
            #expect(
                try User.member.failure(of: Project.keybus, "lines", "--socket", service.socket).contains(
                    /^3 .*usermod -aG keybus-typing/))
            #expect(
                try User.member.failure(of: Project.keybus, "wait", "a", "--socket", service.socket).contains(
                    /^3 .*usermod -aG keybus-typing/))
            let waiting = try User.member.start(
                Project.keybus, "lines", "--socket", service.socket, "--device", "absent")
            try service.awaitListeners(1)
            #expect(waiting.isRunning)
        }

        @Test func oneUserCannotLockOutAnother() throws {
            let hog = try User.hog.start(Project.python, Project.root + "/Tests/Clients/hog.py", service.socket, "600")
            try hog.waitFor("\n")
            #expect(
                hog.output.hasPrefix("64 kept") && hog.output.contains(#""what":"connections of one user","limit":64"#))
            #expect(try User.member.failure(of: Project.keybus, "list", "--socket", service.socket) == "0 ")
            let root = try Child([Project.python, Project.root + "/Tests/Clients/hog.py", service.socket, "460"])
            try root.waitFor("\n")
            #expect(root.output.hasPrefix("448 kept") && root.output.contains(#""what":"connections","limit":512"#))
        }
    }
}

import Foundation
import KeybusAPI
import KeybusCore
import KeybusSystem
import Testing

extension BareKernelTests {
    @Suite struct Scanners {
        let service: Served

        init() throws { service = try Served(["--device", "test *"]) }

        /// A reader of lines that has had its first, empty reply.
        private func reader(_ options: String = "") throws -> Caller {
            let caller = try Caller(service.socket)
            let parameters = #"{"devices":["test *"]\#(options)}"#
            try #require(try caller.call("WatchLines", parameters, more: true) == .object([]))
            return caller
        }

        private func next(_ reader: Caller) throws -> String {
            let parameters = try #require(try reader.reply()?["parameters"])
            return try #require(try Item.read(parameters, as: .lines, at: 0)?.scan)
        }

        /// A scanner that the service has had open for long enough to know that it is between scans.
        private func settledScanner() throws -> TestKeyboard {
            let scanner = try TestKeyboard("test scanner")
            try waitUntil("the scanner") { try service.call("ListDevices").text.contains("scanner") }
            let subscriber = try service.subscribe()
            try scanner.type("enter")
            try subscriber.read(through: "-enter")
            return scanner
        }

        @Test func aScanThatBeginsBeforeItsNodeIsOpenIsDropped() throws {
            let (lines, subscriber) = (try reader(), try service.subscribe())
            let scanner = try service.process.whileStopped {
                let scanner = try TestKeyboard("test scanner")
                try scanner.type("4 0 0 6 3 8 1 3 3 +3")
                return scanner
            }
            try subscriber.read(through: "attached")
            try scanner.type("-3 9 3 1 enter 5 enter")
            #expect(try [next(lines), next(lines)] == ["!just_opened", "5"])
        }

        @Test func aReaderThatJoinsDuringAScanGetsNoTail() throws {
            let (scanner, subscriber) = (try settledScanner(), try service.subscribe())
            try scanner.type("4 0")
            try subscriber.read(through: "-0")
            let lines = try reader()
            try scanner.type("6 enter 5 enter")
            #expect(try [next(lines), next(lines)] == ["!begun_earlier", "5"])
        }

        @Test func aStallIsReportedAtOnceAndIsNoGap() throws {
            let scanner = try settledScanner()
            let (lines, subscriber) = (try reader(#","gap":0.5"#), try service.subscribe())
            let long = String(repeating: "7 ", count: 40)
            try scanner.type("1")
            try subscriber.read(through: "-1")
            let stalledUntil = monotonicNow() + 700 * .millisecond
            try service.process.whileStopped {
                try scanner.type(long)
                try waitUntil("the gap to pass") { monotonicNow() > stalledUntil }
            }
            #expect(try next(lines) == LineTests.lost)
            try scanner.type("2 enter 3 enter")
            #expect(try next(lines) == "3")
            // This stall loses the Enter, and the scan after it is clean.
            try service.process.whileStopped { try scanner.type(long + "enter") }
            #expect(try next(lines) == LineTests.lost)
            try scanner.type("4 enter")
            #expect(try next(lines) == "4")
        }

        @Test func aLongScanArrivesWhole() throws {
            let (scanner, frames) = (try settledScanner(), try Keystrokes("7").frames)
            let lines = try reader(#","stall":60"#)
            for index in 0..<6000 {
                try scanner.send(frames[index % 2].events)
                usleep(1000)
            }
            try scanner.type("enter")
            #expect(try next(lines) == String(repeating: "7", count: 3000))
        }
    }

    @Suite struct Triggerhappy {
        @Test func randomTriggersRunAsTheyDoUnderThd() throws {
            let seeds = environment("TRIGGER_SEEDS") ?? "1 2"
            let result = try shell(
                "/usr/bin/python3 -B \(Project.root)/Tests/Clients/beside_triggerhappy.py $KEYBUS \(seeds)")
            #expect(result.hasSuffix("commands ran alike"))
        }
    }

    @Suite struct Controls {
        @Test func aMouseIsOpenOnlyWhileAskedForAndWakesOnlyForThatButton() throws {
            let mouse = try TestKeyboard("test mouse", keys: [.btnLeft, .btnSide, .relX, .relY, .relWheel])
            let service = try Served(["--device", "test *"])
            func isOpen() throws -> Bool {
                try shell("ls -l /proc/\(service.process.pid)/fd").contains(mouse.path + "\n")
            }
            let plain = try service.subscribe()
            #expect(try service.call("ListDevices", #"{"controls":true}"#).text.contains("test mouse") && !isOpen())
            do {
                let side = try service.subscribe(#"{"keys":["btn_side","rel_x"]}"#)
                #expect(try side.devices.map(\.identity.name) == ["test mouse"] && isOpen())
                let noise =
                    try [InputEvent(time: 0, scan: 0x90001)] + Keystrokes("btn_left rel_x=1 rel_y=1 rel_wheel=1").events
                #expect(try service.process.wakeUps { for _ in 0..<50 { try mouse.send(noise) } } == 0)
                try mouse.type("btn_side")
                #expect(try side.read(through: "-btn_side").keys == "+btn_side -btn_side")
            }
            try waitUntil("the mouse to close") { try !isOpen() }
            let keyboard = try TestKeyboard()
            #expect(try plain.nextEvent().kind == .attached && plain.devices.map(\.identity.path) == [keyboard.path])
        }

        @Test func aSwitchSaysHowItStandsAtTheStartAndAfterALoss() throws {
            let panel = try TestKeyboard("test panel", keys: [.swLid, .relX, .btn0])
            try panel.type("sw_lid=1")
            let service = try Served(["--device", "test *", "--dedicated", "test *"])
            let subscriber = try service.subscribe(#"{"controls":true}"#)
            #expect(subscriber.events.transcript == "attached sw_lid=1? ready" && panel.isGrabbed)
            try panel.type("rel_x=-1 +btn_0")
            #expect(try subscriber.read(through: "+btn_0").keys == "rel_x=-1 +btn_0")
            try service.process.whileStopped {
                try panel.type("sw_lid=0 -btn_0 " + String(repeating: "rel_x=1 ", count: 200))
            }
            #expect(try subscriber.read(through: "sw_lid=0?").keys == "lost ~btn_0 sw_lid=0?")
        }

        @Test func aKeyThatIsRemappedWhileItsDeviceIsOpenArrives() throws {
            let service = try Served(["--device", "remap*"])
            let subscriber = try service.subscribe()
            let keyboard = try HIDKeyboard(name: Array("remap me".utf8))
            try subscriber.read(through: "attached")
            try HIDKeyboard.remap(try #require(subscriber.devices[0].identity.path), usage: 4, to: .macro1)
            try keyboard.tap(usage: 4)
            #expect(try subscriber.read(through: "-macro1").keys == "+macro1 -macro1")
        }
    }
}

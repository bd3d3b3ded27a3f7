import Foundation
import KeybusAPI
import KeybusCore
import Testing

/// Tests on a real kernel with no udevd, as in a container.
@Suite(.enabled(if: Project.guest == "plain", "'make test' runs these inside a guest kernel")) enum BareKernelTests {}

extension BareKernelTests {
    @Test(arguments: ["keybus", "keybus-web"]) static func argumentsArriveWhereProcIsNotMounted(name: String) throws {
        let hidingProc = "unshare --mount sh -c 'mount -t tmpfs none /proc; exec \(Project.built(name)) --version'"
        #expect(try shell(hidingProc) == "\(name) \(keybusVersion)")
    }

    @Test static func aDevicePastTheLimitIsListedAsLeftOpen() throws {
        let scratch = Scratch()
        // These have no blocked key, so none of them gets a twin.
        let crowd = try (0..<Limit.devices.value).map { try TestKeyboard("test \($0)", keys: [.f1]) }
        let service = try Served(["--device", "test *", "--filter", scratch.write("block f5".utf8)])
        let late = try TestKeyboard("test late", keys: [.f5])
        func status() throws -> Status { try #require(Status(json: service.call("GetStatus"))) }
        try waitUntil("the limit") {
            try status().unfiltered.contains { $0.name == "test late" && $0.reason == .limit }
        }
        crowd[0].unplug()
        try waitUntil("its twin") { try status().filtered.count == 1 && late.isGrabbed }
        #expect(try !status().unfiltered.contains { $0.reason == .limit })
    }

    @Test static func aDeviceThatCameWhileDescriptorsWereShortIsOpenedAfterwards() throws {
        let service = try Served(["--device", "test *"])
        let subscriber = try service.subscribe()
        try shell("prlimit --pid \(service.process.pid) --nofile=3:")
        let keyboard = try TestKeyboard()
        try waitUntil("the fault") { service.process.errors.contains("Raise the limit") }
        // The shortage outlasts the first try, for which the service has to wake.
        let wakeUps = try service.process.number("voluntary_ctxt_switches")
        try waitUntil("more tries") { try service.process.number("voluntary_ctxt_switches") > wakeUps + 2 }
        try shell("prlimit --pid \(service.process.pid) --nofile=1024:")
        try subscriber.read(through: "attached")
        try keyboard.type("f1")
        #expect(try subscriber.read(through: "-f1").keys == "+f1 -f1")
    }

    @Suite struct Faults {
        let keyboard: TestKeyboard
        let service: Served
        let subscriber: Caller
        let alert: Caller

        init() throws {
            keyboard = try TestKeyboard(extraCodes: [(2, 0), (1, 0x110)])
            service = try Served(["--device", "test *"])
            (subscriber, alert) = (try service.subscribe(), try service.ask())
        }

        /// After a fault the stream is balanced, no flag is left, and the alert is still open.
        private func expectAllIsWell(on keyboard: TestKeyboard, sourceLocation: SourceLocation = #_sourceLocation)
            throws
        {
            try keyboard.type("esc")
            let events = try subscriber.read(through: "-esc")
            #expect(events.keys == "+esc -esc" && events.downs[0].flags == [], sourceLocation: sourceLocation)
            subscriber.events.expectBalanced(sourceLocation: sourceLocation)
            #expect(try alert.answer() == "escape 0", sourceLocation: sourceLocation)
        }

        @Test func theKernelsQueueOverflows() throws {
            try keyboard.type("+ctrl")
            try subscriber.read(through: "+ctrl")
            let fifty = String(repeating: "a ", count: 50)
            try service.process.whileStopped { try keyboard.type(fifty + "-ctrl +enter " + fifty) }
            #expect(try subscriber.read(through: "~ctrl").transcript == "lost ~ctrl")
            try keyboard.type("*enter -enter")
            try expectAllIsWell(on: keyboard)
        }

        @Test func aKeyboardIsUnpluggedWithKeysHeld() throws {
            try keyboard.type("+enter +shift")
            try subscriber.read(through: "+shift")
            keyboard.unplug()
            #expect(try subscriber.read(through: "detached").transcript == "~enter ~shift detached")
            _ = try service.call("GetStatus")
            // Nothing but time can show that no timer is left.
            #expect(try service.process.wakeUps { usleep(1_500_000) } == 0)
            let next = try TestKeyboard()
            #expect(try subscriber.nextEvent().device == 2)
            try expectAllIsWell(on: next)
        }

        @Test func inhibitingReleasesSynthetically() throws {
            try keyboard.type("+enter")
            try subscriber.read(through: "+enter")
            try shell("echo 1 >\(keyboard.sysfs)/inhibited; echo 0 >\(keyboard.sysfs)/inhibited")
            #expect(try [subscriber.nextEvent()].transcript == "~enter")
            try expectAllIsWell(on: keyboard)
        }

        @Test(arguments: [false, true]) func ctrlIsReleasedUnderAnotherProgramsGrab(isRemapped: Bool) throws {
            let remapper = try TestKeyboard("test remapper")
            try subscriber.read(through: "attached")
            try keyboard.type("+ctrl")
            try subscriber.read(through: "+ctrl")
            try service.process.whileStopped {
                try keyboard.underGrab { try keyboard.type("-ctrl") }
                try (isRemapped ? remapper : keyboard).type("c")
            }
            let events = try subscriber.read(through: "-c")
            #expect((events.transcript, events.text) == ("~ctrl +c -c", "c"))
            try expectAllIsWell(on: keyboard)
        }

        @Test func aKeyReleasedUnderAGrabGetsItsUpWithNoNextKeyAndAHeldOneStays() throws {
            try keyboard.type("+enter +ctrl")
            try subscriber.read(through: "+ctrl")
            try keyboard.underGrab { try keyboard.type("-enter") }
            #expect(try [subscriber.nextEvent()].transcript == "~enter")
            // By the time that the service reads C, the kernel has Ctrl released. That must lose and invent nothing.
            try service.process.whileStopped { try keyboard.type("c v -ctrl x") }
            let events = try subscriber.read(through: "-x")
            #expect((events.transcript, events.text) == ("+c -c +v -v -ctrl +x -x", "\u{3}\u{16}x"))
            try expectAllIsWell(on: keyboard)
        }

        @Test func twoNodesAreMergedInTheOrderOfTheirKeys() throws {
            let other = try TestKeyboard("test modifiers", keys: [.leftControl])
            try subscriber.read(through: "attached")
            try service.process.whileStopped {
                for (device, script) in [
                    (keyboard, "a"), (other, "+ctrl"), (keyboard, "c"), (other, "-ctrl"), (keyboard, "b"),
                ] { try device.type(script) }
            }
            #expect(try subscriber.read(through: "-b").text == "a\u{3}b")
            try expectAllIsWell(on: keyboard)
        }

        @Test func aMouseOnTheSameNodeNeverWakesTheService() throws {
            let motion: [InputEvent] = [.init(time: 0, type: 2, code: 0, value: 1), .frameEnd(at: 0)]
            #expect(try service.process.wakeUps { for _ in 0..<200 { try keyboard.send(motion) } } == 0)
            #expect(
                try service.process.wakeUps {
                    try keyboard.type("f1")
                    try subscriber.read(through: "-f1")
                } > 0)
            try expectAllIsWell(on: keyboard)
        }

        @Test func sixtyDevicesComeAndGoWithKeysHeld() throws {
            func churn(_ count: Int) throws {
                for round in 0..<count {
                    let visitor = try TestKeyboard("test visitor", keys: [.leftShift, .enter])
                    if round % 3 == 0 {
                        try waitUntil("the visitor") { try service.call("ListDevices").text.contains(visitor.path) }
                    }
                    try visitor.type("+shift +enter")
                }
                try waitUntil("the last to go") { try !service.call("ListDevices").text.contains("visitor") }
            }
            let descriptors = service.process.descriptorCount
            try churn(10)
            let memory = try service.process.number("RssAnon")
            try churn(60)
            try waitUntil("the descriptors to close") { service.process.descriptorCount <= descriptors }
            #expect(try service.process.number("RssAnon") - memory < 200)
            try keyboard.type("f1")
            #expect(try subscriber.read(through: "-f1").keys.contains("~enter"))
            try expectAllIsWell(on: keyboard)
        }

        @Test func aStalledSubscriberCostsTheOthersNothing() throws {
            let stalled = try service.subscribe()
            try keyboard.type("+f2")
            try subscriber.read(through: "+f2")
            try keyboard.flood(witness: subscriber)
            try keyboard.type("-f2")
            try subscriber.read(through: "-f2")
            let events = try stalled.read(through: "-f2")
            #expect(events.suffix(2).transcript == "lost -f2")
            #expect(events.reduce(0) { $0 + ($1.kind.isKey ? 1 : Int($1.count)) } == 8002)
            stalled.events.expectBalanced()
            try expectAllIsWell(on: keyboard)
        }
    }
}

import Foundation
import KeybusAPI
import KeybusCore
import Testing

extension BareKernelTests {
    @Suite struct Grabs {
        let keyboard: TestKeyboard
        let desktop: Desktop
        let service: Served

        init() throws {
            keyboard = try TestKeyboard()
            (desktop, service) = (try Desktop(keyboard), try Served(["--device", "test *"]))
        }

        private func grab(_ rest: String = "") throws -> Caller {
            try service.ask(#"{"title":"?","grab":true\#(rest)}"#)
        }

        @Test func theDesktopSeesNeitherTheAnswerNorAStuckKey() throws {
            let (subscriber, button) = (try service.subscribe(), try TestKeyboard("test power", keys: [.power]))
            try keyboard.type("+shift")
            try subscriber.read(through: "+shift")
            let alert = try grab(#","keys":{"f1":1}"#)
            try keyboard.type("-shift")
            try alert.awaitGrab()
            let latecomer = try TestKeyboard("test latecomer")
            try alert.awaitGrab()
            #expect(latecomer.isGrabbed && !button.isGrabbed)
            try keyboard.type("capslock a enter f1")
            #expect(try alert.answer() == "key 1")
            try keyboard.type("b")
            let events = try subscriber.read(through: "-b")
            #expect((events.keys, events.text, desktop.keys) == ("-shift +b -b", "b", "+shift -shift +b -b"))
            #expect(!latecomer.isGrabbed)
        }

        @Test func keysThatAreStillQueuedAreReadAheadOfTheGrab() throws {
            let subscriber = try service.subscribe()
            try keyboard.type("+shift")
            try subscriber.read(through: "+shift")
            let alert = try Caller(service.socket)
            _ = try alert.call("GetStatus")
            try service.process.whileStopped {
                try keyboard.type("-shift a b")
                try alert.send(
                    "io.keybus.Service.PresentAlert", #"{"title":"?","grab":true,"keys":{"f1":1}}"#, more: true)
            }
            try alert.awaitGrab()
            try keyboard.type("f1")
            #expect(try alert.answer() == "key 1")
            try keyboard.type("c")
            #expect(try subscriber.read(through: "-c").keys == "-shift +a -a +b -b +c -c")
        }

        @Test func aPromptsTextReachesNobodyElse() throws {
            let (subscriber, lines) = (try service.subscribe(), try service.client("lines", "--device", "*"))
            try service.awaitListeners(2)
            let prompt = try service.client("prompt", "PIN", "--secret")
            try waitUntil("the field") { prompt.errors.contains("█") }
            try keyboard.type("1 kp2 3 enter")
            #expect(try prompt.wait() == 0 && prompt.output == "123\n")
            try keyboard.type("4 enter")
            try lines.waitFor("\n")
            #expect(
                try (subscriber.read(through: "-enter").text, lines.output, desktop.keys) == (
                    "4\r", "4\n", "+4 -4 +enter -enter"
                ))
            #expect(!prompt.errors.contains("123") && service.process.errors == "")
        }

        @Test func aPrintedFieldIsShownAsLiveWhenALateGrabComes() throws {
            try keyboard.type("+shift")
            let prompt = try service.client("prompt", "PIN")
            try waitUntil("the box") { prompt.errors.contains("PIN") }
            try keyboard.type("-shift")
            try waitUntil("the field") { prompt.errors.contains("█") }
            #expect(prompt.errors.ranges(of: "PIN").count == 2)
        }

        @Test(arguments: ["kill the owner", "stop the owner", "kill the service"]) func nobodyIsLockedOut(
            by fault: String
        ) throws {
            let owner = try service.client("prompt", "?")
            try waitUntil("the field") { owner.errors.contains("█") }
            #expect(keyboard.isGrabbed)
            kill(
                fault == "kill the service" ? service.process.pid : owner.pid,
                fault == "stop the owner" ? SIGSTOP : SIGKILL)
            if fault == "stop the owner" { try keyboard.type("esc") }
            try waitUntil("the release") { !keyboard.isGrabbed }
            #expect(desktop.keys == "")
        }

        @Test func aRemappersGrabAndAKeyHeldForEverOnlyDelayIt() throws {
            let remapped = try TestKeyboard("test remapped")
            try waitUntil("the device") { try service.call("ListDevices").text.contains("remapped") }
            try keyboard.type("+ctrl")
            try remapped.underGrab {
                let alert = try grab()
                try alert.awaitGrab()
                try keyboard.type("esc")
                #expect(try alert.answer() == "escape 0" && !keyboard.isGrabbed)
            }
        }

        @Test func holdingEscStopsAnOwnerThatAsksAgainAndAgain() throws {
            let alert = try grab()
            try alert.awaitGrab()
            try keyboard.type("+esc")
            #expect(try alert.answer() == "escape 0")
            #expect(try service.call("PresentAlert", #"{"title":"?","grab":true}"#).text.contains("LimitExceeded"))
            try keyboard.type("*esc -esc")
            try waitUntil("the release") { !keyboard.isGrabbed }
            #expect(desktop.keys == "")
        }

        @Test func aStoppedServiceLetsGoEvenWithoutSystemd() throws {
            let alert = try grab()
            try alert.awaitGrab()
            kill(service.process.pid, SIGSTOP)
            #expect(try service.process.wait() == -SIGKILL && !keyboard.isGrabbed)
        }
    }
}

import Foundation
import KeybusAPI
import KeybusCore
import KeybusSystem
import Testing

@Suite struct BusTests {
    @Test func anIndependentClientIntrospectsAndStreams() throws {
        let service = try Served(playing: "enter")
        #expect(
            try shell("\(Project.python) \(Project.root)/Tests/Clients/independent_varlink.py \(service.socket)") == """
                org.varlink.service GetInfo GetInterfaceDescription
                io.keybus.Service DismissAlert EditAlert GetStatus ListDevices Pause PresentAlert Subscribe WatchAlerts WatchChords WatchLines
                io.keybus.Tools CatchUp CheckBindings FindDevices GetLayout ListSkippedNodes PairChords Reload SubscribeToMask Unblock UnblockByPIN WatchBindings
                Test keyboard us
                OK
                """)
        let second = try Served(playing: "h i enter")
        #expect(
            try shell(
                "KEYBUS_SOCKET=\(second.socket) \(Project.python) \(Project.root)/examples/python/varlink-keys.py")
                == "KEY_H\nKEY_I\nKEY_ENTER")
    }

    @Test(arguments: [
        ("PresentAlert", #"{}"#, "title"), ("PresentAlert", #"{"title":1}"#, "title"),
        ("PresentAlert", #"{"title":"","buttons":[1]}"#, "buttons"),
        ("PresentAlert", #"{"title":"","cancel":2}"#, "cancel"),
        ("PresentAlert", #"{"title":"","cancel":1e30}"#, "cancel"),
        ("PresentAlert", #"{"title":"","focus":-1}"#, "focus"),
        ("PresentAlert", #"{"title":"","timeout":-1}"#, "timeout"),
        ("PresentAlert", #"{"title":"","timeout":1e999}"#, "timeout"),
        ("PresentAlert", #"{"title":"","arm":1e18}"#, "arm"),
        ("Subscribe", #"{"keys":["nokey"]}"#, "keys"), ("Subscribe", #"{"keys":["power:2s"]}"#, "keys"),
        ("Subscribe", #"{"key":["a"]}"#, "key"),
        ("Subscribe", #"{"kinds":["sideways"]}"#, "kinds"), ("Subscribe", #"[]"#, "parameters"),
        ("DismissAlert", #"{"id":1,"index":0,"button":"OK"}"#, "button"),
        ("PresentAlert", #"{"title":"","keys":{"y":2}}"#, "keys"),
        ("PresentAlert", #"{"title":"","grab":true,"timeout":601}"#, "timeout"),
        ("PresentAlert", #"{"title":"","field":"pin"}"#, "field"),
        ("PresentAlert", #"{"title":"","field":"text","max":1025}"#, "max"),
        ("WatchChords", #"{"chords":["f1:sideways"]}"#, "chords"), ("WatchChords", #"{"chords":[]}"#, "chords"),
        ("WatchLines", #"{"end":["none"]}"#, "gap"), ("WatchLines", #"{"map":{"nokey":""}}"#, "map"),
        ("WatchLines", #"{"end":["tab:up"]}"#, "end"),
    ])
    func aBadParameterIsNamed(method: String, parameters: String, name: String) throws {
        let service = try Served.idle()
        let caller = try Caller(service.socket)
        let error = try #require(try VarlinkError(reply: caller.call(method, parameters, more: true)))
        #expect(error.name == "org.varlink.service.InvalidParameter" && error.parameters["parameter"] == .string(name))
        #expect(error.parameters["message"] != nil)
        #expect(try caller.call("GetStatus")["alerts"] == .integer(0))
    }

    @Test(arguments: [
        (#"{"title":"","timeout":31622401}"#, "366 days"), (#"{"title":"","message":1}"#, "Give a string"),
        (String(repeating: "[", count: 32) + String(repeating: "]", count: 32), "32 levels"), ("{", "one JSON object"),
    ]) func anErrorNamesItsLimitOrItsCause(parameters: String, cause: String) throws {
        let reply = try Served.idle().call("PresentAlert", parameters)
        #expect(VarlinkError(reply: reply)?.error.description.contains(cause) == true, "\(reply.text)")
    }

    @Test func badMessagesGetAnErrorAndEveryoneCarriesOn() throws {
        let service = try Served.idle()
        let subscriber = try service.subscribe()
        let messages: [([UInt8], String)] = [
            ([], "InvalidParameter"), (Array("hello".utf8), "InvalidParameter"),
            (Array(#"{"method":""#.utf8) + [0xFF, 0x22, 0x7D], "InvalidParameter"),
            (Array(repeating: 0x5B, count: 60_000), "InvalidParameter"),
            (Array(repeating: 0x20, count: 4 << 20), "LimitExceeded"),
            (Array(#"{"method":"io.keybus.Service.Subscribe"}"#.utf8), "ExpectedMore"),
            (Array(#"{"method":"io.keybus.Service.X"}"#.utf8), "MethodNotFound"),
            (Array(#"{"method":"com.example.X"}"#.utf8), "InterfaceNotFound"),
            (
                Array(#"{"method":"io.keybus.Service.DismissAlert","parameters":{"id":9,"index":0}}"#.utf8),
                "NoSuchAlert"
            ),
        ]
        for (message, error) in messages {
            let caller = try Caller(service.socket)
            caller.send(bytes: message + [0])
            #expect(
                try caller.reply().flatMap(VarlinkError.init(reply:))?.name.hasSuffix("." + error) == true, "\(error)")
        }
        _ = try service.call("Pause", "{}")
        _ = try Caller(service.socket).call("Pause", more: true)
        #expect(try subscriber.read(through: "resumed").transcript == "paused resumed")
    }

    @Test func callsComeByteByByteBackToBackOrOneway() throws {
        let service = try Served.test()
        let caller = try Caller(service.socket)
        for byte in #"{"method":"io.keybus.Service.GetStatus"}"#.utf8 + [0] { caller.send(bytes: [byte]) }
        #expect(try caller.reply()?["parameters"]?["layout"] == .string("us"))
        let calls = [#""GetStatus","oneway":true"#, #""PresentAlert","parameters":{"title":""}"#, #""ListDevices""#]
        caller.send(bytes: calls.flatMap { Array(#"{"method":"io.keybus.Service.\#($0.dropFirst())}"#.utf8) + [0] })
        caller.stopWriting()
        try service.send("alert")
        try service.send("press", "enter")
        #expect(try caller.answer() == "enter 1")
        #expect(try caller.reply()?["parameters"]?["devices"] != nil)
        #expect(try caller.reply() == nil)
    }

    @Test func aCallerThatNeverReadsIsNoLongerRead() throws {
        let service = try Served.idle()
        let (caller, before) = (try Caller(service.socket), try service.process.number("RssAnon"))
        let call =
            Array(
                #"{"method":"org.varlink.service.GetInterfaceDescription","parameters":{"interface":"io.keybus.Service"}}"#
                    .utf8) + [0]
        let flood = Array(repeatElement(call, count: 2000).joined())
        var sent = 0
        for _ in 0..<200 {
            sent += caller.send(bytes: Array(flood[(sent % call.count)...]), waits: false)
            _ = try service.call("GetStatus")
        }
        #expect(sent < 1 << 20)
        #expect(try service.process.number("RssAnon") - before < 1024)
    }

    @Test func everyLimitOfAnAlertIsNamed() throws {
        let service = try Served.idle()
        func refusal(_ parameters: JSON) throws -> VarlinkError? {
            try VarlinkError(reply: Caller(service.socket).call("PresentAlert", parameters.text, more: true))
        }
        func letters(_ count: Int) -> String { String(repeating: "é", count: count) }
        #expect(
            try refusal(
                JSON([
                    "title": letters(256), "message": letters(4096),
                    "buttons": Array(repeating: letters(256), count: 16),
                ])) == nil)
        #expect(
            try refusal(JSON(["title": letters(257)]))
                == VarlinkError(Refusal.limitExceeded(Limit("title characters", 256)).error))
        #expect(
            try refusal(JSON(["title": "", "message": letters(4097)]))
                == VarlinkError(Refusal.limitExceeded(Limit("message characters", 4096)).error))
        #expect(
            try refusal(JSON(["title": "", "buttons": [letters(257)]]))
                == VarlinkError(Refusal.limitExceeded(Limit("label characters", 256)).error))
        #expect(
            try refusal(JSON(["title": "", "buttons": Array(repeating: "", count: 17)]))
                == VarlinkError(Refusal.limitExceeded(Limit("buttons", 16)).error))
        try service.awaitAlerts(0)
        let open = try (0..<64).map { _ in try service.ask() }
        #expect(try refusal(JSON(["title": ""])) == VarlinkError(Refusal.limitExceeded(Limit("alerts", 64)).error))
        withExtendedLifetime(open) {}
    }

    @Test func aProgramCanDrawAndDismissAlerts() throws {
        let service = try Served.idle()
        let watcher = try Caller(service.socket)
        func title() throws -> JSON? { try watcher.reply()?["parameters"]?["alert"]?["title"] }
        try watcher.send("WatchAlerts", more: true)
        #expect(try title() == nil)
        let lower = try service.ask(#"{"title":"lower"}"#)
        #expect(try title() == .string("lower"))
        _ = try service.ask(#"{"title":"upper"}"#)
        #expect(try [title(), title()] == [.string("upper"), .string("lower")])
        #expect(try service.call("DismissAlert", #"{"id":1,"index":-1}"#) == .object([]))
        #expect(try (lower.answer(), title()) == ("dismissed -1", nil))
        #expect(try service.ask(#"{"title":"","timeout":0.01}"#).answer() == "timeout -1")
    }

    @Test func runningOutOfDescriptorsTurnsCallersAwayAndNeverSpins() throws {
        let service = try Served.idle(wrapper: ["prlimit", "--nofile=40:40"])
        var callers = try (0..<60).map { _ in try Caller(service.socket) }
        #expect(
            try callers[59].reply().flatMap(VarlinkError.init(reply:))
                == VarlinkError(Refusal.limitExceeded(Limit("open files", 40)).error))
        #expect(try service.process.wakeUps {} == 0)
        callers = []
        try service.awaitListeners(0)
    }

    @Test func onlyAStaleSocketIsReplaced() throws {
        let service = try Served.idle()
        let file = try service.scratch.recording(of: "a")
        for (path, message) in [(service.socket, "already listening"), (file, "no socket")] {
            let second = try keybus("serve", "--socket", path, "--replay", file)
            #expect(try second.wait() == 3 && second.errors.contains(message))
        }
        #expect(try text(of: file) == Keystrokes("a").evemu)
        try service.restart()
        #expect(try shell("stat -c %a \(service.socket)") == "660")
        #expect(try service.process.stop(with: SIGTERM) == 0)
        #expect(!Files.mayExist(service.socket))
    }
}

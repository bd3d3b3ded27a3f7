import Foundation
import KeybusAPI
import KeybusCore
import KeybusSystem
import Testing

/// A running `keybus serve`.
final class Served {
    let scratch = Scratch()
    private(set) var process: Child
    private let command: [String]

    var socket: String { scratch["socket"] }

    /// - Parameter wrapper: A command that runs the service, such as `prlimit`.
    init(_ arguments: [String] = [], wrapper: [String] = []) throws {
        command = wrapper + [Project.keybus, "serve", "--socket", scratch["socket"]] + arguments
        process = try Child(command)
        try awaitSocket()
    }

    /// A service that plays the script from the first subscriber or alert on.
    convenience init(playing script: String, speed: String = "1", wrapper: [String] = []) throws {
        let source = Scratch()
        try self.init(["--replay", source.recording(of: script), "--speed", speed], wrapper: wrapper)
        self.source = source
    }

    private var source: Scratch?

    /// A service with a keyboard on which nothing happens.
    static func idle(wrapper: [String] = []) throws -> Served { try Served(playing: "-f1 @9999 f1", wrapper: wrapper) }

    /// The test keyboard, whose keys come when the test is ready for them.
    static func test() throws -> Served { try Served(["--test"]) }

    /// A service whose recording the test writes as it goes, for keys that the test keyboard has no step for.
    static func fed(_ arguments: [String] = []) throws -> Served {
        let source = Scratch()
        try #require(mkfifo(source["keys"], 0o600) == 0)
        let pipe = try #require(FileHandle(forUpdatingAtPath: source["keys"]))
        // The release of nothing ends the header.
        try pipe.write(contentsOf: Data(Keystrokes("-f1").evemu.utf8))
        let service = try Served(["--replay", source["keys"], "--speed", "1000000"] + arguments)
        service.source = source
        service.feed = (pipe, .second)
        return service
    }

    private var feed: (pipe: FileHandle, time: Microseconds)?

    /// Adds keystrokes to the recording of a service that is fed, a second behind the last ones.
    func type(_ script: String) throws {
        let (pipe, time) = try #require(feed)
        let strokes = try Keystrokes(script, from: time + .second)
        feed?.time = strokes.events.last?.time ?? time
        try pipe.write(contentsOf: Data(strokes.eventLines.utf8))
    }

    /// Takes a step of `keybus send`.
    func send(_ words: String...) throws { try send(words) }

    func send(_ words: [String]) throws {
        let step = try keybus(["send", "--socket", socket] + words)
        try #require(try step.wait() == 0, "\(step.errors)")
    }

    func restart() throws {
        try process.stop(with: SIGKILL)
        process = try Child(command)
        try awaitSocket()
    }

    func call(_ method: String, _ parameters: String = "{}") throws -> JSON {
        try Caller(socket).call(method, parameters)
    }
    func client(_ words: String...) throws -> Child {
        try Child([Project.keybus, words[0], "--socket", socket] + words.dropFirst())
    }

    /// A subscriber that has had its `ready`.
    func subscribe(_ parameters: String = "{}") throws -> Caller {
        let caller = try Caller(socket)
        try caller.send("Subscribe", parameters, more: true)
        try caller.read(through: "ready")
        return caller
    }

    /// An alert that has been presented.
    func ask(_ parameters: String = #"{"title":"Sure?"}"#) throws -> Caller {
        let caller = try Caller(socket)
        try #require(try caller.call("PresentAlert", parameters, more: true)["alert"] != nil)
        return caller
    }

    func awaitListeners(_ count: Int) throws {
        try waitUntil("\(count) listeners") {
            try call("GetStatus")["listeners"].flatMap([JSON].init(json:))?.count == count
        }
    }

    func awaitAlerts(_ count: Int) throws {
        try waitUntil("\(count) alerts") { try call("GetStatus")["alerts"] == count.json }
    }

    private func awaitSocket() throws {
        try waitUntil("the service. Errors: \(process.errors)") { (try? call("GetStatus")) != nil }
    }
}

/// A bare Varlink connection.
final class Caller {
    private let socket: Descriptor
    private let input = ByteBuffer(capacity: 4096)
    /// Every event read so far.
    private(set) var events: [Event] = []
    private(set) var devices: [DeviceInfo] = []

    init(_ path: String) throws { socket = try UnixSocket.connect(to: path) }

    /// Sends until all is sent or the service closes, or with `waits` false until it stops reading. Gives the count.
    @discardableResult func send(bytes: [UInt8], waits: Bool = true) -> Int {
        var sent = 0
        while sent < bytes.count, isReady(socket.number, for: POLLOUT, within: waits ? 20 * .second : 0),
            let count = bytes[sent...].withUnsafeBytes({ try? UnixSocket.send($0, to: socket.number) })
        {
            sent += count
        }
        return sent
    }

    func send(_ method: String, _ parameters: String = "{}", more: Bool = false) throws {
        let name = method.contains(".") ? method : "io.keybus.Service." + method
        send(bytes: Array(#"{"method":"\#(name)","parameters":\#(parameters),"more":\#(more)}"#.utf8) + [0])
    }

    var number: Int32 { socket.number }
    func stopWriting() { shutdown(socket.number, Int32(SHUT_WR)) }

    /// The next whole reply, or nil once the service has closed the connection.
    func reply() throws -> JSON? { try nextMessage { JSON(parsing: $0) ?? .string("not JSON") } }

    /// Thousands of replies are too slow to parse on an emulated processor.
    func skipReply(containing text: String) throws {
        let isFound = try nextMessage { String(decoding: $0, as: UTF8.self).withCString { strstr($0, text) != nil } }
        try #require(isFound == true, "a reply lacks \(text)")
    }

    private func nextMessage<Value>(_ read: (UnsafeRawBufferPointer) -> Value) throws -> Value? {
        while true {
            if let message = input.firstMessage() {
                defer { input.removeFirst(message.count + 1) }
                return read(message)
            }
            guard isReady(socket.number, for: POLLIN, within: 30 * .second) else {
                throw Unmet(description: "No reply after '\(Array(events.suffix(30)).transcript)'")
            }
            guard (try? socket.read(into: input, atMost: 65_536)) ?? 0 > 0 else { return nil }
        }
    }

    /// The parameters of the first reply, or the whole reply if it is an error.
    func call(_ method: String, _ parameters: String = "{}", more: Bool = false) throws -> JSON {
        try send(method, parameters, more: more)
        guard let reply = try reply() else { throw Unmet(description: "The service closed the connection") }
        return reply["error"] == nil ? reply["parameters"] ?? .null : reply
    }

    @discardableResult func nextEvent() throws -> Event {
        let reply = try #require(try reply())
        let decoded = try reply["parameters"]?["event"].flatMap(Event.decode)
        let (event, device) = try #require(decoded, "\(reply.text)")
        events.append(event)
        if let device, event.kind == .attached { devices.append(device) }
        return event
    }

    /// Reads up to and including the event that is written like this, and gives what it read.
    @discardableResult func read(through last: String) throws -> [Event] {
        let start = events.count
        while [try nextEvent()].transcript != last {}
        return Array(events[start...])
    }

    /// Reads an alert's replies until its grab is in place.
    func awaitGrab() throws { while try #require(try reply())["parameters"]?["alert"]?["grabbed"] != .bool(true) {} }

    /// Reads an alert's replies up to its answer: `enter 1`.
    func answer() throws -> String {
        while true {
            let reply = try #require(try reply())
            if case .answer(let answer, _) = try Item.read(
                reply["parameters"] ?? .null, as: .question(timeout: nil), at: 0)
            {
                return "\(answer.reason) \(answer.index)"
            }
        }
    }
}

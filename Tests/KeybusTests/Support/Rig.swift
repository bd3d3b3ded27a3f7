import KeybusCore
import KeybusEngine
import KeybusInput
import KeybusSystem
import Testing

/// An engine with decoders and a clock that the test moves.
final class Rig {
    private final class Source: KeySource {
        let router: Router
        let skippedNodes: [NodeReport] = []

        init(router: Router) { self.router = router }
        func prepareForListener() {}
        func play() {}
        func releaseAllKeys() {}
    }

    final class Subscriber: EventSink {
        var events: [Event] = []
        var backlog = 0
        var error: KeybusError?
        var ticket: Ticket?

        func receive(_ event: Event, device: DeviceInfo?) { events.append(event) }
        func flush() {}
        func end(_ error: KeybusError?) { self.error = error }
    }

    final class Question {
        var updates: [AlertUpdate] = []
        var ticket: Ticket?

        /// `enter 1`, or `open`.
        var outcome: String {
            let answers = updates.compactMap(\.answer).map { "\($0.reason) \($0.index)" }
            return answers.isEmpty ? "open" : answers.joined(separator: ", ")
        }
    }

    private final class Clock { var now: Microseconds = .second }

    let engine: Engine
    let keymap: Keymap
    private let modifiers: SharedModifiers
    var router: Router { engine.router }
    var decoders: [Int: KeybusEngine.Decoder] = [:]
    private let clock = Clock()
    private var lastID: UInt32 = 0

    init(layout: String = "us", options: String = "", keymap: Keymap? = nil) throws {
        var layout = Layout(layout)
        layout.options = options
        self.keymap = try keymap ?? Keymap(layout)
        modifiers = try SharedModifiers(self.keymap)
        let router = Router(classes: self.keymap.classes, timeline: Timeline { [clock] in clock.now })
        engine = Engine(source: Source(router: router), keymap: self.keymap, loop: try EventLoop())
        try plug(1)
        try plug(2)
    }

    func plug(_ number: Int, isDedicated: Bool = false, group: Group? = nil) throws {
        lastID += 1
        let device = DeviceInfo(
            id: lastID, identity: DeviceIdentity(name: "device \(number)"), isDedicated: isDedicated, group: group)
        decoders[number] = try Decoder(device, modifiers: isDedicated ? SharedModifiers(keymap) : modifiers, router: router)
    }

    func unplug(_ number: Int) {
        decoders.removeValue(forKey: number)?.detach()
    }

    func backend(_ client: Client) -> LocalBackend { engine.backend(for: client) }
    func pause() -> Ticket { backend(.member).pause { _ in } }

    func subscribe(as client: Client = .typist, keys: [String] = [], kinds: [EventKind] = [], devices: [String] = [])
        throws -> Subscriber
    {
        var filter = EventFilter(devices: devices)
        filter.kinds = kinds
        for key in keys { try filter.add(key: key) }
        let subscriber = Subscriber()
        subscriber.ticket = try backend(client).subscribe(filter, sink: subscriber)
        return subscriber
    }

    func ask(_ request: AlertRequest, as client: Client = .member) throws -> Question {
        let question = Question()
        question.ticket = try backend(client).present(request) { [weak question] in
            question?.updates += (try? [$0.get()]) ?? []
        }
        return question
    }

    func type(_ script: String) throws {
        for (device, events) in try Keystrokes(script, from: clock.now + .millisecond).frames {
            wait(until: events[0].time)
            for event in events { decoders[device]?.accept(event) }
        }
        router.flush()
    }

    func wait(until time: Microseconds) {
        while let deadline = router.timeline.nextDeadline, deadline <= time {
            clock.now = deadline
            _ = router.timeline.fireNext(dueBy: deadline)
        }
        clock.now = time
    }

    /// What a client that sees everything gets for the script.
    static func events(of script: String, layout: String = "us", options: String = "") throws -> [Event] {
        let rig = try Rig(layout: layout, options: options)
        let subscriber = try rig.subscribe()
        try rig.type(script)
        return subscriber.events
    }
}

extension Client {
    static let member = Client(pid: 10, uid: 1000, groups: [], command: "member", seesAllTyping: false)
    static let cashier = Client(pid: 11, uid: 1001, groups: [Group.till.id], command: "cashier", seesAllTyping: false)
    static let typist = Client(pid: 12, uid: 1002, groups: [], command: "typist", seesAllTyping: true)
}

extension Group {
    static let till = Group(name: "till", id: 500)
}

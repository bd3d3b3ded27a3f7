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
        func dormantDevices() -> [DeviceInfo] { [] }
        func follow(_ demand: Demand) { onDemand(demand) }
        var onDemand: (Demand) -> Void = { _ in }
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
    let modifiers: SharedModifiers
    var router: Router { engine.router }
    var decoders: [Int: KeybusEngine.Decoder] = [:]
    /// The devices that the router wants grabbed.
    private(set) var grabs: Set<UInt32> = []
    var grantsGrabs = true
    private var pauses: [Ticket] = []
    private var grab: Question?
    private let clock = Clock()
    private var lastID: UInt32 = 0

    init(layout: String = "us", variant: String = "", options: String = "", keymap: Keymap? = nil) throws {
        var layout = Layout(layout)
        (layout.variant, layout.options) = (variant, options)
        self.keymap = try keymap ?? Keymap(layout)
        modifiers = try SharedModifiers(self.keymap)
        let router = Router(classes: self.keymap.classes, timeline: Timeline { [clock] in clock.now })
        let source = Source(router: router)
        engine = Engine(source: source, keymap: self.keymap, loop: try EventLoop())
        source.onDemand = { [unowned self] demand in
            grabs = demand.grabs
            if grantsGrabs { takeGrabs() }
        }
        try plug(1)
        try plug(2)
    }

    func plug(_ number: Int, isDedicated: Bool = false, group: Group? = nil, codes: KeySet = .everything) throws {
        lastID += 1
        let device = DeviceInfo(
            id: lastID, identity: DeviceIdentity(name: "device \(number)"), isDedicated: isDedicated, group: group,
            codes: codes)
        decoders[number] = try Decoder(
            device, modifiers: isDedicated ? SharedModifiers(keymap) : modifiers, router: router)
    }

    func unplug(_ number: Int) {
        decoders.removeValue(forKey: number)?.detach()
    }

    func takeGrabs() {
        for decoder in decoders.values { decoder.note(grabs.contains(decoder.device.id) ? .held : nil, at: router.now) }
    }
    func endTurn() { Engine.endTurn(of: engine.source, router: router) }

    func backend(_ client: Client) -> LocalBackend { engine.backend(for: client) }
    func pause() -> Ticket { backend(.member).pause { _ in } }

    func subscribe(
        as client: Client = .typist, keys: [String] = [], kinds: [EventKind] = [], devices: [String] = [],
        controls: Bool = false
    )
        throws -> Subscriber
    {
        var filter = EventFilter(devices: devices)
        (filter.kinds, filter.wantsAllControls) = (kinds, controls)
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
        endTurn()
        return question
    }

    func type(_ script: String) throws {
        for (device, events) in try Keystrokes(script, from: clock.now + .millisecond).frames {
            wait(until: events[0].time)
            endTurn()
            for event in events { decoders[device]?.accept(event) }
        }
        endTurn()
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
    static let root = Client(pid: 1, uid: 0, groups: [], command: "root", seesAllTyping: true)
    static let member = Client(pid: 10, uid: 1000, groups: [], command: "member", seesAllTyping: false)
    static let cashier = Client(pid: 11, uid: 1001, groups: [Group.till.id], command: "cashier", seesAllTyping: false)
    static let typist = Client(pid: 12, uid: 1002, groups: [], command: "typist", seesAllTyping: true)
}

extension Group {
    static let till = Group(name: "till", id: 500)
}

extension Rig {
    /// Keystrokes, with `|` around any of: pause, resume, unplug, back, front, grab and ungrab.
    func play(_ script: String) throws {
        for part in script.split(separator: "|").map(\.trimmed) {
            switch part {
            case "pause": pauses.append(pause())
            case "resume": pauses = []
            case "unplug": unplug(1)
            case "back": seat(inFront: .member)
            case "front": seat(inFront: .typist)
            case "grab": grab = try ask(AlertRequest(title: "?", grabs: true), as: .root)
            case "ungrab": grab = nil
            default: try type(part)
            }
            endTurn()
        }
    }

    /// The member and the typist are both logged in.
    func seat(inFront client: Client) {
        router.changePolicy {
            $0.setSeat(users: [Client.member.uid, Client.typist.uid], active: client.uid, at: router.now)
        }
    }

    func grant(_ text: String) throws {
        let users = ["member": Client.member.uid, "cashier": Client.cashier.uid]
        let grants = try Grants(SettingsText(Array(text.utf8), file: "grants"), user: { users[$0] }) {
            $0 == "till" ? Group.till.id : nil
        }
        router.changePolicy { $0.grants = grants }
        endTurn()
    }

    /// What a client's stream of chords or lines has given so far.
    final class Results<Output> {
        var all: [Output] = []
        let consumer = Subscriber()
        var ticket: Ticket?
    }

    func chords(_ chords: String, debounce: Microseconds? = nil, as client: Client = .typist) throws -> Results<Fired> {
        let (results, request) = (
            Results<Fired>(), try ChordRequest(chords.split(separator: " ").map(String.init), debounce: debounce)
        )
        results.ticket = try backend(client).watchChords(request, for: results.consumer) { [weak results] in
            results?.all += [$0].compactMap { $0 }
        }
        return results
    }

    func lines(_ request: LineRequest? = nil) throws -> Results<LineNews> {
        let results = Results<LineNews>()
        results.ticket = try backend(.typist).watchLines(request ?? LineRequest(), for: results.consumer) {
            [weak results] in results?.all += [$0].compactMap { $0 }
        }
        return results
    }
}

extension LineNews {
    /// The line, or its drop's reason behind an exclamation mark.
    var summary: String {
        switch self {
        case .line(let line): line.text
        case .dropped(let drop): "!" + drop.reason
        }
    }
}

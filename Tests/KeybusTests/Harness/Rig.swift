import KeybusAPI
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
        func dormantDevices() -> [DeviceInfo] { [] }
        func follow(_ demand: Demand) { onDemand(demand) }
        var decoders: [KeybusEngine.Decoder] = []
        var onDemand: (Demand) -> Void = { _ in }
    }

    /// All that a stream has said so far.
    final class Subscriber: Reader {
        var replies: [Reply] = []
        var backlog = 0
        var error: KeybusError?
        var stream: OpenStream?

        func receive(_ reply: Reply) { replies.append(reply) }
        func flush() {}
        func end(_ error: KeybusError?) { self.error = error }

        var items: [Item] { replies.map(\.item) }
        var events: [Event] { items.compactMap { $0.event?.event } }
        var fired: [Fired] { items.compactMap { if case .fired(let fired) = $0 { fired } else { nil } } }
        var lines: [ScannedLine] { items.compactMap { if case .line(let line) = $0 { line } else { nil } } }

        var scans: [String] { items.compactMap(\.scan) }

        /// Each state of the top alert, or of the reader's own alert.
        var alerts: [AlertState?] {
            items.flatMap { item -> [AlertState?] in
                switch item {
                case .alert(let alert): [alert]
                case .answer(_, let alert): [alert]
                default: []
                }
            }
        }

        var answers: [AlertAnswer] { items.compactMap { if case .answer(let answer, _) = $0 { answer } else { nil } } }

        /// Of an alert: `enter 1`, the kind of its failure, or `open`.
        var outcome: String {
            let ends = answers.map { "\($0.reason) \($0.index)" } + (error.map { ["\($0.code)"] } ?? [])
            return ends.isEmpty ? "open" : ends.joined(separator: ", ")
        }
    }

    private final class Clock { var now: Microseconds = .second }

    let engine: Engine
    let keymap: Keymap
    let modifiers: SharedModifiers
    var router: Router { engine.router }
    var decoders: [Int: KeybusEngine.Decoder] = [:] { didSet { source.decoders = Array(decoders.values) } }
    /// The devices that the router wants grabbed.
    private(set) var grabs: Set<UInt32> = []
    var grantsGrabs = true
    private var pauses: [OpenStream] = []
    private var grab: Subscriber?
    private var subscribers: [Subscriber] = []
    private let source: Source
    private let clock = Clock()
    private var lastID: UInt32 = 0

    init(
        layout: String = "us", variant: String = "", options: String = "", keymap: Keymap? = nil,
        saved: SavedState = SavedState(), at time: Microseconds = .second
    ) throws {
        clock.now = time
        var layout = Layout(layout)
        (layout.variant, layout.options) = (variant, options)
        self.keymap = try keymap ?? Keymap(layout)
        modifiers = try SharedModifiers(self.keymap)
        let router = Router(classes: self.keymap.classes, timeline: Timeline { [clock] in clock.now }, saved: saved)
        source = Source(router: router)
        engine = Engine(source: source, keymap: self.keymap, loop: try EventLoop())
        source.onDemand = { [unowned self] demand in
            grabs = demand.grabs
            if grantsGrabs { takeGrabs() }
        }
        try plug(1)
        try plug(2)
    }

    /// A subscriber and its stream hold each other, and so would keep the event loop's descriptors open.
    deinit {
        source.onDemand = { _ in }
        for subscriber in subscribers { subscriber.stream = nil }
    }

    func plug(
        _ number: Int, isDedicated: Bool = false, group: Group? = nil, codes: KeySet = .everything, lines: String = "",
        layout: String? = nil, resuming checkpoint: SavedDevice.Checkpoint? = nil
    ) throws {
        lastID += 1
        var setup = DeviceInfo.Setup(isDedicated: isDedicated, group: group)
        setup.lines = try LineOptions(property: lines)
        setup.layout = layout
        let device = DeviceInfo(
            id: lastID, identity: DeviceIdentity(name: "device \(number)"), setup: setup,
            codes: codes)
        decoders[number] = try Decoder(
            device, modifiers: isDedicated ? SharedModifiers(keymap) : modifiers, router: router, resuming: checkpoint)
    }

    func unplug(_ number: Int) {
        decoders.removeValue(forKey: number)?.detach()
    }

    func takeGrabs() {
        for decoder in decoders.values {
            decoder.setClaim(grabs.contains(decoder.device.id) ? .held : nil, at: router.now)
        }
    }
    func endTurn() { Engine.endTurn(of: engine.source, router: router) }

    func backend(_ client: Client) -> LocalBackend { engine.backend(for: client) }
    func pause() throws -> OpenStream { try backend(.member).open(Pause(), for: Listener(onEnd: { _ in }) { _ in }) }

    /// The stream lasts until the subscriber's `stream` is cleared.
    func open(_ call: some StreamCall, as client: Client = .typist) throws -> Subscriber {
        let subscriber = Subscriber()
        subscriber.stream = try backend(client).open(call, for: subscriber)
        subscribers.append(subscriber)
        endTurn()
        return subscriber
    }

    func subscribe(
        as client: Client = .typist, keys: [String] = [], kinds: [EventKind] = [], devices: [String] = [],
        controls: Bool = false
    ) throws -> Subscriber {
        var filter = EventFilter(devices: devices)
        filter.kinds = kinds
        filter.wantsAllControls = controls
        for key in keys { try filter.add(key: key) }
        return try open(Subscribe(filter), as: client)
    }

    /// - Parameter parameters: Those of `PresentAlert` other than the title, as JSON with no braces.
    func ask(_ parameters: String = "", title: String = "?", as client: Client = .member) throws -> Subscriber {
        try open(PresentAlert(#""title":"\#(title)""# + (parameters.isEmpty ? "" : ",") + parameters), as: client)
    }

    func watchAlerts(as client: Client) throws -> Subscriber { try open(WatchAlerts(), as: client) }

    func type(_ script: String) throws {
        for (device, events) in try Keystrokes(script, from: clock.now + .millisecond).frames {
            wait(until: events[0].time)
            endTurn()
            for event in events { decoders[device]?.accept(event) }
        }
        endTurn()
    }

    /// Moves the clock while no timer can fire, as for a service that is not running.
    func stall(until time: Microseconds) { clock.now = time }

    func wait(until time: Microseconds) {
        while let deadline = router.timeline.nextDeadline, deadline <= time {
            clock.now = max(clock.now, deadline)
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
            case "pause": pauses.append(try pause())
            case "resume": pauses = []
            case "unplug": unplug(1)
            case "back": seat(inFront: .member)
            case "front": seat(inFront: .typist)
            case "grab": grab = try ask(#""grab":true"#, as: .root)
            case "ungrab": grab.take()?.stream = nil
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
        if let fault = grants.faults.first { throw fault }
        router.changePolicy { $0.grants = grants }
        endTurn()
    }

    /// - Parameter parameters: The other parameters of `WatchChords`, as JSON with no braces.
    func chords(_ chords: String, _ parameters: String = "", as client: Client = .typist) throws -> Subscriber {
        let list = chords.split(separator: " ").map(String.init).json.text
        return try open(WatchChords(#""chords":\#(list)"# + (parameters.isEmpty ? "" : ",") + parameters), as: client)
    }

    /// - Parameter parameters: Those of `WatchLines`, as JSON with no braces.
    func lines(_ parameters: String = "", as client: Client = .typist) throws -> Subscriber {
        try open(WatchLines(parameters), as: client)
    }

    /// The same for a reader that names every device, and so gets what people type too.
    func namedLines(_ parameters: String = "") throws -> Subscriber {
        try lines(#""devices":["*"]"# + (parameters.isEmpty ? "" : ",") + parameters)
    }
}

extension JSON {
    init(text: String) throws {
        var text = text
        let parsed = text.withUTF8 { JSON(parsing: UnsafeRawBufferPointer($0)) }
        self = try #require(parsed, "\(text) is no JSON")
    }
}

extension KeybusAPI.Method {
    /// A call whose parameters are written as JSON with no braces.
    init(_ parameters: String) throws {
        let json = try JSON(text: "{" + parameters + "}")
        self = try explaining { () throws(Refusal) in try Self(parameters: json) }
    }
}

extension Item {
    /// A line, or a drop's code behind an exclamation mark.
    var scan: String? {
        switch self {
        case .line(let line): line.text
        case .dropped(let drop): "!" + drop.wording(in: .wire).code
        default: nil
        }
    }
}

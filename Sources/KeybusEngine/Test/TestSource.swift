import KeybusAPI
import KeybusCore
import KeybusInput

/// A keyboard and a scanner that exist only as frames for the decoder, on a clock that moves only when it is told to.
final class TestSource: KeySource {
    private final class Clock { var now: Microseconds = .second }

    /// The place of one device, which may be empty.
    private final class Port {
        let name: String
        let setup: DeviceInfo.Setup
        let keymap: Keymap
        var decoder: Decoder?
        /// The keys that are down, and the switches that are on.
        var active: KeySet = KeySet()
        var speller: Speller?
        /// The key that ends the scanner's scans. Nil in the middle of a scan, and for the keyboard.
        var endKey: KeyCode?

        init(name: String, setup: DeviceInfo.Setup, keymap: Keymap) {
            self.name = name
            self.setup = setup
            self.keymap = keymap
        }
    }

    let router: Router
    let skippedNodes: [NodeReport] = []

    private let clock: Clock
    private let keyboard: Port
    private let scanner: Port
    private let sharedModifiers: SharedModifiers
    private var lastID: UInt32 = 0

    init(keymap: Keymap, scanner lines: LineOptions) throws(KeybusError) {
        let clock = Clock()
        self.clock = clock
        router = Router(classes: keymap.classes, timeline: Timeline { clock.now })
        sharedModifiers = try SharedModifiers(keymap)
        var shared = DeviceInfo.Setup()
        shared.isOfTest = true
        keyboard = Port(name: "Test keyboard", setup: shared, keymap: keymap)
        let scannerKeymap = try keymap.forDedicatedDevices()
        var setup = DeviceInfo.Setup(isDedicated: true, group: .testScanner)
        setup.lines = lines
        // The scanner types in this layout, so no rule need guess at another.
        setup.layout = scannerKeymap.layout == .us ? nil : scannerKeymap.layout.description
        scanner = Port(name: "Test scanner", setup: setup, keymap: scannerKeymap)
    }

    func prepareForListener() {}
    func play() {}
    func dormantDevices() -> [DeviceInfo] { [] }

    var decoders: [Decoder] { [keyboard.decoder, scanner.decoder].compactMap(\.self) }

    func follow(_ demand: Demand) {
        for decoder in decoders { decoder.follow(demand, at: clock.now) }
    }

    // MARK: Steps

    func press(_ chords: [String]) throws(KeybusError) {
        let words = chords.flatMap { $0.split(whereSeparator: \.isWhitespace) }
        guard !words.isEmpty else {
            throw usageError("Nothing is to be pressed. Give a chord, such as enter or ctrl+t.")
        }
        var plan = KeyPlan(.person, active: keyboard.active)
        for word in words { try plan.press(String(word)) }
        try play(plan, on: .keyboard)
    }

    /// - Parameter end: A chord to press behind the text.
    func type(_ text: String, end: String?, on device: TestStep.Device) throws(KeybusError) {
        let port = port(of: device)
        let speller = if let known = port.speller { known } else { try Speller(port.keymap) }
        port.speller = speller
        var plan = KeyPlan(device == .scanner ? .scanner : .person, active: port.active)
        try plan.type(text, with: speller, layout: port.keymap.layout)
        if let end { try plan.press(end) }
        try play(plan, on: device)
        if device == .scanner { port.endKey = try end.map { text throws(KeybusError) in try Chord(text).key } }
    }

    func plug(_ device: TestStep.Device) throws(KeybusError) {
        let port = port(of: device)
        guard port.decoder == nil else { throw usageError("The \(device) is plugged in already. Unplug it first.") }
        let modifiers = port.setup.isDedicated ? try SharedModifiers(port.keymap) : sharedModifiers
        lastID += 1
        port.endKey = device == .scanner ? .enter : nil
        let info = DeviceInfo(
            id: lastID, identity: DeviceIdentity(name: port.name), setup: port.setup,
            codes: port.setup.isDedicated ? .keys : .everything)
        port.decoder = try explaining { () throws(Refusal) in try Decoder(info, modifiers: modifiers, router: router) }
        port.decoder?.tell(switches: info.codes, on: port.active)
    }

    func unplug(_ device: TestStep.Device) throws(KeybusError) {
        try decoder(of: device).detach()
        port(of: device).decoder = nil
        port(of: device).active = KeySet()
    }

    /// Between two scans, what the scanner loses is a whole scan. Otherwise nobody knows where the loss ended.
    func overflow(_ device: TestStep.Device) throws(KeybusError) {
        let (decoder, active) = (try decoder(of: device), port(of: device).active)
        decoder.lose(at: clock.now, stillHeld: active)
        decoder.tell(.overflow, lastKey: port(of: device).endKey, at: clock.now)
        decoder.tell(switches: decoder.device.codes, on: active)
    }

    /// Moves the clock, and fires the timers on the way. What each causes is sent at once, as it is between real keys.
    func wait(_ span: Microseconds) {
        let target = min(clock.now + span, .latest)
        Engine.endTurn(of: self, router: router)
        while let deadline = router.timeline.nextDeadline, deadline <= target {
            clock.now = max(clock.now, deadline)
            _ = router.timeline.fireNext(dueBy: deadline)
            Engine.endTurn(of: self, router: router)
        }
        clock.now = target
    }

    private func play(_ plan: KeyPlan, on device: TestStep.Device) throws(KeybusError) {
        let decoder = try decoder(of: device)
        port(of: device).active = plan.active
        // A pause or a grab hides the instant in which it ends too, and between two steps no time passes.
        let clearance = router.policy.clearance(of: .service, on: decoder.device)
        if clearance.cover == nil, clearance.isCovered(at: clock.now) { wait(1) }
        let start = clock.now
        for var event in plan.events {
            wait(start + event.time - clock.now)
            event.time = clock.now
            decoder.accept(event)
            decoder.accept(.frameEnd(at: clock.now))
        }
    }

    private func port(of device: TestStep.Device) -> Port { device == .keyboard ? keyboard : scanner }

    private func decoder(of device: TestStep.Device) throws(KeybusError) -> Decoder {
        guard let decoder = port(of: device).decoder else {
            throw usageError("The \(device) is unplugged. Plug it in first.")
        }
        return decoder
    }
}

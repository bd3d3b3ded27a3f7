import KeybusCore
import KeybusEngine
import Testing

/// A scanner that sets Caps Lock by its LED ahead of each code and behind it, and a service that is late at random.
private final class Till {
    let rig: Rig
    private(set) var sent: [String] = []
    var serviceLags: [Int64] = [0]
    var ledLags: [Int64] = [0]
    var generator: SeededGenerator
    private let decoder: KeybusEngine.Decoder
    private let host: ScannerHost
    private var now: Microseconds = 2 * .second
    /// When the service next runs, if it has something to do.
    private var turn: Microseconds?
    private var queue: [[InputEvent]] = []
    /// What the service has written, each with the time at which it reaches the scanner.
    private var ledWrites: [(time: Microseconds, isLit: Bool)] = [(0, false)]

    init(seed: UInt64) throws {
        generator = SeededGenerator(state: seed)
        rig = try Rig()
        rig.unplug(1)
        try rig.plug(1, isDedicated: true)
        decoder = try #require(rig.decoders[1])
        host = try #require(decoder.host)
        decoder.capsLockLED = CapsLockLED(isLit: false)
        host.showLocks = { [unowned self] in showLocks() }
    }

    func stopService(for milliseconds: Int64) { turn = now + milliseconds * .millisecond }

    /// Scans a code that starts with one of those characters, unless the LED doesn't come in time.
    func scan(_ firsts: String, patience: Int64 = 8000) throws {
        let code = String(try #require(firsts.randomElement(using: &generator))) + String(1000 + sent.count)
        guard try setCapsLock(code.contains(where: \.isUppercase), patience: patience) else { return }
        for key in code.map({ $0.lowercased() }) + ["enter"] { try tap(key) }
        sent.append(code)
        _ = try setCapsLock(false, patience: patience)
    }

    func rest(_ milliseconds: Int64) {
        for _ in 0..<milliseconds {
            now += .millisecond
            let hasWork = !queue.isEmpty || (rig.router.timeline.nextDeadline ?? .max) <= now
            if hasWork, turn == nil { turn = now + pick(serviceLags) }
            if (turn ?? .max) <= now { takeTurn() }
        }
    }

    private var isLit: Bool { ledWrites.last { $0.time <= now }?.isLit == true }

    private func pick(_ lags: [Int64]) -> Microseconds { (lags.randomElement(using: &generator) ?? 0) * .millisecond }

    private func takeTurn() {
        turn = nil
        rig.stall(until: now)
        while !queue.isEmpty {
            for event in queue.removeFirst() { decoder.accept(event) }
            showLocks()
        }
        rig.wait(until: now)
        rig.endTurn()
    }

    private func showLocks() {
        guard queue.isEmpty, let last = ledWrites.last else { return }
        let isOn = host.locks.contains(.capsLock)
        if isOn != last.isLit { ledWrites.append((max(now + pick(ledLags), last.time), isOn)) }
        decoder.capsLockLED?.set(isLit: isOn, at: now)
    }

    private func tap(_ name: String) throws {
        for kind in [EventKind.down, .up] {
            queue.append([
                InputEvent(time: now + 1, key: try KeyCode(parsing: name), kind: kind), .frameEnd(at: now + 1),
            ])
            rest(2)
        }
    }

    private func setCapsLock(_ wanted: Bool, patience: Int64) throws -> Bool {
        guard isLit != wanted else { return true }
        try tap("capslock")
        let deadline = now + patience * .millisecond
        while isLit != wanted, now < deadline { rest(1) }
        return isLit == wanted
    }
}

@Suite struct LateLEDTests {
    /// The scanner gives up on its LED, and its next codes come while the service repairs the lock.
    @Test func aRepairThatOvertakesTheLEDGivesNoWrongCaseAndCostsNoLaterCode() throws {
        for seed in UInt64(1)...200 {
            let till = try Till(seed: seed)
            let reader = try till.rig.lines()
            for _ in 0..<2 {
                try till.scan("Z")
                till.rest(700)
            }
            till.serviceLags = [0, 0, 5, 30, 120, 300]
            till.stopService(for: .random(in: 1000...2600, using: &till.generator))
            try till.scan("Z", patience: 1000)
            till.rest(.random(in: 20...600, using: &till.generator))
            try till.scan("xZ", patience: 1000)
            // Any sooner, the scanner could overlook the answer to a toggle that it has given up, which no host can tell.
            till.ledLags = [1, 1, 10, 60]
            for _ in 0..<2 {
                till.rest(.random(in: 10...600, using: &till.generator))
                try till.scan("7xZ")
            }
            till.rest(1500)
            try till.scan("Z")
            till.rest(1000)
            #expect(reader.lines.map(\.text).allSatisfy(till.sent.contains), "seed \(seed): \(reader.scans)")
            #expect(reader.scans.last == till.sent.last, "seed \(seed): \(reader.scans)")
        }
    }
}

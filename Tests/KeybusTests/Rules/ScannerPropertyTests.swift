import KeybusCore
import KeybusInput
import Testing

/// A model scanner, under every fault that can cut a scan.
@Suite struct ScannerPropertyTests {
    private enum Mode: CaseIterable { case plain, shifted, keypad, altCode }
    private enum Fault: CaseIterable { case loss, stall, pause, background, grab, lateJoin, restart }

    /// The frames for a code, as a scanner that is set to that layout sends them.
    private func frames(of code: String, mode: Mode, layout: String) -> [String] {
        let swaps = ["de": ["y": "z", "z": "y"], "fr": ["a": "q", "z": "w"]][layout] ?? [:]
        func tap(_ name: String) -> [String] { ["+" + name, "-" + name] }
        return code.flatMap { character -> [String] in
            let name = swaps[character.lowercased()] ?? character.lowercased()
            if mode == .altCode {
                return ["+alt"]
                    + String(character.asciiValue ?? 0).padded(to: 3, before: "0").flatMap { tap("kp\($0)") } + ["-alt"]
            }
            if mode == .keypad { return tap("kp" + name) }
            return character.isUppercase || (character.isNumber && layout == "fr")
                ? ["+shift"] + tap(name) + ["-shift"] : tap(name)
        } + tap("enter")
    }

    @Test(arguments: ["us", "de", "fr"]) func everyLineIsOneThatWasScannedWhole(layout: String) throws {
        let keymap = try Keymap(Layout(layout))
        var cutScans = 0
        for seed in UInt64(0)..<25 {
            var random = SeededGenerator(state: seed)
            let rig = try Rig(keymap: keymap)
            let (mode, pace) = (random.pick(Mode.allCases), random.pick([1, 8, 40, 300]) * Microseconds.millisecond)
            var reader = try rig.namedLines()
            for _ in 0..<12 {
                let alphabet = Array(mode == .keypad ? "0123456789" : mode == .plain ? "0147ayzk" : "0147AYZkz")
                let code = String((0..<4 + random.below(8)).map { _ in random.pick(alphabet) })
                let frames = frames(of: code, mode: mode, layout: layout)
                let fault = random.below(3) == 0 ? nil : random.pick(Fault.allCases)
                let from = 1 + random.below(frames.count - 2)
                let to = min(from + 1 + random.below(12), frames.count)
                var (news, held, lastKey) = ([String](), KeySet(), KeyCode?.none)
                reader.replies = []
                for index in 0...frames.count {
                    if index == from, let fault { try begin(fault, on: rig, reader: reader) }
                    if index == to, let fault {
                        news = reader.scans
                        reader.replies = []
                        try end(fault, on: rig, reader: &reader, held: held, lastKey: lastKey)
                        // A loss is reported as soon as it is known, and not with the next scan.
                        if fault == .loss { #expect(reader.scans == [LineTests.lost], "seed \(seed)") }
                    }
                    guard index < frames.count else { break }
                    rig.wait(until: rig.router.now + pace)
                    let input = try Keystrokes(frames[index]).events[0]
                    held[input.key] = input.keyKind == .down
                    let isMissed = (from..<to).contains(index) && (fault == .loss || fault == .restart)
                    if isMissed, input.key.physicalFlag.isEmpty { lastKey = input.key }
                    if !isMissed { try rig.type(frames[index]) }
                }
                rig.endTurn()
                let results = news + reader.scans
                let story: Comment =
                    "seed \(seed): \(code) in \(mode) at \(pace), \(fault.map { "\($0) \(from)..<\(to)" } ?? "") gave \(results)"
                #expect(
                    results.allSatisfy { $0 == code || $0.hasPrefix("!") } && results.count { $0 == code } <= 1, story)
                if fault == nil { #expect(results == [code], story) }
                if fault != .lateJoin, fault != .restart { #expect(!results.isEmpty, story) }
                if !results.contains(code) { cutScans += 1 }
                rig.wait(until: rig.router.now + max(3 * .second, 20 * pace))
            }
        }
        #expect(cutScans > 100)
    }

    private func begin(_ fault: Fault, on rig: Rig, reader: Rig.Subscriber) throws {
        switch fault {
        case .loss: break
        case .stall: reader.backlog = Limit.backlog.value
        case .pause: try rig.play("pause")
        case .background: try rig.play("back")
        case .grab: try rig.play("grab")
        case .lateJoin: reader.stream = nil
        case .restart: rig.unplug(1)
        }
    }

    private func end(_ fault: Fault, on rig: Rig, reader: inout Rig.Subscriber, held: KeySet, lastKey: KeyCode?)
        throws
    {
        switch fault {
        case .loss:
            rig.decoders[1]?.lose(at: rig.router.now, stillHeld: held)
            rig.decoders[1]?.tell(.overflow, lastKey: lastKey, at: rig.router.now)
        case .stall: reader.backlog = 0
        case .pause: try rig.play("resume")
        case .background: try rig.play("front")
        case .grab: try rig.play("ungrab")
        case .lateJoin: reader = try rig.namedLines()
        case .restart:
            try rig.plug(1)
            rig.decoders[1]?.adopt(held: held)
            rig.decoders[1]?.tell(.opening, lastKey: held.first { $0.physicalFlag.isEmpty }, at: rig.router.now)
            reader = try rig.namedLines()
        }
        rig.endTurn()
    }
}

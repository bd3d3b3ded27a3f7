import KeybusCore
import KeybusEngine
import KeybusInput
import Testing

/// Model scanners with faults, beside a person who types passwords, for a reader that gives no option. The oracle knows what
/// was sent. Unlike the rules, the models count in reports, so a fault can fall inside a character.
@Suite struct ModelScannerTests {
    private enum Fault: CaseIterable { case none, hesitation, overflow, breakOff, hole, sleep }

    @Test(arguments: Firmware.allCases) func aLineIsRightOrItsReaderIsTold(firmware: Firmware) throws {
        let keymap = try Keymap(Layout("us"))
        var harmed = 0
        for seed in UInt64(0)..<(firmware.usesCapsLock ? 80 : 10) {
            var random = SeededGenerator(state: seed)
            let rig = try Rig(keymap: keymap)
            let isDedicated = seed.isMultiple(of: 2)
            try rig.plug(3, isDedicated: isDedicated)
            let reader = try rig.lines()
            let pace = firmware == .altCodes || firmware == .hexCodes ? 12 : random.pick([3, 12, 35, 85] as [Int64])
            var wasHarmed = false
            // Nobody repairs the lock of a shared device, so its codes may be dropped from then on.
            var mayHaveLostToggle = false
            for number in 0..<9 {
                let code =
                    "\(number)"
                    + String((0..<10 + random.below(4)).map { _ in random.pick(Array("0123456789abkzABKZ")) })
                let fault = number % 3 == 1 ? random.pick(Fault.allCases) : .none
                if number % 3 == 0, isDedicated {
                    try rig.tell("300 " + String("hunter2".shuffled(using: &random)) + "/140 enter")
                }
                rig.wait(until: rig.router.now + random.pick([700, 1500, 4000]) * .millisecond)
                let known = reader.scans.count
                try scan(firmware.strokes(of: code), at: pace, with: fault, on: rig, using: &random)
                let news = reader.scans[known...]
                let story: Comment = "seed \(seed), \(code) at \(pace) ms with \(fault): \(reader.scans)"
                #expect(news.allSatisfy { $0 == code || $0.hasPrefix("!") }, story)
                let isHarmless = fault == .none || (fault == .hesitation && (isDedicated || pace < 35))
                if isHarmless, !wasHarmed, isDedicated || !firmware.usesCapsLock || !mayHaveLostToggle {
                    #expect(news == [code], story)
                }
                // A scan that has broken off is told of at the latest with the next one.
                if fault != .breakOff { #expect(!news.isEmpty, story) }
                if fault != .none { #expect(news.count <= 1, story) }
                wasHarmed = !isHarmless
                if wasHarmed { (harmed, mayHaveLostToggle) = (harmed + 1, true) }
            }
        }
        #expect(harmed > 12)
    }

    private func scan(
        _ strokes: [[String]], at pace: Int64, with fault: Fault, on rig: Rig, using random: inout SeededGenerator
    ) throws {
        // At least five characters stay on one side, and a character ahead of the fault.
        let reports = strokes.enumerated().flatMap { index, stroke in
            stroke.indices.map { (index, $0 == 0, stroke[$0]) }
        }
        let from = strokes[0].count + random.below(reports.count - strokes[0].count - strokes.suffix(3).joined().count)
        let lost =
            fault == .none || fault == .hesitation
            ? 0..<0 : from..<(fault == .breakOff ? reports.count : from + 1 + random.below(4))
        var (held, strokeStart) = (KeySet(), rig.router.now)
        for (index, (_, startsStroke, report)) in reports.enumerated() {
            var input = try Keystrokes(report).events[0]
            let isLost = lost.contains(index)
            // A scanner that loses its link lets go of its keys.
            if !isLost || fault == .overflow { held[input.key] = input.keyKind == .down }
            if index == from, fault == .hesitation || fault == .hole {
                strokeStart += (fault == .hole ? max(400, 7 * pace) : 90) * .millisecond
            }
            if startsStroke { strokeStart += pace * .millisecond + Int64(random.below(Int(pace) * 40)) }
            if !isLost || fault != .breakOff { rig.wait(until: max(strokeStart, rig.router.now + 500)) }
            let (decoder, now) = (try #require(rig.decoders[3]), rig.router.now)
            if index == from, fault == .breakOff || fault == .hole {
                for key in held { accept(InputEvent(time: now, key: key, kind: .up), by: decoder) }
                held = KeySet()
            }
            if index == lost.upperBound - 1, fault == .overflow { decoder.lose(at: now, stillHeld: held) }
            if index == from, fault == .sleep { decoder.tell(.sleep(9 * .second), lastKey: nil, at: now) }
            if index == lost.upperBound - 1, fault == .sleep { decoder.release(held, at: now) }
            input.time = now
            if !isLost { accept(input, by: decoder) }
        }
        rig.endTurn()
    }

    private func accept(_ input: InputEvent, by decoder: KeybusEngine.Decoder) {
        decoder.accept(input)
        decoder.accept(.frameEnd(at: input.time))
    }
}

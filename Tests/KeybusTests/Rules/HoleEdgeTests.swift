import KeybusCore
import KeybusInput
import Testing

/// A hole has an edge at each report of a scan. It may then have taken nothing but a modifier.
@Suite struct HoleEdgeTests {
    enum Hole: CaseIterable { case grab, pause, background, backlog, lateJoin, overflow, opening }

    private static let (code, nextCode) = ("7Z0k17", "7B4a22")
    /// Without one of its digits, the first Alt code of each spells the end of a line.
    private static let endsInDisguise = ["nZ0k17", "qZ0k17", "dZ0k17"]
    /// Each leaves Caps Lock off, but in the second it has once been set with no key.
    private static let pasts = ["", "led:caps:1 capslock"]

    @Test(arguments: Firmware.allCases, Hole.allCases)
    func aScanIsRightOrDroppedWhereverTheHoleCloses(firmware: Firmware, hole: Hole) throws {
        let keymap = try Keymap(Layout("us"))
        for code in [Self.code, String(Self.code.dropFirst())] + (firmware == .altCodes ? Self.endsInDisguise : []) {
            let reports = Array(firmware.strokes(of: code).joined())
            for isDedicated in [true, false] {
                for edge in 0...min(12, reports.count - 1) {
                    let scene = try Scene(keymap: keymap, isDedicated: isDedicated)
                    let scans = try scene.scans(of: reports, through: hole, closingAt: edge, then: firmware)
                    let story: Comment = "\(code), dedicated: \(isDedicated), ahead of report \(edge): \(scans)"
                    #expect(scans.allSatisfy { [code, Self.nextCode].contains($0) || $0.hasPrefix("!") }, story)
                    if hole != .lateJoin, hole != .opening { #expect(scans.count > 1, story) }
                    if !firmware.usesCapsLock { #expect(scans.last == Self.nextCode, story) }
                }
            }
        }
    }

    @Test(arguments: Firmware.allCases, [Hole.grab, .pause, .background])
    func aScanIsRightOrDroppedWhereverAHoleOpensInIt(firmware: Firmware, hole: Hole) throws {
        let keymap = try Keymap(Layout("us"))
        for code in [Self.code] + (firmware == .altCodes ? Self.endsInDisguise : []) {
            let reports = Array(firmware.strokes(of: code).joined())
            let spans = (1...12).flatMap { start in [start + 1, start + 2, start + 4, reports.count].map { start..<$0 }
            }
            for isDedicated in [true, false] {
                for span in spans where span.upperBound <= reports.count {
                    let scene = try Scene(keymap: keymap, isDedicated: isDedicated)
                    let scans = try scene.scans(of: reports, through: hole, over: span, then: firmware)
                    let story: Comment = "\(code), dedicated: \(isDedicated), over reports \(span): \(scans)"
                    #expect(scans.allSatisfy { [code, Self.nextCode].contains($0) || $0.hasPrefix("!") }, story)
                    #expect(scans.count > 1, story)
                }
            }
        }
    }

    /// As when a scanner comes back into range, and sends what it has stored.
    @Test(arguments: [Firmware.capsOffAheadOfEnter, .capsOffBehindEnter])
    func aBurstIsInStepBehindACodeWithNoLetter(firmware: Firmware) throws {
        let scene = try Scene(keymap: Keymap(Layout("us")), isDedicated: false)
        let codes = ["123456", "234567", "ABCDEF", "BCDEFG"]
        let reports = codes.flatMap { firmware.strokes(of: $0).joined() }
        let scans = try scene.scans(of: reports, through: .opening, closingAt: 0, then: firmware)
        #expect(scans == ["!just_opened"] + codes.dropFirst() + [Self.nextCode])
    }

    /// The desktop sees this scanner's Caps Lock, so the end of the grab must not take it back.
    @Test(arguments: Firmware.allCases, pasts)
    func aScanIsRightWhereverTheGrabOfAnotherKeyboardEnds(firmware: Firmware, past: String) throws {
        let keymap = try Keymap(Layout("us"))
        let reports = Array(firmware.strokes(of: "ABCdEF").joined())
        for edge in 0...reports.count {
            let scene = try Scene(keymap: keymap, isDedicated: false, grabbing: "device 1", after: past)
            let scans = try scene.scans(of: reports, through: .grab, closingAt: edge, then: firmware)
            #expect(scans == ["ABCdEF", Self.nextCode], "ahead of report \(edge)")
        }
    }

    @Test(arguments: [Firmware.capsOffAheadOfEnter, .capsOffBehindEnter], pasts)
    func aScanIsRightWhereverTheGrabOfAnotherKeyboardBegins(firmware: Firmware, past: String) throws {
        let keymap = try Keymap(Layout("us"))
        let reports = Array(firmware.strokes(of: "ABCdEF").joined())
        for start in reports.indices {
            for end in start...reports.count {
                let scene = try Scene(keymap: keymap, isDedicated: false, grabbing: "device 1", after: past)
                let scans = try scene.scans(of: reports, through: .grab, over: start..<end, then: firmware)
                #expect(scans == ["ABCdEF", Self.nextCode], "over reports \(start..<end)")
            }
        }
    }

    /// Some scanners keep the lock on across the lines of one code.
    @Test(arguments: [Hole.grab, .opening], ["EFGH", "12GH"])
    func aLostCapsLockSwapsNoLaterCodeBehindOneOfTwoLines(hole: Hole, secondLine: String) throws {
        let firmware = Firmware.capsOffAheadOfEnter
        let keys =
            ["capslock", "a", "b", "c", "d", "enter"] + secondLine.map { $0.lowercased() } + ["capslock", "enter"]
        let scene = try Scene(keymap: Keymap(Layout("us")), isDedicated: false)
        let scans = try scene.scans(
            of: keys.flatMap { ["+\($0)", "-\($0)"] }, through: hole, closingAt: 2, then: firmware)
        // Nothing shows a press that came ahead of the opening, until its twin comes.
        let checked = hole == .grab ? scans[...] : scans.suffix(1)
        #expect(
            checked.allSatisfy { ["ABCD", secondLine, Self.nextCode].contains($0) || $0.hasPrefix("!") }, "\(scans)")
        #expect(scans.count > 2)
    }

    private final class Scene {
        private let rig: Rig
        private let isDedicated: Bool
        private let grabbed: String
        private var reader: Rig.Subscriber
        private var alert: Rig.Subscriber?
        private var held: KeySet = KeySet()
        private var missed: LastKey = LastKey()

        init(keymap: Keymap, isDedicated: Bool, grabbing grabbed: String = "*", after script: String = "") throws {
            self.isDedicated = isDedicated
            self.grabbed = grabbed
            rig = try Rig(keymap: keymap)
            try rig.type(script)
            try rig.plug(3, isDedicated: isDedicated)
            reader = try rig.lines()
        }

        func scans(of reports: [String], through hole: Hole, closingAt edge: Int, then firmware: Firmware) throws
            -> [String]
        {
            try open(hole)
            rig.wait(until: rig.router.now + .second)
            let isUnread = hole == .overflow || hole == .opening
            // Behind an end that is known, the next key is taken to begin a line.
            if hole == .overflow { try send(["+enter", "-enter"], isUnread: true) }
            try send(reports[..<edge], isUnread: isUnread)
            try close(hole)
            return try scans(finishing: reports[edge...], then: firmware)
        }

        func scans(of reports: [String], through hole: Hole, over span: Range<Int>, then firmware: Firmware) throws
            -> [String]
        {
            rig.wait(until: rig.router.now + .second)
            try send(reports[..<span.lowerBound], isUnread: false)
            try open(hole)
            try send(reports[span], isUnread: false)
            try close(hole)
            return try scans(finishing: reports[span.upperBound...], then: firmware)
        }

        private func scans(finishing reports: ArraySlice<String>, then firmware: Firmware) throws -> [String] {
            try send(reports, isUnread: false)
            rig.wait(until: rig.router.now + 3 * .second)
            try send(firmware.strokes(of: HoleEdgeTests.nextCode).joined(), isUnread: false)
            return reader.scans
        }

        private func send(_ reports: some Sequence<String>, isUnread: Bool) throws {
            for report in reports {
                rig.wait(until: rig.router.now + 2 * .millisecond)
                var input = try Keystrokes(report).events[0]
                input.time = rig.router.now
                held[input.key] = input.keyKind == .down
                if isUnread {
                    missed.follow([input])
                } else {
                    for event in [input, .frameEnd(at: input.time)] { rig.decoders[3]?.accept(event) }
                }
                rig.endTurn()
            }
        }

        private func open(_ hole: Hole) throws {
            switch hole {
            case .grab: alert = try rig.ask(#""grab":true,"devices":["\#(grabbed)"]"#, as: .root)
            case .pause: try rig.play("pause")
            case .background: try rig.play("back")
            case .backlog: reader.backlog = Limit.backlog.value
            case .lateJoin: reader.stream = nil
            case .overflow: break
            case .opening: rig.unplug(3)
            }
            rig.endTurn()
        }

        private func close(_ hole: Hole) throws {
            switch hole {
            case .grab: alert?.stream = nil
            case .pause: try rig.play("resume")
            case .background: try rig.play("front")
            case .backlog: reader.backlog = 0
            case .lateJoin: reader = try rig.lines()
            case .overflow:
                rig.decoders[3]?.lose(at: rig.router.now, stillHeld: held)
                rig.decoders[3]?.tell(.overflow, lastKey: missed.key, at: rig.router.now)
            case .opening:
                try rig.plug(3, isDedicated: isDedicated)
                rig.decoders[3]?.adopt(held: held)
                rig.decoders[3]?.tell(.opening, lastKey: held.first { $0.physicalFlag.isEmpty }, at: rig.router.now)
                // The service opens all devices together when it starts.
                rig.decoders[1]?.tell(.opening, lastKey: nil, at: rig.router.now)
            }
            rig.endTurn()
        }
    }
}

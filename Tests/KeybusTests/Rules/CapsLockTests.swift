import KeybusCore
import Testing

/// A dedicated scanner that makes its capitals with Caps Lock. The stories are in the notation of `Rig.tell`.
@Suite struct CapsLockTests {
    private static let code = "capslock ab/4 capslock c1/4 enter"
    private let rig: Rig

    init() throws {
        rig = try Rig()
        rig.unplug(1)
        try rig.plug(1, isDedicated: true)
    }

    @Test(
        arguments: ["", code + " 900"],
        [
            "capslock a ! c1/4 enter", "! ab/4 capslock c1/4 enter", "capslock ab/4 !", "capslock +a ~a",
            "capslock ab12/4 9000 enter", "capslock a 900 \(code)", "capslock 900 \(code)",
            "capslock ab12/4 3000 \(code)",
            "capslock ab/4 900 1234/4 enter", "capslock ab1/4 sleep c1/4 enter", "-f1 sleep b capslock c123/4 enter",
            "12/4 sleep ab/4 capslock c123/4 enter", "capslock a sleep c123/4 enter",
            "capslock ab/4 capslock c1/4 capslock enter sleep",
        ]) func aLostToggleSwapsNoLaterCode(past: String, fault: String) throws
    {
        let reader = try rig.lines()
        try rig.tell("\(past) \(fault) 20000 enter 900 \(Self.code) 900 \(Self.code)")
        #expect(reader.lines.allSatisfy { $0.text == "ABc1" } && reader.scans.suffix(2) == ["ABc1", "ABc1"])
    }

    @Test(arguments: ["capslock", "capslock a", "capslock ab12/4"], ["", code + " 900"])
    func thePartBehindASilenceIsNeverGivenInTheWrongCase(start: String, past: String) throws {
        let reader = try rig.lines(#""accept":["????"]"#)
        try rig.tell("\(past) \(start) 3000 \(Self.code) 900 \(Self.code)")
        #expect(reader.lines.allSatisfy { $0.text == "ABc1" } && reader.scans.last == "ABc1")
    }

    @Test(arguments: [("tab", #""end":["tab"]"#), ("f12", #""end":["f12"]"#), ("enter", ""), ("", #""gap":0.1"#)])
    func aScannerMayLeaveItOnBetweenScans(suffix: String, options: String) throws {
        let reader = try rig.lines(options)
        try rig.tell("capslock abcd/8 \(suffix) 3000 efgh/8 \(suffix) 3000 capslock ijkl/8 \(suffix) 900 -f1")
        #expect(reader.scans == ["ABCD", "EFGH", "ijkl"])
    }

    @Test func aToggleThatComesLateBehindItsScanCostsNoLaterCode() throws {
        let reader = try rig.lines()
        let scan = "capslock abcd/4 enter"
        try rig.tell("\(scan) capslock 900 \(scan) 700 capslock 900 \(scan) capslock 900")
        try rig.tell("capslock a ! cd/4 enter capslock 900 \(scan) capslock")
        #expect(reader.scans == ["ABCD", "ABCD", "ABCD", "!lost_events", "ABCD"])
    }

    @Test(arguments: [("1234/4 enter", "1234"), ("capslock efgh/4 enter capslock", "EFGH")])
    func aToggleThatBeginsTheNextScanAtOnceShowsNoSecondRestingState(last: String, text: String) throws {
        let reader = try rig.lines()
        let scan = "abcd/4 enter capslock 900"
        try rig.tell("1234/4 enter 900 \(last) 50 capslock 300 \(scan) capslock a ! \(scan) capslock \(scan)")
        #expect(reader.scans == ["1234", text, "ABCD", "!lost_events", "ABCD"])
    }

    @Test(arguments: [("50 abcd/4 enter capslock", "ABCD"), ("50 \(code)", "!caps_lock_unknown")])
    func aWaitForALateLEDIsNoBreakButAnotherToggleIs(rest: String, expected: String) throws {
        let reader = try rig.lines()
        try rig.tell("1234/4 enter")
        let press = try Keystrokes("capslock", from: rig.router.now + .second).events
        rig.wait(until: rig.router.now + 3 * .second)
        for event in press { rig.decoders[1]?.accept(event) }
        try rig.tell("\(rest) 900 \(Self.code)")
        #expect(reader.scans == ["1234", expected, "ABc1"])
    }

    @Test(arguments: ["", code + " 900"]) func aScannerThatHasPressedTwiceForOneLEDGivesNoWrongCase(past: String) throws
    {
        let reader = try rig.lines()
        try rig.tell(past)
        let start = rig.router.now + .second
        rig.wait(until: start + 9 * .second)
        for time in [start, start + 8 * .second] {
            for event in try Keystrokes("capslock", from: time).events { rig.decoders[1]?.accept(event) }
        }
        try rig.tell("50 abcd/4 enter 900 \(Self.code)")
        #expect(reader.scans.suffix(2) == ["!caps_lock_unknown", "ABc1"])
    }

    /// The LED is lit once, so many milliseconds into the story. Nil stands for a device that has none.
    @Test(arguments: [
        ("capslock 900 capslock 900 abcd/4 enter", 1000, "!caps_lock_unknown"),
        ("capslock 900 capslock 900 abcd/4 enter", nil, "abcd"),
        ("capslock 900 capslock 900 1234/4 enter", 1000, "1234"),
        ("capslock abcd/4 enter capslock 900 efgh/4 enter", 0, "!caps_lock_unknown"),
        ("capslock abcd/4 enter capslock 900 efgh/4 enter", 9000, "efgh"),
        ("capslock abcd/4 enter 900 efgh/4 enter", 9000, "EFGH"),
        ("capslock abcd/4 enter capslock 900 capslock efgh/4 enter", 0, "!caps_lock_unknown"),
        ("capslock abcd/4 capslock 300 enter 900 efgh/4 enter", 0, "!caps_lock_unknown"),
    ]) func aScannerThatHasWaitedInVainGivesNoWrongCase(story: String, litAfter: Int64?, expected: String) throws {
        let reader = try rig.lines()
        if let litAfter {
            rig.decoders[1]?.capsLockLED = CapsLockLED(isLit: false)
            rig.decoders[1]?.capsLockLED?.set(isLit: true, at: rig.router.now + litAfter * .millisecond)
        }
        try rig.tell(story)
        #expect(reader.scans.last == expected)
    }

    @Test func itGoesToWhereTheScannerRestsAndNotToWhereItStoodAtEnter() throws {
        let reader = try rig.lines()
        let scan = "12/4 capslock ab/4 enter capslock"
        try rig.tell(
            "\(scan) 900 12/4 ! ab/4 enter capslock 900 \(scan) 900 12/4 ! ab/4 enter capslock \(scan) 900 \(scan)")
        #expect(reader.scans == ["12AB", "!lost_events", "12AB", "!lost_events", "!caps_lock_unknown", "12AB"])
    }

    @Test func aLinesDoubtDoesNotPassToAScanThatFollowsARest() throws {
        let reader = try rig.lines()
        try rig.tell("1234/4 enter 900 12/4 ! ab/4 enter capslock 5678/4 enter 300 capslock abcd/4 enter capslock")
        #expect(reader.scans == ["1234", "!lost_events", "5678", "ABCD"])
    }

    @Test func withBothStatesNothingIsRepairedUntilAReload() throws {
        let reader = try rig.lines()
        try rig.tell(
            "capslock abcd/4 enter 900 capslock abcd/4 enter 900 ab/4 ! enter 900 abcd/4 enter 900 1234/4 enter")
        #expect(reader.scans == ["ABCD", "abcd", "!lost_events", "!caps_lock_unknown", "1234"])
        #expect(try rig.backend(.root).status().allFindings.map(\.kind) == [.capsLockUnknown])
        rig.engine.forgetUnknownCapsLocks()
        try rig.tell("900 abcd/4 enter")
        #expect(try reader.scans.last == "abcd" && rig.backend(.root).status().allFindings == [])
    }

    @Test func aPersonsTypingNeverCounts() throws {
        let reader = try rig.lines()
        try rig.tell("capslock 5000 a enter 900 ! enter 900 b enter 900 capslock 900 c enter")
        try rig.tell(
            "900 abcd/4 enter 900 capslock 3000 ab/300 enter 900 capslock 900 d enter 900 ! enter 900 abcd/4 enter")
        #expect(reader.scans == ["A", "!lost_events", "B", "c", "abcd", "AB", "d", "!lost_events", "abcd"])
    }
}

import KeybusBindings
import KeybusCore
import Testing

@Suite struct BindingsTests {
    private func read(_ text: String) throws -> Bindings {
        Bindings([(try SettingsText(Array(text.utf8), file: "f"), false)])
    }

    private func faults(in text: String) throws -> [String] {
        let bindings = try read(text)
        return (bindings.faults + bindings.skippedFaults).map(\.description) + bindings.warnings
    }

    @Test(arguments: [
        ("f13", "has no command"), ("f13 # later", "has no command"), ("f13:sideways x", "wrong suffix"),
        ("volumup x", "Did you mean 'volumeup'"), ("ctrl + t x", "with no spaces"), ("f13 = x", "is no command"),
        ("device", "needs a pattern"), ("line", "has no command"), ("KEY_F1 3 x", "never has the value 3"),
        ("SW_LID 2 x", "Give 0 or 1"), ("KEY_F1 1 # x", "has no command"), ("KEY_F1+KEY_F1 1 x", "can't fire"),
        ("KEY_F1@media 1 x", "modes"), ("KEY_F1 1 @media", "modes"), ("<remote>KEY_F1 1 x", "tag"),
        ("KEY_F1 1 <KEY_F2", "emitted keys"), ("ABS_X 1 x", "never read"), ("line 0012 x", "To act on one card"),
        ("device 'Pad", "closing quotation mark"), ("debounce soon", "takes seconds"),
        ("line --gap x y", "--gap takes seconds"), ("line --ende tab y", "has no flag"),
        ("line --prefix “a” y", "no quotation mark"),
    ]) func aBadLineIsNamed(line: String, cause: String) throws {
        let messages = try faults(in: "# keys\nf1 true\n" + line)
        #expect(messages.count == 1 && messages[0].hasPrefix("f:3: ") && messages[0].contains(cause), "\(messages)")
    }

    @Test func everyBadLineIsNamed() throws {
        #expect(try faults(in: "f99 x\nf1 x\nline\n").map { $0.prefix(3) } == ["f:1", "f:3"])
    }

    @Test(arguments: [
        ("device *RFID* #reader", "*RFID*"), ("device = X", "X"), ("Device: Pad #2", "Pad #2"),
        ("device “Pad 2” # left", "Pad 2"), ("device 'Ann's pad'", "Ann's pad"), ("device\t\"a # b\"", "a # b"),
    ]) func aPatternReadsAsItWasMeant(line: String, pattern: String) throws {
        #expect(try read(line + "\nf1 x").sections.map(\.scope.devices) == [[pattern]])
    }

    @Test func sectionsOfOnePatternAreJoined() throws {
        let bindings = try read("f1 a\nDevice 'Pad #2' # left\nf2 b\ndevice *\nKEY_F1 c\nf1:2000ms d\nF1:2s e")
        #expect(bindings.sections.map(\.scope.devices) == [[], ["Pad #2"]])
        guard case .chords(let chords) = bindings.sections[0].content else { throw Unmet(description: "no chords") }
        #expect(chords.map { $0.actions.map(\.command).joined() } == ["ac", "de"])
    }

    @Test func aFilePastTheServicesLimitsIsRefusedAtItsLine() throws {
        #expect(
            try faults(in: (1...1025).map { "f1:\($0)s x\n" }.joined()).first?.hasPrefix("f:1025: one device") == true)
        #expect(try faults(in: (1...256).map { "device d\($0)\nf1 x\n" }.joined()) == [])
        #expect(try faults(in: (1...257).map { "device d\($0)\nf1 x\n" }.joined()).first?.hasPrefix("f:514: ") == true)
    }

    /// A job for each line of the text, in order.
    private func jobs(_ text: String) throws -> [Job] {
        guard case .chords(let chords) = try read(text).sections[0].content else { return [] }
        return chords.map { chord, actions in
            var job = Job(actions[0], device: "", value: nil)
            job.family = Job.Family(of: chord, device: 1)
            job.isOwed = chord.gesture == .up
            return job
        }
    }

    @Test func anUpWaitsASecondAtMostForAnotherBindingsCommand() throws {
        var queue = CommandQueue()
        for job in try jobs("f1 hang\nf2 later\nf13:up off") { _ = queue.add(job, at: 0) }
        let hang = queue.takeNext(at: 0)
        queue.addRunning(try #require(hang), as: 1, at: 0)
        #expect(queue.takeNext(at: .second - 1) == nil && queue.deadline == .second)
        #expect(queue.takeNext(at: .second)?.action.command == "off")
        #expect(queue.takeSlowJob(at: 5 * .second - 1) == nil)
        #expect(queue.takeSlowJob(at: 5 * .second)?.action.command == "hang" && queue.deadline == nil)
    }

    @Test func anUpNeverOvertakesWhatItStops() throws {
        var queue = CommandQueue()
        for job in try jobs("f1 hang\nf13 on\nf13:up off") { _ = queue.add(job, at: 0) }
        var order: [String] = []
        for process in Int32(1)...3 {
            let next = queue.takeNext(at: 9 * .second)
            let job = try #require(next)
            order.append(job.action.command)
            queue.addRunning(job, as: process, at: 0)
            #expect(queue.takeNext(at: 9 * .second) == nil)
            _ = queue.removeRunning(process)
        }
        #expect(order == ["hang", "on", "off"])
    }

    @Test(arguments: [false, true]) func anUpHurriesOnlyPastACommandThatIsStuckOnItsOutput(isFull: Bool) throws {
        var queue = CommandQueue()
        for job in try jobs("f13 on\nf13:up off") { _ = queue.add(job, at: 0) }
        let start = queue.takeNext(at: 0)
        queue.addRunning(try #require(start), as: 1, at: 0)
        let hurried = [.second - 1, .second, 3 * .second].map { queue.hurryUps(at: $0) { isFull }.count }
        #expect(hurried == [0, isFull ? 1 : 0, 0])
        _ = queue.removeRunning(1)
        #expect(queue.takeNext(at: 4 * .second)?.action.command == "off")
    }
}

import KeybusCore
import Testing

@Suite struct BindingsTests {
    private func read(_ text: String) throws -> Bindings { try Bindings(SettingsText(Array(text.utf8), file: "f")) }

    private func fault(in text: String) -> String {
        do { _ = try read(text) } catch { return "\(error)" }
        return "none"
    }

    @Test(arguments: [
        ("f13", "has no command"), ("f13 # later", "has no command"), ("f13:down x", "wrong suffix"),
        ("volumup x", "Did you mean 'volumeup'"), ("ctrl + t x", "with no spaces"), ("f13 = x", "is no command"),
        ("device", "needs a pattern"), ("line", "has no command"), ("KEY_F1 3 x", "never has the value 3"),
        ("SW_LID 2 x", "Give 0 or 1"), ("KEY_F1 1 # x", "has no command"), ("KEY_F1+KEY_F1 1 x", "can't fire"),
        ("KEY_F1@media 1 x", "modes"), ("KEY_F1 1 @media", "modes"), ("<remote>KEY_F1 1 x", "tags"),
        ("KEY_F1 1 <KEY_F2", "emitted keys"),
    ]) func aBadLineIsNamed(line: String, cause: String) {
        let message = fault(in: "# keys\nf1 true\n" + line)
        #expect(message.hasPrefix("f:3: ") && message.contains(cause), "\(message)")
    }

    @Test func sectionsOfOnePatternAreJoined() throws {
        let bindings = try read("f1 a\nDevice 'Pad #2' # left\nf2 b\ndevice *\nKEY_F1 c\nf1:2000ms d\nF1:2s e")
        #expect(bindings.sections.map(\.devices) == [[], ["Pad #2"]])
        #expect(bindings.sections[0].chords.values.map { $0.actions.map(\.command).joined() }.sorted() == ["ac", "de"])
    }

    @Test func aFilePastTheServicesLimitsIsRefusedAtItsLine() {
        #expect(fault(in: (1...1025).map { "f1:\($0)s x\n" }.joined()).hasPrefix("f:1025: one device pattern"))
        #expect(fault(in: (1...31).map { "device d\($0)\nf1 x\n" }.joined()).hasPrefix("f:62: a file takes at most 30"))
    }

    @Test func jobsGoByTimeBetweenStreamsAndByArrivalWithinOne() throws {
        let action = try #require(try read("line x").sections.first?.scans.first)
        var queue = CommandQueue()
        for (time, stream) in [(30, 1), (10, 2), (20, 1), (15, 2)] as [(Microseconds, Int)] {
            _ = queue.add(Job(action, file: "", time: time, stream: stream, device: "", value: nil))
        }
        #expect((0..<4).map { _ in queue.takeNext()?.time } == [10, 15, 30, 20])
    }
}

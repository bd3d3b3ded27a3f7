import KeybusAPI
import KeybusCore
import KeybusEngine
import KeybusInput
import KeybusSystem
import Testing

@Suite struct ListenerWatchTests {
    @Test func onlyRootAndItsOwnUserLearnWhatAListenerHasAskedFor() throws {
        let desk = try TestDesk(keymap: Keymap(.us), scanner: LineOptions(), member: nil, loop: EventLoop())
        func backend(of uid: UInt32) -> any Backend {
            desk.engine.backend(for: Client(pid: 1, uid: uid, groups: [], command: "", seesAllTyping: true))
        }
        let options = ChordRequest.Options((1...40).map { "f1:\($0)s" }, devices: ["Test*", "Pedal"])
        let stream = try backend(of: 1000).open(WatchChords(options), for: Listener(onEnd: { _ in }) { _ in })
        let seen = try [0, 1000, 1001].map { try backend(of: $0).status().listeners.flatMap(\.watches) }
        #expect(seen.map(\.count) == [1, 1, 0] && seen[0] == seen[1])
        let watch = try #require(seen[0].first)
        #expect(watch.unmatched == ["Pedal"] && watch.keys.count == 32 && watch.omittedCount == 8)
        stream.close()
    }

    @Test func aReaderOfLinesIsShownWithItsSettings() throws {
        let rig = try Rig()
        let readers = [try rig.lines(), try rig.lines(#""end":["tab"],"prefix":"a b","aim":true,"devices":["dev*"]"#)]
        let watches = try withExtendedLifetime(readers) { try rig.backend(.root).status().listeners.flatMap(\.watches) }
        #expect(watches.map(\.description) == ["lines", "lines --end tab --prefix 'a b' --aim from 'dev*'"])
    }
}

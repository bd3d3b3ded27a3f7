import KeybusAPI
import KeybusCore
import Testing

/// The watches of one stream keep their waiting keys in one place, and hand them on at a reload.
@Suite struct SharedWatchTests {
    private static let chords: [String] = [#""f1","f1:up","f2:tap""#, #""f2:double","f1+f3","f3:up""#, #""*""#]
    /// A reload knows a watch by its settings, so no two have the same.
    private static let watches: [String] = (0..<15).map {
        #""chords":[\#(chords[$0 % 3])],"debounce":\#(Double($0 * $0) / 1000)"#
    }

    /// Three keys move at random, some 20 ms apart, so that each debounce takes other moves for a bounce.
    private func moves(seed: UInt64) -> [String] {
        var (generator, held) = (SeededGenerator(state: seed), Set<Int>())
        return (0..<120).map { _ in
            let key = Int.random(in: 1...3, using: &generator)
            held.formSymmetricDifference([key])
            return (held.contains(key) ? "+" : "-") + "f\(key)"
        }
    }

    @Test(arguments: 1...10 as ClosedRange<UInt64>) func eachFiresAsItWouldAloneThroughReloads(seed: UInt64) throws {
        let rig = try Rig()
        let alone = try Self.watches.map { try rig.open(WatchChords($0)) }
        let list = Self.watches.map { #"{"chords":{\#($0)}}"# }.joined(separator: ",")
        var streams: [Rig.Subscriber] = []
        for (index, move) in moves(seed: seed).enumerated() {
            if index.isMultiple(of: 40) {
                streams.append(try rig.open(WatchBindings(#""watches":[\#(list)],"series":"s","number":\#(index)"#)))
            }
            try rig.type("@\(Double(1000 + 20 * index + 9 * (index % 3)) / 1000) " + move)
        }
        rig.wait(until: 100 * .second)
        for (index, expected) in alone.map(\.fired).enumerated() {
            let replies = streams.flatMap(\.replies).filter { $0.watch == index }
            #expect(replies.compactMap { if case .fired(let fired) = $0.item { fired } else { nil } } == expected)
        }
        #expect(Set(alone.map(\.fired.count)).count > 5, "The debounces made no difference.")
    }
}

import KeybusCore
import Testing

@Suite struct FrameOrderTests {
    private final class Node { var times: [Microseconds] = [] }

    /// Each poll gives the frames that it finds on each node, and the time at which it ends.
    private func decoded(_ polls: [(frames: [[Microseconds]], now: Microseconds)]) -> [[Microseconds]] {
        var order = FrameOrder()
        let nodes = [Node(), Node()]
        return polls.map { poll in
            for (node, times) in zip(nodes, poll.frames) { node.times += times }
            order.notePoll()
            var taken: [Microseconds] = []
            while let node = order.next(among: nodes, time: \.times.first, now: { poll.now }) {
                taken.append(node.times.removeFirst())
            }
            return taken
        }
    }

    @Test func aLoneFrameGoesAtOnce() { #expect(decoded([([[], [5]], 6)]) == [[5]]) }

    @Test func framesOfTwoNodesAreInterleavedByTime() {
        #expect(decoded([([[1, 3, 5], [2, 4]], 9), ([], 10)]) == [[1], [2, 3, 4, 5]])
    }

    @Test func aFrameThatThePollJustMissedIsNotOvertaken() {
        #expect(decoded([([[1, 3], []], 4), ([[6], [2]], 7), ([[], [5]], 8)]) == [[1], [2, 3], [5, 6]])
    }
}

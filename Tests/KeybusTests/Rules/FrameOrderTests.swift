import KeybusCore
import KeybusEngine
import Testing

@Suite struct FrameOrderTests {
    private final class Node: FrameQueue {
        var times: [Microseconds] = []
        var nextTime: Microseconds? { times.first }
        var isQueued = false

        func leave() -> Bool {
            isQueued = false
            return false
        }
    }

    /// Each poll gives the frames that it finds on each node, and the time at which it ends.
    private func decoded(_ polls: [(frames: [[Microseconds]], now: Microseconds)]) -> [[Microseconds]] {
        var order = FrameOrder<Node>()
        let nodes = [Node(), Node()]
        return polls.map { poll in
            for (node, times) in zip(nodes, poll.frames) where !times.isEmpty {
                if !node.isQueued { order.add(node) }
                (node.times, node.isQueued) = (node.times + times, true)
            }
            var taken: [Microseconds] = []
            while case .decode(let node) = order.next(now: { poll.now }) { taken.append(node.times.removeFirst()) }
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

import KeybusAPI
import KeybusCore

/// Lets one turn of the loop encode only so many of a stream's replies. A cursor, or one key for hundreds of watches, can
/// bring thousands at once, and no device is read meanwhile.
final class ReplyPacer {
    private static var weightOfTurn: Int { 24 }

    /// The weight of the replies that wait.
    private(set) var backlog: Int = 0
    private var waiting: Queue<Reply> = Queue()
    private var usedWeight: Int = 0

    /// False if the reply has to wait for a later turn.
    func admit(_ reply: Reply) -> Bool {
        guard backlog > 0 || usedWeight >= Self.weightOfTurn else {
            usedWeight += reply.item.weight
            return true
        }
        waiting.append(reply)
        backlog += reply.item.weight
        return false
    }

    func endTurn() { usedWeight = 0 }

    /// The replies for one more turn, or all that wait. A long queue gives more, so that it keeps up with a fast recording.
    func take(all: Bool) -> [Reply] {
        var (taken, weight) = ([Reply](), 0)
        let most = all ? .max : max(Self.weightOfTurn, backlog / 8)
        while weight < most, let reply = waiting.popFirst() {
            taken.append(reply)
            weight += reply.item.weight
        }
        backlog -= weight
        if backlog == 0 { waiting = Queue() }
        return taken
    }
}

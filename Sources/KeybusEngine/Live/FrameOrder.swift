import KeybusCore

package protocol FrameQueue {
    /// The time of its first frame, or nil if it is empty.
    var nextTime: Microseconds? { get }
    /// Tells the queue that it has left the order, since every queue is empty. Gives true if its owner must be told.
    func leave() -> Bool
}

/// Chooses which device's frame is decoded next, so that Ctrl on one node comes before the C on another.
///
/// A device that had nothing at the poll may have got a frame since. So only the earliest frame of one poll can be
/// decoded at once. A later frame waits until another poll has begun after that frame's time.
package struct FrameOrder<Queue: FrameQueue> {
    package enum Step {
        case decode(Queue)
        /// This queue has left the order, and its owner must be told.
        case retire(Queue)
        /// Frames are left, and must wait.
        case pollAgain
        case done
    }

    private var queues: [Queue] = []
    /// Every frame up to this time was there when the latest poll began.
    private var horizon: Microseconds = 0
    private var hasTaken: Bool = false

    package init() { queues.reserveCapacity(Limit.devices.value) }

    package mutating func add(_ queue: Queue) { queues.append(queue) }
    package mutating func remove(where isGone: (Queue) -> Bool) { queues.removeAll(where: isGone) }

    /// Call this once the devices that a poll found ready have been read, and then until it says `pollAgain` or `done`.
    package mutating func next(now: () -> Microseconds) -> Step {
        var earliest: (index: Int, time: Microseconds)?
        for index in queues.indices {
            if let time = queues[index].nextTime, time < earliest?.time ?? .max { earliest = (index, time) }
        }
        // A device that has gone is retired last. Its modifiers were still held when the keys in the other queues were
        // pressed.
        guard let earliest else {
            while let queue = queues.popLast() { if queue.leave() { return .retire(queue) } }
            hasTaken = false
            return .done
        }
        guard !exchange(&hasTaken, with: true) || earliest.time <= horizon else {
            horizon = max(earliest.time, now())
            hasTaken = false
            return .pollAgain
        }
        return .decode(queues[earliest.index])
    }
}

import KeybusCore

package protocol FrameQueue {
    /// The time of its first frame, or nil if it is empty.
    var nextTime: Microseconds? { get }
    /// It has been removed, since it is empty and so are all others. Says whether its owner must hear of that.
    func leave() -> Bool
}

/// Chooses which device's frame is decoded next, so that Ctrl on one node comes before the C on another.
///
/// A device that had nothing at the poll may have got a frame since. So of what one poll has read only the earliest is
/// safe, and the rest once another poll has begun after their time.
package struct FrameOrder<Queue: FrameQueue> {
    package enum Step {
        case decode(Queue)
        /// It has left, and wants that known.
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
        // A device that has gone retires last: its modifiers were still held for the keys that others have queued.
        guard let earliest else {
            while let queue = queues.popLast() { if queue.leave() { return .retire(queue) } }
            hasTaken = false
            return .done
        }
        guard !exchange(&hasTaken, with: true) || earliest.time <= horizon else {
            (horizon, hasTaken) = (max(earliest.time, now()), false)
            return .pollAgain
        }
        return .decode(queues[earliest.index])
    }
}

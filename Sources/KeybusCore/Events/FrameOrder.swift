/// Chooses which device's frame is decoded next, so that Ctrl on one node comes before the C on another.
///
/// A device that had nothing at the poll may have got a frame since. So of what one poll has read only the earliest is
/// safe, and the rest once another poll has begun after their time.
package struct FrameOrder {
    /// Every frame up to this time was there when the latest poll began.
    private var horizon: Microseconds = 0
    private var hasTaken: Bool = false

    package init() {}

    /// Call this once the devices that a poll found ready have been read.
    package mutating func notePoll() { hasTaken = false }

    /// The queue whose frame goes next. Nil if all are empty, or if the next must wait for another poll.
    /// - Parameter time: The time of a queue's first frame, or nil if it is empty.
    package mutating func next<Queue>(among queues: [Queue], time: (Queue) -> Microseconds?, now: () -> Microseconds)
        -> Queue?
    {
        var earliest: (index: Int, time: Microseconds)?
        for index in queues.indices {
            if let time = time(queues[index]), time < earliest?.time ?? .max { earliest = (index, time) }
        }
        guard let earliest else { return nil }
        guard !exchange(&hasTaken, with: true) || earliest.time <= horizon else {
            horizon = max(earliest.time, now())
            return nil
        }
        return queues[earliest.index]
    }
}

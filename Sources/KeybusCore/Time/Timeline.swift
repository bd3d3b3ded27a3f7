/// Deadlines on one clock. Whoever owns the clock calls `fireNext`; the timeline reads no clock by itself.
package final class Timeline {
    /// Runs its action once for each time it is set. It ends with its last reference.
    package final class Timer {
        private let timeline: Timeline
        fileprivate let action: () -> Void

        package var deadline: Microseconds? {
            didSet { if deadline != oldValue { timeline.schedule(.passUnretained(self), at: deadline) } }
        }

        fileprivate init(timeline: Timeline, action: @escaping () -> Void) {
            self.timeline = timeline
            self.action = action
        }

        deinit { if deadline != nil { timeline.schedule(.passUnretained(self), at: nil) } }

        package func set(after delay: Microseconds) { deadline = timeline.now + delay }
    }

    private let clock: () -> Microseconds
    /// The timers that are set, the earliest last. It keeps its room, so setting one allocates nothing.
    private var queue: [(due: Microseconds, timer: Unmanaged<Timer>)] = []

    private var earliest: Microseconds?

    package init(clock: @escaping () -> Microseconds) {
        self.clock = clock
        queue.reserveCapacity(16)
    }

    package var now: Microseconds { clock() }
    package var nextDeadline: Microseconds? { earliest }

    package func timer(_ action: @escaping () -> Void) -> Timer { Timer(timeline: self, action: action) }

    /// Runs the earliest timer that is due, and says whether there was one.
    package func fireNext(dueBy time: Microseconds) -> Bool {
        guard let next = queue.last, next.due <= time else { return false }
        let timer = next.timer.takeUnretainedValue()
        timer.deadline = nil
        timer.action()
        return true
    }

    /// Timers with the same deadline fire in the order in which they were set.
    private func schedule(_ timer: Unmanaged<Timer>, at due: Microseconds?) {
        defer { earliest = queue.last?.due }
        if let index = queue.lastIndex(where: { $0.timer.toOpaque() == timer.toOpaque() }) { queue.remove(at: index) }
        guard let due else { return }
        queue.append((due, timer))
        var index = queue.count - 1
        while index > 0, queue[index - 1].due <= due {
            queue.swapAt(index - 1, index)
            index -= 1
        }
    }
}

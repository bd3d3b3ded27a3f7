import KeybusCore

/// Wakes a rule in which time passes, such as a long press or the gap that ends a line.
///
/// Each key of a scan moves the deadline on, and setting a timer is a system call. So the timer stays at the earlier
/// time, and is set again when it rings there.
final class RuleTimer {
    /// Lets the rule's clock reach that time. False if it can't yet, and is to be asked again in a second.
    typealias Advance = (Microseconds) -> Bool

    private let surroundings: Surroundings
    private let advance: Advance
    /// When the rule next has something to say.
    private var deadline: Microseconds?
    /// The deadline that the timer is set for, which may be an earlier one.
    private var alarm: Microseconds?
    /// The time that the rule is being advanced to, and the timeline's time when that began.
    private var ringing: (due: Microseconds, at: Microseconds)?
    private lazy var timer: Timeline.Timer = surroundings.timeline.timer { [unowned self] in ring() }

    init(in surroundings: Surroundings, advance: @escaping Advance) {
        self.surroundings = surroundings
        self.advance = advance
    }

    /// - Parameter time: On the stream's clock.
    func set(to time: Microseconds?) {
        deadline = time
        let isLive = surroundings.recordingTime == nil
        if let alarm, let time, alarm <= time, isLive { return }
        alarm = time
        guard let ringing, !isLive else { return timer.deadline = time.map(surroundings.timelineTime) }
        // A recording's time stands still between its events, so there the span counts from the last deadline.
        timer.deadline = time.map { ringing.at + $0 - ringing.due }
    }

    private func ring() {
        let hasMovedOn = alarm != nil && alarm != deadline
        alarm = nil
        guard let due = deadline, !hasMovedOn else { return set(to: deadline) }
        ringing = (due, surroundings.timeline.now)
        let hasAdvanced = advance(due)
        ringing = nil
        if !hasAdvanced { timer.set(after: .second) }
    }
}

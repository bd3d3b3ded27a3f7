import KeybusAPI
import KeybusCore

/// A stage that runs a rule in which time passes, such as a long press or the gap that ends a line. It keeps the timer.
///
/// Its stream opens with `ready`, so whatever comes before that waits.
class RuleStage: Stage {
    final private(set) var isReady: Bool = false
    private var early: [Item] = []
    private var timer: Timeline.Timer?
    /// When the rule next has something to say.
    private var deadline: Microseconds?
    /// The same, unless the deadline has moved on since. Each key of a scan moves it, and setting a timer is a system call.
    private var alarm: Microseconds?

    /// Lets the rule's clock reach its deadline with no event, and gives its next deadline.
    func advance(to time: Microseconds) -> Microseconds? { nil }

    final func send(_ item: Item) {
        if isReady { outlet.send(item) } else { early.append(item) }
    }

    override func receive(notice event: Event, device: DeviceInfo?) {
        guard event.kind != .ready else {
            isReady = true
            for item in [.ready(at: event.time)] + exchange(&early, with: []) { outlet.send(item) }
            return
        }
        // The count of a loss is one of key events, which says nothing of chords or lines.
        var notice = event
        notice.count = 0
        send(.notice(notice, device))
    }

    override func didClose() { wake(at: nil) }

    /// Call this after each event, with the time on the stream's clock at which the rule next has something to say.
    final func wake(at time: Microseconds?) {
        guard time != nil || deadline != nil else { return }
        deadline = time
        if let alarm, let time, alarm <= time, router.recordingTime == nil { return }
        alarm = time
        timer = timer ?? router.timeline.timer { [unowned self] in noteSilence() }
        timer?.deadline = time.map(router.timelineTime)
    }

    private func noteSilence() {
        guard let due = deadline, exchange(&alarm, with: nil) ?? due == due else { return wake(at: deadline) }
        // While events are being dropped and the rule has not been told, what looks like a silence may be none.
        guard !isBehind else { return timer?.set(after: .second) ?? () }
        let now = router.timeline.now
        deadline = advance(to: due)
        alarm = deadline
        // A recording's time stands still between its events, so there the span counts from now.
        timer?.deadline = deadline.map { router.recordingTime == nil ? $0 : now + $0 - due }
    }
}

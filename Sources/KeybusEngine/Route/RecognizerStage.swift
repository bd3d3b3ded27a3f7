import KeybusCore

/// The stage behind a subscriber's view that makes chords or lines of its events, and keeps their timer.
final class RecognizerStage<Rule: Recognizer>: EventSink {
    private var rule: Rule
    /// True while events are being dropped and the rule has not been told, so that what looks like silence may be none.
    private var isCongested: Bool = false
    private let router: Router
    private let consumer: any Consumer
    private let handler: (Rule.Output?) -> Void
    private lazy var timer: Timeline.Timer = router.timeline.timer { [unowned self] in noteSilence() }

    /// - Parameter router: Only its clocks are used.
    init(_ rule: Rule, router: Router, consumer: any Consumer, handler: @escaping (Rule.Output?) -> Void) {
        (self.rule, self.router, self.consumer, self.handler) = (rule, router, consumer, handler)
    }

    var backlog: Int {
        isCongested = isCongested || consumer.backlog >= Limit.backlog.value
        return consumer.backlog
    }

    var isWaiting: Bool { consumer.isWaiting }

    func receive(_ event: Event, device: DeviceInfo?) {
        if case .ready = event.kind { handler(nil) }
        emit(rule.receive(event, device: device))
    }

    func flush() {
        consumer.flush()
        if isCongested, consumer.backlog <= Limit.backlog.value / 2 { isCongested = false }
    }

    func end(_ error: KeybusError?) {
        timer.deadline = nil
        consumer.end(error)
    }

    private func noteSilence() {
        guard let deadline = rule.deadline else { return }
        guard !isCongested else { return timer.set(after: .second) }
        let due = router.timeline.now
        for output in rule.advance(to: deadline) { handler(output) }
        timer.deadline = rule.deadline.map { router.recordingTime == nil ? $0 : due + $0 - deadline }
    }

    private func emit(_ outputs: [Rule.Output]) {
        timer.deadline = rule.deadline.map(router.timelineTime)
        for output in outputs { handler(output) }
    }
}

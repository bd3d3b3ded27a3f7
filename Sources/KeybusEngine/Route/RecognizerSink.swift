import KeybusCore

/// Runs a recognizer on a subscription and keeps its timer. The commands and the library share it.
package final class RecognizerSink<Rule: Recognizer>: EventSink {
    package typealias CatchUp = (@escaping () -> Void) -> Ticket?

    package var onOutput: (Rule.Output) -> Void = { _ in }
    package var onEnd: (KeybusError?) -> Void = { _ in }
    package var countBacklog: () -> Int = { 0 }
    package private(set) var rule: Rule

    private let timeline: Timeline
    private let catchUp: CatchUp
    /// Held while we wait for the source to confirm a silence.
    private var question: Ticket?
    private lazy var timer: Timeline.Timer = timeline.timer { [unowned self] in
        question = catchUp { [weak self] in self?.noteSilence() }
    }

    package init(_ rule: Rule, timeline: Timeline, catchUp: @escaping CatchUp) {
        (self.rule, self.timeline, self.catchUp) = (rule, timeline, catchUp)
    }

    package convenience init(_ rule: Rule, on backend: any Backend) {
        self.init(rule, timeline: backend.timeline) { [weak backend] in backend?.catchUp(then: $0) }
    }

    package var backlog: Int { countBacklog() }

    package func receive(_ event: Event, device: DeviceInfo?) {
        emit(rule.receive(event, device: device), at: event.time)
    }

    package func flush() {}
    package func end(_ error: KeybusError?) { onEnd(error) }

    private func noteSilence() {
        // Behind a full backlog, events are waiting or being dropped, and what looks like silence is none.
        guard backlog < Limit.backlog.value / 2, let deadline = rule.deadline else { return }
        emit(rule.advance(to: deadline), at: deadline)
    }

    private func emit(_ outputs: [Rule.Output], at time: Microseconds) {
        _ = question.take()
        // Only spans carry over: the stream's clock may be a recording's, behind a socket.
        timer.deadline = rule.deadline.map { timeline.now + max(0, $0 - time) }
        for output in outputs { onOutput(output) }
    }
}

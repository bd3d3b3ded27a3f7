import KeybusAPI
import KeybusCore
import KeybusInput
import KeybusSystem

/// Takes the steps of a test, and plays them on an engine of its own.
///
/// A step begins only once the loop has dealt with all that the clients did before it, and it ends only once the loop has
/// sent all that it caused. So no result depends on how the processes are scheduled.
package final class TestDesk {
    /// The alert that the step gives, if it gives one.
    package typealias Outcome = Result<AlertState?, KeybusError>

    private final class Job {
        let step: TestStep
        let handler: (Outcome) -> Void
        /// Ends the wait of a step that waits in real time.
        var timer: Timeline.Timer?
        var outcome: Outcome?

        init(_ step: TestStep, handler: @escaping (Outcome) -> Void) {
            self.step = step
            self.handler = handler
        }

        var isOverdue: Bool { timer?.deadline == nil }
    }

    private static var silence: Microseconds { 500 * .millisecond }
    private static var patience: Microseconds { 10 * .second }
    /// A client that never stops calling must not hold the steps up for ever.
    private static var mostBusyTurns: Int { 10_000 }

    package let engine: Engine
    /// Nil leaves the clients the rights that they really have.
    package let member: TestMember?
    /// Ends the clients' connections.
    package var hangUp: () -> Void = {}

    private let source: TestSource
    private let loop: EventLoop
    private var jobs: [Job] = []
    private var givenAlerts: Set<Int64> = []
    private var busyTurns: Int = 0
    private var turnEnd: Ticket?

    package init(keymap: Keymap, scanner: LineOptions, member: TestMember?, loop: EventLoop) throws(KeybusError) {
        self.loop = loop
        self.member = member
        source = try TestSource(keymap: keymap, scanner: scanner)
        engine = Engine(source: source, keymap: keymap, loop: loop)
        if let member { grant(member) }
        for device in TestStep.Device.allCases { try source.plug(device) }
        turnEnd = loop.onTurnEnd { [weak self] in self?.endTurn() }
    }

    /// The handler runs once, in a later turn of the loop, unless the ticket is released first.
    package func take(_ step: TestStep, then handler: @escaping (Outcome) -> Void) -> Ticket {
        let job = Job(step, handler: handler)
        job.timer = loop.timeline.timer {}
        job.timer?.set(after: Self.patience)
        jobs.append(job)
        return Ticket { [weak self] in self?.jobs.removeAll { $0 === job } }
    }

    private func grant(_ member: TestMember) {
        let needsSeat = member.grants.rights(of: member.disguise(.service)).privileges.contains(.prompt)
        engine.router.changePolicy { policy in
            policy.grants = member.grants
            // The grant `prompt` holds for the user in front, and `prompt-unattended` for one who has no session.
            if needsSeat { policy.setSeat(users: [member.uid], active: member.uid, at: engine.router.now) }
        }
    }

    private func endTurn() {
        // A client's call may have set a timer that is due at once.
        source.wait(0)
        guard !jobs.isEmpty else { return }
        busyTurns = loop.isIdle ? 0 : busyTurns + 1
        let isSettled = busyTurns % Self.mostBusyTurns == 0
        let hasMoved = isSettled ? advance() : false
        if hasMoved || !isSettled { loop.soon {} }
    }

    /// Ends the step that has been played, or else plays the next that can be. False if there is none.
    private func advance() -> Bool {
        if let job = jobs.first(where: { $0.outcome != nil }), let outcome = job.outcome {
            jobs.removeAll { $0 === job }
            job.handler(outcome)
            return true
        }
        guard let job = jobs.first(where: { $0.isOverdue || obstacle(to: $0.step) == nil }) else { return false }
        job.outcome = Result { () throws(KeybusError) in try play(job.step) }
        return true
    }

    private func play(_ step: TestStep) throws(KeybusError) -> AlertState? {
        if let obstacle = obstacle(to: step) {
            throw KeybusError(.system, "Waited \(Self.patience.secondsText) s for \(obstacle)")
        }
        var given: AlertState?
        do throws(KeybusError) {
            switch step.kind {
            case .press: try source.press(step.chords)
            case .type: try source.type(step.text, end: nil, on: .keyboard)
            case .scan:
                try source.type(
                    step.text, end: step.end?.lowercased() == "none" ? nil : step.end ?? "enter", on: .scanner)
            case .unplug: try source.unplug(step.device)
            case .plug: try source.plug(step.device)
            case .overflow: try source.overflow(step.device)
            case .restart:
                engine.pauses.awaitReturn(of: engine.pauses.owners)
                hangUp()
            case .alert, .top: given = topAlert
            case .wait, .listener: break
            }
        } catch {
            throw error.blaming(step.kind.mainParameter)
        }
        if let given { givenAlerts.insert(given.id) }
        source.wait(step.span ?? Self.silence)
        return given
    }

    /// What the step still waits for, and what there is in its place.
    private func obstacle(to step: TestStep) -> String? {
        switch step.kind {
        case .alert:
            guard let top = topAlert else {
                return "an alert, and none is open. Check that the application presents one."
            }
            guard givenAlerts.contains(top.id) else { return nil }
            return "a new alert, and '\(top.title.visible)' is still on top. Answer that, or use 'top'."
        case .listener:
            let names = engine.router.subscribers.streams.filter { $0[0].filter.wantsKeys }.map { $0[0].client.command }
            guard names.count < step.count else { return nil }
            let found = names.isEmpty ? "none" : "\(names.count): \(names.joined(separator: ", "))"
            return "\(step.count) listening \(step.count == 1 ? "stream" : "streams"), and found \(found). "
                + "Check that the application runs, and uses this socket."
        default: return nil
        }
    }

    private var topAlert: AlertState? {
        var top: AlertState?
        let reader = Listener(onEnd: { _ in }) { if case .alert(let alert) = $0 { top = alert } }
        _ = try? engine.backend(for: .service).open(WatchAlerts(), for: reader)
        return top
    }
}

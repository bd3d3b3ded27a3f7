import KeybusAPI
import KeybusCore

/// The fan-out: every subscriber's stage, in the order in which they came.
final class Subscribers {
    private(set) var stages: [Stage] = []
    /// Set when a subscriber that asked for controls has come or gone.
    var hasNewDemand: Bool = false

    /// Whether one of them wants more keys now.
    var isWaiting: Bool { stages.contains { $0.filter.wantsKeys && $0.outlet.reader.isWaiting } }
    var takeWholeBatches: Bool { stages.allSatisfy { $0.outlet.reader.takesWholeBatches } }
    var largestBacklog: Int { stages.reduce(0) { max($0, $1.outlet.reader.backlog) } }

    func add(_ stage: Stage) -> Ticket {
        // The history must have an event before a reader is given a cursor for it.
        stages.insert(stage, at: stage.outlet.isInternal ? 0 : stages.count)
        return Ticket { [self] in remove(stage) }
    }

    func offer(_ event: Event, slot: Int) {
        for stage in stages { stage.offer(event, slot: slot) }
    }

    func flush() {
        for stage in stages { stage.flush() }
    }

    /// Ends the streams that fail the check.
    func refuse(unless check: (Stage) throws(Refusal) -> Void) {
        for stage in stages {
            do { try check(stage) } catch {
                remove(stage)
                stage.end(error.error)
            }
        }
    }

    func end(_ error: KeybusError?) {
        for stage in stages where !stage.outlet.isInternal {
            // A subscriber that only follows the devices stays, for a recording that is played again.
            if stage.filter.wantsKeys { remove(stage) }
            stage.end(error)
        }
    }

    private func remove(_ stage: Stage) {
        guard let index = stages.firstIndex(where: { $0 === stage }) else { return }
        stages.remove(at: index)
        stage.didClose()
        if !stage.controls.isEmpty { hasNewDemand = true }
    }
}

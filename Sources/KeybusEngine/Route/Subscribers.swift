import KeybusAPI
import KeybusCore

/// The fan-out: every subscriber's stage. No stage's result depends on another's, and `status` lists them by age.
final class Subscribers {
    /// It is only ever replaced whole, so the compiler can prove each read safe, and needs no check for each key.
    private(set) var stages: [Stage] = []
    /// Set when a subscriber that asked for controls or scan codes has come or gone.
    var hasNewDemand: Bool = false

    /// Whether clients listen for keys, and all of them want more now. So an idle one can't run ahead of a busy one.
    var isWaiting: Bool {
        let listeners = stages.lazy.filter { $0.filter.wantsKeys && !$0.outlet.isInternal }
        return !listeners.isEmpty && listeners.allSatisfy { $0.outlet.reader.isWaiting }
    }
    var takeWholeBatches: Bool { stages.allSatisfy { $0.outlet.reader.takesWholeBatches } }

    /// The stages of each client's stream, in the order in which the streams came.
    var streams: [[Stage]] {
        let numbered = stages.filter { !$0.outlet.isInternal }.enumerated()
        let groups = Dictionary(grouping: numbered, by: \.element.streamID).values
        return groups.sorted { $0[0].offset < $1[0].offset }.map { $0.map(\.element) }
    }

    func add(_ stage: Stage) -> Ticket {
        stages = stages + [stage]
        return Ticket { [self] in remove(stage) }
    }

    func offer(_ event: Event, slot: Int) {
        for stage in stages { stage.offer(event, slot: slot) }
    }

    func flush() {
        for stage in stages { stage.flush() }
    }

    /// Who is there to get this key of the device in that slot.
    /// - Parameter key: Nil asks for all of the device's typing.
    func audience(of key: KeyCode?, slot: Int) -> Event.Marks {
        var marks = Event.Marks()
        for stage in stages where stage.listens(slot: slot, to: key) {
            marks.insert(.hasListener)
            guard stage.makesLines else { continue }
            marks.insert(.hasLineReader)
            break
        }
        return marks
    }

    /// Ends that stage's stream with the error.
    func refuse(_ stage: Stage, with refusal: Refusal) {
        remove(stage)
        stage.end(refusal.error)
    }

    func end(_ error: KeybusError?) {
        for stage in stages where !stage.outlet.isInternal {
            remove(stage)
            stage.end(error)
        }
    }

    private func remove(_ stage: Stage) {
        guard stages.contains(where: { $0 === stage }) else { return }
        stages = stages.filter { $0 !== stage }
        stage.close()
        if stage.hasDemands { hasNewDemand = true }
    }
}

extension Stage {
    /// Whether its client gets that key of the device in that slot.
    /// - Parameter key: Nil asks for all of the device's typing.
    func listens(slot: Int, to key: KeyCode?) -> Bool {
        guard !outlet.isInternal, filter.wantsKeys, let clearance = clearance(slot: slot) else { return false }
        guard !filter.keys.isEmpty || !filter.chords.isEmpty else { return clearance.seesTyping }
        return filter.keys.contains { $0 == key } || filter.chords.contains { $0.key == key }
    }
}

import KeybusCore

/// One run of a binding's command.
package struct Job {
    /// The gestures of one chord on one device. Their commands never overtake each other.
    package struct Family: Hashable {
        let base: Chord
        let device: UInt32

        package init(of chord: Chord, device: UInt32) {
            base = chord.base
            self.device = device
        }
    }

    package let action: Bindings.Action
    package var variables: [String: String]
    package var family: Family?
    /// True where it stops what an earlier job has started. Such a job is never dropped.
    package var isOwed: Bool = false
    fileprivate var queuedAt: Microseconds = 0

    package init(_ action: Bindings.Action, device: String, value: Int32?, text: String = "") {
        self.action = action
        variables = [
            "KEYBUS_CHORD": action.name, "KEYBUS_TEXT": text, "KEYBUS_DEVICE": device,
            "KEYBUS_VALUE": value.map { String($0) } ?? "",
        ]
    }
}

/// The commands that wait and those that run. It says which to start, and starts none itself.
package struct CommandQueue {
    package static var limit: Int { 256 }
    /// How long an `:up` that is owed waits for another binding's command. It may have a microphone to close.
    private static var upPatience: Microseconds { .second }
    private static var slowTime: Microseconds { 5 * .second }

    private var waiting: [Job] = []
    private var running: [Int32: Job] = [:]
    /// The process that the others wait for.
    private var current: (process: Int32, since: Microseconds, isReported: Bool)?

    package init() {}

    /// How many commands wait, plus how many run without taking turns.
    package var count: Int { waiting.count + running.count - (current == nil ? 0 : 1) }
    package var isIdle: Bool { waiting.isEmpty && running.isEmpty }

    /// When `takeNext` or `takeSlowJob` may next give something, if no command ends before then.
    package var deadline: Microseconds? {
        (waiting.indices.filter(mayOvertake).map { waiting[$0].queuedAt + Self.upPatience } + [slowAt].compactMap { $0 })
            .min()
    }

    /// False if there is no room.
    package mutating func add(_ job: Job, at now: Microseconds) -> Bool {
        guard count < Self.limit || job.isOwed else { return false }
        var job = job
        job.queuedAt = now
        waiting.append(job)
        return true
    }

    package mutating func takeNext(at now: Microseconds) -> Job? {
        let head = waiting.firstIndex(where: \.action.takesTurns)
        let next = waiting.indices.first { index in
            !waiting[index].action.takesTurns || (index == head && current == nil && !isFamilyBusy(ahead: index))
                || (mayOvertake(index) && waiting[index].queuedAt + Self.upPatience <= now)
        }
        return next.map { waiting.remove(at: $0) }
    }

    /// The command that has kept others waiting for long. Each is given once.
    package mutating func takeSlowJob(at now: Microseconds) -> Job? {
        guard let slowAt, slowAt <= now, let process = current?.process else { return nil }
        current?.isReported = true
        return running[process]
    }

    package mutating func note(_ job: Job, startedAs process: Int32, at now: Microseconds) {
        running[process] = job
        if job.action.takesTurns, current == nil { current = (process, now, false) }
    }

    package mutating func note(ended process: Int32) -> Job? {
        if current?.process == process { current = nil }
        return running.removeValue(forKey: process)
    }

    package mutating func keepOnlyOwed() { waiting.removeAll { !$0.isOwed } }

    /// Stops waiting for what runs, and gives those jobs.
    package mutating func abandonRunning() -> [Job] {
        current = nil
        return Array(exchange(&running, with: [:]).values)
    }

    private var slowAt: Microseconds? {
        guard let current, !current.isReported, let head = waiting.first(where: \.action.takesTurns) else { return nil }
        return max(current.since, head.queuedAt) + Self.slowTime
    }

    private func mayOvertake(_ index: Int) -> Bool { waiting[index].isOwed && !isFamilyBusy(ahead: index) }

    private func isFamilyBusy(ahead index: Int) -> Bool {
        guard let family = waiting[index].family else { return false }
        return running.values.contains { $0.family == family } || waiting[..<index].contains { $0.family == family }
    }
}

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
    /// True where it comes of a key that is held, and of no press of its own.
    package var isRepeat: Bool = false
    fileprivate var queuedAt: Microseconds = 0
    /// When to look next whether the command that it stops is stuck on its output. Nil once it has been hurried.
    fileprivate var hurryAt: Microseconds?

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

    /// False for a recording that plays at full speed, where every repeat would find a command waiting.
    package var skipsRepeats: Bool = true
    private var waiting: [Job] = []
    private var running: [Int32: Job] = [:]
    /// The process that the others wait for.
    private var current: (process: Int32, since: Microseconds, isReported: Bool)?

    package init() {}

    /// How many commands wait, plus how many run without taking turns.
    package var count: Int { waiting.count + running.count - (current == nil ? 0 : 1) }
    package var isIdle: Bool { waiting.isEmpty && running.isEmpty }

    package var hasRoom: Bool { count < Self.limit }

    /// When `takeNext`, `hurryUps` or `takeSlowJob` may next give something, if no command ends before then.
    package var deadline: Microseconds? {
        let overtakings = waiting.indices.filter(mayOvertake).map { waiting[$0].queuedAt + Self.upPatience }
        return (overtakings + waiting.compactMap(\.hurryAt) + [slowAt].compactMap(\.self)).min()
    }

    /// False if there is no room. A repeat whose command is waiting already is skipped, so that it stops with its key.
    package mutating func add(_ job: Job, at now: Microseconds) -> Bool {
        if job.isRepeat, skipsRepeats, waiting.contains(where: { $0.action == job.action && $0.family == job.family }) {
            return true
        }
        guard hasRoom || job.isOwed else { return false }
        var job = job
        job.queuedAt = now
        if job.isOwed, job.action.takesTurns { job.hurryAt = now + Self.upPatience }
        waiting.append(job)
        return true
    }

    /// The `:up`s whose own chord's command seems to be stuck on a full output. Nobody knows whether that command has
    /// done its work yet, so each of these runs now, and again in its turn.
    package mutating func hurryUps(at now: Microseconds, isOutputFull: () -> Bool) -> [Job] {
        var hurried: [Job] = []
        for index in waiting.indices where (waiting[index].hurryAt ?? .max) <= now {
            let isStuck = running.values.contains { $0.family == waiting[index].family && !$0.isOwed } && isOutputFull()
            waiting[index].hurryAt = isStuck ? nil : now + Self.upPatience
            if isStuck { hurried.append(waiting[index]) }
        }
        return hurried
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

    package mutating func addRunning(_ job: Job, as process: Int32, at now: Microseconds) {
        running[process] = job
        if job.action.takesTurns, current == nil { current = (process, now, false) }
    }

    package mutating func removeRunning(_ process: Int32) -> Job? {
        if current?.process == process { current = nil }
        return running.removeValue(forKey: process)
    }

    package mutating func removeWaiting(keepsOwed: Bool) -> [Job] {
        let isRemoved = { (job: Job) in !(keepsOwed && job.isOwed) }
        defer { waiting.removeAll(where: isRemoved) }
        return waiting.filter(isRemoved)
    }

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

/// One run of a binding's command.
package struct Job {
    package let action: Bindings.Action
    package let file: String
    package let time: Microseconds
    /// Tells the streams apart. Each has its own order, which times must not change.
    package let stream: Int
    package let variables: [String: String]
    /// An `:up` that stops what an earlier job has started. It is never dropped.
    package var isOwed: Bool = false

    package init(
        _ action: Bindings.Action, file: String, time: Microseconds, stream: Int, device: String, value: Int32?,
        text: String = ""
    ) {
        (self.action, self.file, self.time, self.stream) = (action, file, time, stream)
        variables = [
            "KEYBUS_CHORD": action.name, "KEYBUS_TEXT": text, "KEYBUS_DEVICE": device,
            "KEYBUS_VALUE": value.map { String($0) } ?? "",
        ]
    }

    package var place: String { "\(file):\(action.line)" }
}

/// The commands that wait and those that run. It says which to start, and starts none itself.
package struct CommandQueue {
    package static var limit: Int { 256 }

    private var waiting: [Job] = []
    private var running: [Int32: Job] = [:]
    /// The process that the others wait for.
    package private(set) var current: Int32?

    package init() {}

    /// How many wait, or run without taking turns.
    package var count: Int { waiting.count + running.count - (current == nil ? 0 : 1) }
    package var isIdle: Bool { waiting.isEmpty && running.isEmpty }

    /// False if there is no room. Streams arrive on connections of their own, so a job goes ahead of others' later ones.
    package mutating func add(_ job: Job) -> Bool {
        guard count < Self.limit || job.isOwed else { return false }
        let before = waiting.lastIndex { $0.stream == job.stream || $0.time <= job.time }
        waiting.insert(job, at: before.map { $0 + 1 } ?? 0)
        return true
    }

    package mutating func takeNext() -> Job? {
        waiting.firstIndex { current == nil || !$0.action.takesTurns }.map { waiting.remove(at: $0) }
    }

    package mutating func note(_ job: Job, startedAs process: Int32) {
        running[process] = job
        if job.action.takesTurns { current = process }
    }

    package mutating func note(ended process: Int32) -> Job? {
        if current == process { current = nil }
        return running.removeValue(forKey: process)
    }

    package mutating func keepOnlyOwed() { waiting.removeAll { !$0.isOwed } }

    /// Stops waiting for what runs, and gives those jobs.
    package mutating func abandonRunning() -> [Job] {
        current = nil
        return Array(exchange(&running, with: [:]).values)
    }
}

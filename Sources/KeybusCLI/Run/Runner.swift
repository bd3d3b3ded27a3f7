import Glibc
import KeybusAPI
import KeybusBindings
import KeybusCore
import KeybusSystem

/// Runs the commands of the bindings, through reloads, up to a stop or the end of a recording.
final class Runner {
    /// How long a stop waits for each command, so that one that hangs can't keep a microphone open.
    private static var patience: Microseconds { 2 * .second }

    private let session: Session
    private let backend: any Backend
    private let isReplay: Bool
    private var queue: CommandQueue = CommandQueue()
    private var current: BindingStream?
    /// The stream of a reload, until the service has accepted it.
    private var successor: BindingStream?
    private var ending: (error: KeybusError?, isStop: Bool)?
    private var hasWarnedOfDrop: Bool = false
    private var isAdvanceDue: Bool = false
    private lazy var queueTimer: Timeline.Timer = session.loop.timeline.timer { [unowned self] in advance() }
    private lazy var patienceTimer: Timeline.Timer = session.loop.timeline.timer { [unowned self] in
        for job in queue.abandonRunning() {
            warn("\(job.action.place): the command is still running, and is left to itself.")
        }
        advance()
    }

    init(session: Session, backend: any Backend, isReplay: Bool) {
        self.session = session
        self.backend = backend
        self.isReplay = isReplay
    }

    /// A recording plays only while the queue has room, so that a replay drops no command.
    var hasRoom: Bool { ending == nil && queue.count < CommandQueue.limit / 8 }

    /// - Parameter read: Reads the bindings again.
    func run(_ bindings: Bindings, reading read: @escaping () throws(KeybusError) -> Bindings) throws(KeybusError)
        -> ExitStatus
    {
        session.onStop = { [self] _ in stop() }
        session.catchSignals()
        session.signals?.handleReload { [self] in reload(read) }
        session.signals?.handle([SIGCHLD]) { [self] _ in collect() }
        current = BindingStream(bindings, runner: self, isSuccessor: false)
        try current?.open(on: backend)
        return try session.run(backend)
    }

    /// False if the job is dropped.
    @discardableResult func add(_ job: Job) -> Bool {
        guard queue.add(job, at: monotonicNow()) else {
            if !exchange(&hasWarnedOfDrop, with: true) {
                let cause = "\(CommandQueue.limit) commands are waiting, so this one and more are dropped"
                warn("\(job.action.place): \(cause). End a long command with &.")
            }
            return false
        }
        // The source may be in the middle of an event, and must not be called back.
        if !exchange(&isAdvanceDue, with: true) { session.loop.soon { [self] in advance() } }
        return true
    }

    func note(ready stream: BindingStream) {
        session.loop.soon { [self] in
            guard stream === successor else { return }
            let earlier = exchange(&current, with: successor.take())
            stream.takeOver(from: earlier)
            warn("The bindings have been read again.")
        }
    }

    func note(_ ended: BindingStream, endedWith error: KeybusError?) {
        session.loop.soon { [self] in
            if ended === successor {
                successor.take()?.close()
                error.map(keepOldBindings)
            } else if ended === current {
                windDown(error, isStop: false)
            }
        }
    }

    private func reload(_ read: () throws(KeybusError) -> Bindings) {
        guard ending == nil else { return }
        do {
            let next = BindingStream(try read(), runner: self, isSuccessor: true)
            exchange(&successor, with: next)?.close()
            try next.open(on: backend, after: current)
        } catch {
            successor.take()?.close()
            keepOldBindings(error)
        }
    }

    private func keepOldBindings(_ error: KeybusError) { warn(error.description + " The old bindings stay.") }

    private func stop() {
        guard ending?.isStop != true else { return session.end(ending?.error) }
        queue.keepOnlyOwed()
        windDown(ending?.error, isStop: true)
    }

    private func windDown(_ error: KeybusError?, isStop: Bool) {
        ending = (error, isStop)
        current.take()?.close()
        successor.take()?.close()
        advance()
    }

    private func collect() {
        while let (child, status) = ChildProcess.collect() {
            guard let job = queue.note(ended: child) else { continue }
            if job.action.takesTurns { patienceTimer.deadline = nil }
            if status != 0 {
                warn("\(job.action.place): the command ended with status \(status): \(job.action.command)")
            }
        }
        advance()
    }

    private func advance() {
        isAdvanceDue = false
        while let job = queue.takeNext(at: monotonicNow()) { start(job) }
        if let slow = queue.takeSlowJob(at: monotonicNow()) {
            warn(
                "\(slow.action.place): the command has kept others waiting for 5 s. End it with &: \(slow.action.command)"
            )
        }
        queueTimer.deadline = queue.deadline
        if queue.count == 0 { hasWarnedOfDrop = false }
        guard let ending else { return backend.resume() }
        if queue.isIdle { return session.end(ending.error) }
        if ending.isStop || !isReplay, patienceTimer.deadline == nil { patienceTimer.set(after: Self.patience) }
    }

    private func start(_ job: Job) {
        do {
            let words = ["/bin/sh", "-c", "--", job.action.command]
            let process = try ChildProcess.start(words, variables: job.variables, inheritsInput: false)
            queue.note(job, startedAs: process, at: monotonicNow())
        } catch {
            warn("\(job.action.place): \(error.description)")
        }
    }
}

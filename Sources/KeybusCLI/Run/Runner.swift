import Glibc
import KeybusCore
import KeybusSystem

/// Runs the jobs of a bindings file, through reloads, up to a stop or the end of a recording.
final class Runner {
    /// Long enough for the service to have written an earlier press to another of our connections.
    private static var settling: Microseconds { 2 * .millisecond }
    /// How long a stop waits for each command, so that one that hangs can't keep a microphone open.
    private static var patience: Microseconds { 2 * .second }

    private let session: Session
    private let backend: any Backend
    private let isReplay: Bool
    private var queue: CommandQueue = CommandQueue()
    private var listener: Listener?
    /// That of a reload, until the service has accepted all of its streams.
    private var successor: Listener?
    private var ending: (error: KeybusError?, isStop: Bool)?
    private var hasWarnedOfDrop: Bool = false
    private lazy var turnTimer: Timeline.Timer = session.loop.timeline.timer { [unowned self] in advance() }
    private lazy var patienceTimer: Timeline.Timer = session.loop.timeline.timer { [unowned self] in
        for job in queue.abandonRunning() { warn("\(job.place): the command is still running, and is left to itself.") }
        advance()
    }

    init(session: Session, backend: any Backend, isReplay: Bool) {
        (self.session, self.backend, self.isReplay) = (session, backend, isReplay)
    }

    /// A recording plays on only while this holds, so it loses no command.
    var hasRoom: Bool { ending == nil && queue.count < CommandQueue.limit / 8 }

    func run(_ bindings: Bindings) throws(KeybusError) -> ExitStatus {
        session.onStop = { [self] _ in stop() }
        session.catchSignals()
        session.signals?.handleReload { [self] in reload(bindings.file) }
        session.signals?.handle([SIGCHLD]) { [self] _ in collect() }
        let first = Listener(bindings, runner: self)
        (listener, first.isActive) = (first, true)
        try first.listen(to: bindings, on: backend)
        return try session.run(backend)
    }

    func add(_ job: Job) -> Bool {
        guard queue.add(job) else {
            if !exchange(&hasWarnedOfDrop, with: true) {
                warn(
                    "\(job.place): \(CommandQueue.limit) commands are waiting, so this one and more are dropped. End a long command with &."
                )
            }
            return false
        }
        advanceSoon()
        return true
    }

    func advanceSoon() {
        guard turnTimer.deadline == nil else { return }
        turnTimer.set(after: !isReplay && listener?.hasRivalStreams == true ? Self.settling : 0)
    }

    func note(_ ended: Listener, endedWith error: KeybusError?) {
        // A stream's end must not reach back into its source.
        session.loop.soon { [self] in
            if ended === successor {
                successor.take()?.close()
                error.map(keepOldBindings)
            } else if ended === listener {
                windDown(error, isStop: false)
            }
        }
    }

    private func reload(_ file: String) {
        guard ending == nil else { return }
        successor.take()?.close()
        do {
            let bindings = try Bindings(Files.settings(at: file))
            successor = Listener(bindings, runner: self)
            try successor?.listen(to: bindings, on: backend)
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
        for each in [listener.take(), successor.take()] { each?.close() }
        advance()
    }

    private func collect() {
        while let (child, status) = ChildProcess.collect() {
            guard let job = queue.note(ended: child) else { continue }
            if job.action.takesTurns { patienceTimer.deadline = nil }
            if status != 0 { warn("\(job.place): the command ended with status \(status): \(job.action.command)") }
        }
        advanceSoon()
    }

    private func advance() {
        if let next = successor, next.isReady {
            listener?.close()
            (listener, successor, next.isActive) = (next, nil, true)
            warn("The bindings have been read again.")
        }
        while let job = queue.takeNext() {
            do {
                let words = ["/bin/sh", "-c", "--", job.action.command]
                queue.note(job, startedAs: try ChildProcess.start(words, variables: job.variables, sharesInput: false))
            } catch {
                warn("\(job.place): \(error.description)")
            }
        }
        if queue.count == 0 { hasWarnedOfDrop = false }
        guard let ending else { return backend.demand() }
        if queue.isIdle { return session.end(ending.error) }
        if ending.isStop || !isReplay, patienceTimer.deadline == nil { patienceTimer.set(after: Self.patience) }
    }
}

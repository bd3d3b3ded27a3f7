import Glibc
import KeybusAPI
import KeybusBindings
import KeybusCore
import KeybusSystem

/// Runs the commands of the bindings, through reloads, up to a stop or the end of a recording.
///
/// At a reload it opens a second stream, to which the service hands over at one moment. So no press or scan is on both.
final class Runner {
    /// How long a stop waits for each command, so that one that hangs can't keep a microphone open.
    private static var patience: Microseconds { 2 * .second }

    private let session: Session
    private let backend: any Backend
    private let shell: Shell
    private let read: () throws(KeybusError) -> Bindings
    private var dispatcher: Dispatcher
    private var turn: WatchBindings.Turn = WatchBindings.Turn()
    private var current: BindingStream?
    /// The stream of a reload, until the service has accepted it.
    private var successor: BindingStream?
    /// The streams from before a reload, until each has given the scan that it had begun.
    private var retired: [BindingStream] = []
    private var isReloadDue: Bool = false
    private var ending: (error: KeybusError?, isStop: Bool)?
    private var stopSignal: Int32?
    private var isAdvanceDue: Bool = false
    private lazy var queueTimer: Timeline.Timer = session.loop.timeline.timer { [unowned self] in advance() }
    private lazy var patienceTimer: Timeline.Timer = session.loop.timeline.timer { [unowned self] in
        for job in dispatcher.queue.abandonRunning() {
            warn("\(job.action.place): the command is still running, and is left to itself.")
        }
        advance()
    }

    /// - Parameter read: Reads the bindings again.
    init(
        _ dispatcher: Dispatcher, session: Session, backend: any Backend, shell: Shell,
        reading read: @escaping () throws(KeybusError) -> Bindings
    ) {
        self.dispatcher = dispatcher
        self.session = session
        self.backend = backend
        self.shell = shell
        self.read = read
    }

    /// A recording plays only while the queue has room, so that a replay drops no command.
    var hasRoom: Bool { ending == nil && dispatcher.queue.count < CommandQueue.limit / 8 }

    func run() throws(KeybusError) -> ExitStatus {
        session.onStop = { [self] in stop(by: $0) }
        session.takeStopAsUsualEnd()
        session.signals?.handleReload { [self] in
            isReloadDue = true
            advance()
        }
        session.signals?.handle([SIGCHLD]) { [self] _ in collect() }
        current = BindingStream(dispatcher.bindings, runner: self)
        if !dispatcher.bindings.sections.isEmpty { try current?.open(on: backend, as: turn) }
        return try session.run(backend)
    }

    // MARK: Streams

    func receive(_ reply: Reply, from stream: BindingStream) {
        if stream === successor, case .ready = reply.item { switchToSuccessor() }
        if stream === current {
            for earlier in retired { earlier.drain() }
            if !reply.isHandover { dispatcher.receive(reply, at: monotonicNow()) }
        } else if retired.contains(where: { $0 === stream }), !stream.isOver {
            // The service has restarted, and the scan that this stream waited for went with it.
            if case .ready = reply.item { stream.isOver = true }
            dispatcher.receive(scan: reply, of: stream.bindings, at: monotonicNow())
        }
        // The source may be in the middle of an event, and must not be called back.
        guard !isAdvanceDue else { return }
        isAdvanceDue = true
        session.loop.soon { [self] in advance() }
    }

    func handleEnd(of stream: BindingStream, with error: KeybusError?) {
        session.loop.soon { [self] in
            retired.removeAll { $0 === stream }
            if stream === current { return windDown(error, isStop: false) }
            guard stream === successor else { return }
            successor = nil
            error.map(keepOldBindings)
            advance()
        }
    }

    private func reload() {
        // Only the present stream has the cursors, so a reload waits until that is back.
        current?.drain()
        guard current?.owesScans != true else { return }
        isReloadDue = false
        do {
            let next = BindingStream(try read(), runner: self)
            successor = next
            if current?.isOver == true { turn = WatchBindings.Turn() } else { turn.number += 1 }
            if next.bindings.sections.isEmpty {
                switchToSuccessor()
                retired = []
                // With nothing to listen for, nothing would play a recording to its end.
                if !session.runsInRealTime { windDown(nil, isStop: false) }
            } else {
                try next.open(on: backend, as: turn)
            }
        } catch {
            successor = nil
            keepOldBindings(error)
        }
    }

    private func switchToSuccessor() {
        guard let next = successor else { return }
        // The service sent all that it had for the earlier stream before it made this one ready.
        current?.drain()
        if current?.owesScans == true { warn(LineDrop(.missed, device: 0, at: monotonicNow()).sentence) }
        if let current { retired.append(current) }
        current = next
        successor = nil
        dispatcher.replace(with: next.bindings, at: monotonicNow())
        warn("The bindings have been read again.")
    }

    private func keepOldBindings(_ error: KeybusError) { warn(error.description + " The old bindings stay.") }

    // MARK: Ending

    private func stop(by signal: Int32) {
        let isAgain = ending?.isStop == true
        stopSignal = signal
        for stream in retired + [current, successor].compactMap(\.self) { stream.drain() }
        dispatcher.dropWaiting(keepsOwed: !isAgain)
        windDown(ending?.error, isStop: true)
        if isAgain { finish() }
    }

    private func windDown(_ error: KeybusError?, isStop: Bool) {
        ending = (error, isStop)
        (current, successor, retired) = (nil, nil, [])
        dispatcher.endAll(at: monotonicNow())
        advance()
    }

    private func finish() {
        if ending?.error == nil, let stopSignal { session.stop(by: stopSignal) } else { session.end(ending?.error) }
    }

    // MARK: Commands

    private func collect() {
        while let (child, status) = ChildProcess.collect() {
            let ended = dispatcher.queue.removeRunning(child)
            guard let job = ended else { continue }
            if job.action.takesTurns { patienceTimer.deadline = nil }
            if status != 0 {
                warn("\(job.action.place): the command ended with status \(status): \(job.action.command)")
            }
        }
        advance()
    }

    private func advance() {
        isAdvanceDue = false
        retired.removeAll(where: \.isOver)
        let now = monotonicNow()
        while let job = dispatcher.queue.takeNext(at: now) { start(job) }
        for job in dispatcher.queue.hurryUps(at: now, isOutputFull: Self.isOutputFull) { start(job) }
        dispatcher.takeWarnings().forEach(warn)
        let slow = dispatcher.queue.takeSlowJob(at: now)
        if let slow = slow?.action {
            warn("\(slow.place): the command has kept others waiting for 5 s. End it with &: \(slow.command)")
        }
        queueTimer.deadline = dispatcher.queue.deadline
        guard let ending else {
            if isReloadDue, successor == nil { reload() }
            return
        }
        if dispatcher.queue.isIdle { return finish() }
        if ending.isStop || session.runsInRealTime, patienceTimer.deadline == nil {
            patienceTimer.set(after: Self.patience)
        }
    }

    /// The commands write to the same descriptors, so one that is running may be waiting for them.
    private static func isOutputFull() -> Bool {
        [STDOUT_FILENO, STDERR_FILENO].contains { !isReady($0, for: POLLOUT, within: 0) }
    }

    private func start(_ job: Job) {
        do { dispatcher.queue.addRunning(job, as: try shell.start(job), at: monotonicNow()) } catch {
            warn("\(job.action.place): \(error.description)")
        }
    }
}

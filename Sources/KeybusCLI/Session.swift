import Glibc
import KeybusAPI
import KeybusCore
import KeybusSystem

/// One run of a command on the event loop, up to its exit status.
final class Session: Consumer {
    static let backgroundWarning: String = "Another user's session is in front, so typing is withheld until yours is."

    /// The exit status if the stream ends by itself, as a recording does.
    var statusAtEnd: ExitStatus = .done
    let loop: EventLoop
    var output: Output = Output()
    /// Runs at a signal to stop, in place of `stop(by:)`.
    var onStop: ((Int32) -> Void)?
    /// False for a recording on its own clock. That has an end, and waits for the output.
    var runsInRealTime: Bool = true
    private(set) lazy var signals: Signals? = try? Signals(loop: loop)
    private var runsUntilStopped: Bool = false
    private var fatalSignal: Int32?
    private var outcome: Result<ExitStatus, KeybusError>?
    private var backend: (any Backend)?
    private let start: Microseconds = monotonicNow()
    private var catchesSignals: Bool = false

    init() throws(KeybusError) {
        loop = try EventLoop()
        Output.standardError.loop = loop
    }

    var isOver: Bool { outcome != nil }
    var isWaiting: Bool { !isOver && !output.isBlocked }
    var backlog: Int { runsInRealTime ? output.backlog : 0 }

    /// Opens the source. Fails if the devices that `--device` names are there, but can't or mustn't be read.
    /// - Parameter controls: Whether a device with controls and no key will do.
    func open(_ source: Source, _ arguments: Arguments, controls: Bool = false) throws(KeybusError) -> any Backend {
        let deadline = try arguments.span(.timeout).map { start + $0 }
        runsInRealTime = !source.isReplay
        if runsInRealTime, let deadline { Output.deadline = deadline }
        let backend = try source.open(arguments, on: loop, deadline: deadline)
        let patterns = arguments.values(.device)
        guard !patterns.isEmpty || source == .direct else { return backend }
        if source.isReplay, try backend.devices(matching: patterns, controls: controls).isEmpty {
            warn(
                "No device at the start of the recording matches \(patterns.joined(separator: " or ")). 'keybus list --replay FILE' names them."
            )
        }
        let skipped = try backend.skippedNodes(matching: patterns)
        let nodes = skipped.filter {
            !patterns.isEmpty
                && (![.noKeys, .absoluteAxes].contains($0.reason)
                    || $0.identity.matches(patterns.filter { $0.hasPrefix("/") }))
        }
        guard try backend.devices(matching: patterns, controls: controls).isEmpty else {
            if source != .direct { for node in nodes where node.reason.isFault { warn(node.sentence) } }
            return backend
        }
        if let node = nodes.first { throw KeybusError(.notPermitted, node.sentence) }
        guard source == .direct || (!source.isReplay && Output.standardError.isTerminal) else { return backend }
        let names = try backend.devices(matching: [], controls: controls).map(\.identity.name)
        let hint = patterns.lazy.compactMap { nearestName(to: $0, among: names) }.first.map { " Did you mean '\($0)'?" }
        warn(
            patterns.isEmpty
                ? "Waiting for a keyboard."
                : "Waiting for a device that matches \(patterns.joined(separator: " or ")).\(hint ?? "")")
        return backend
    }

    /// Ends the session after that time, with that status or `statusAtEnd`. If the service has stopped answering, it
    /// ends with an error instead.
    func end(after timeout: Microseconds?, on backend: any Backend, with status: ExitStatus? = nil) -> Ticket {
        var question: Ticket?
        let timer = backend.timeline.timer { [self] in
            statusAtEnd = status ?? statusAtEnd
            if runsInRealTime { question = backend.confirmSilence(then: end) } else { end(nil) }
        }
        // The time that it took to reach the service counts too.
        timer.deadline = timeout.map { (runsInRealTime ? start : backend.timeline.now) + $0 }
        return Ticket { withExtendedLifetime(question.take()) { timer.deadline = nil } }
    }

    /// Ends the session. Only the first call counts.
    func finish(_ status: ExitStatus) { finish(.success(status)) }
    func fail(_ error: KeybusError) { finish(.failure(error)) }
    func end(_ error: KeybusError?) { if let error { fail(error) } else { finish(statusAtEnd) } }
    /// Says that the command has room for more.
    func resume() { backend?.resume() }

    private func finish(_ result: Result<ExitStatus, KeybusError>) {
        outcome = outcome ?? result
        loop.stop()
    }

    /// Ends the session if the output has closed or failed.
    func flush() {
        output.flush()
        guard output.failure != nil else { return }
        if let error = output.error { outcome = .failure(error) }
        finish(.done)
    }

    func print(line: String) {
        output.buffer.append(line + "\n")
        flush()
    }

    /// Acts as soon as the reader of a pipe has gone, without waiting for the next key to show that. By default it ends
    /// the session.
    func watchForClosedPipe(_ handler: (() -> Void)? = nil) throws(KeybusError) -> EventLoop.Watch? {
        try output.requireOpen()
        return try? loop.watch(output.descriptor, for: []) { [self] _ in handler?() ?? finish(.done) }
    }

    /// Catches the signals to stop. Until then they simply end the process, which may be blocked on its input.
    func catchSignals() {
        guard !catchesSignals else { return }
        catchesSignals = true
        signals?.handle(Signals.stopping) { [self] number in
            if let onStop { return onStop(number) }
            stop(by: number)
        }
    }

    /// For a command that has no result to wait for, so that a signal is its usual end. Any other dies of the signal,
    /// and no script takes that end for a result. The signals are caught at once, since one may come as soon as the
    /// service shows the command as a listener.
    func takeStopAsUsualEnd() {
        runsUntilStopped = true
        catchSignals()
    }

    func stop(by signal: Int32) {
        guard !runsUntilStopped || !runsInRealTime else { return finish(.done) }
        if !isOver { fatalSignal = signal }
        finish(.failure)
    }

    /// - Parameters:
    ///   - kept: What must stay alive until the end.
    ///   - cleanUp: Runs on every way out, signals included.
    func run(_ backend: (any Backend)?, keeping kept: Any?..., cleanUp: () -> Void = {}) throws(KeybusError)
        -> ExitStatus
    {
        catchSignals()
        self.backend = backend
        output.loop = loop
        output.onProgress = { [unowned self] in
            if output.failure != nil { flush() }
            resume()
        }
        resume()
        withExtendedLifetime((backend, kept)) {
            loop.run()
            cleanUp()
        }
        self.backend = nil
        Output.standardError.loop = nil
        output.drain()
        if let error = output.error, case .success(let status) = outcome {
            if status == .done, !(runsUntilStopped && Signals.isStopping) { throw error }
            warn(error.description)
        }
        if let fatalSignal {
            Warnings.finish()
            Signals.die(of: fatalSignal)
        }
        return try (outcome ?? .success(.done)).get()
    }
}

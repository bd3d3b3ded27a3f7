import Glibc
import KeybusAPI
import KeybusCore
import KeybusSystem

/// One run of a command on the event loop, up to its exit status.
final class Session: Consumer {
    static let backgroundWarning: String = "Another user's session is in front, so typing is withheld until yours is."
    static let standbyWarning: String =
        "Another user's session is in front, so only dedicated devices fire until yours is."

    /// A command blocks until its output is written, so it never has a backlog.
    let backlog: Int = 0
    /// The exit status if the stream ends by itself, as a recording does.
    var statusAtEnd: ExitStatus = .done
    let loop: EventLoop
    let output: Output = Output()
    /// Runs at a signal to stop. By default the process then dies of it, once `run` has been left in good order.
    var onStop: ((Int32) -> Void)?
    private(set) var fatalSignal: Int32?
    private(set) lazy var signals: Signals? = try? Signals(loop: loop)
    private var outcome: Result<ExitStatus, KeybusError>?
    private let start: Microseconds = monotonicNow()
    private var runsInRealTime: Bool = true
    private var catchesSignals: Bool = false

    init() throws(KeybusError) { loop = try EventLoop() }

    var isOver: Bool { outcome != nil }
    var isWaiting: Bool { !isOver }

    /// Opens the source. Fails if the devices that `--device` names are there, but can't or mustn't be read.
    /// - Parameter controls: Whether a device with controls and no key will do.
    func open(_ source: Source, _ arguments: Arguments, controls: Bool = false) throws(KeybusError) -> any Backend {
        let backend = try source.open(arguments, on: loop, deadline: arguments.span(.timeout).map { start + $0 })
        runsInRealTime = !source.isReplay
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
    func flush() { flush(output) }

    private func finish(_ result: Result<ExitStatus, KeybusError>) {
        outcome = outcome ?? result
        loop.stop()
    }

    /// Ends the session if the output has closed or failed.
    func flush(_ output: Output) {
        output.flush()
        guard output.failure != nil else { return }
        if let error = output.error { outcome = .failure(error) }
        finish(.done)
    }

    func print(line: String, terminator: String = "\n") {
        output.buffer.append(line + terminator)
        flush(output)
    }

    /// Ends the session as soon as the reader of a pipe has gone, without waiting for the next key to show that.
    func watchForClosedPipe() -> EventLoop.Watch? {
        try? loop.watch(STDOUT_FILENO, for: []) { [self] _ in finish(.done) }
    }

    /// Catches the signals to stop. Until then they simply end the process, which may be blocked on its input.
    func catchSignals() {
        guard !exchange(&catchesSignals, with: true) else { return }
        signals?.handle(Signals.stopping) { [self] number in
            if let onStop { return onStop(number) }
            stop(by: number)
        }
    }

    func stop(by signal: Int32) {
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
        backend?.resume()
        withExtendedLifetime((backend, kept)) {
            loop.run()
            cleanUp()
        }
        if let fatalSignal { Signals.die(of: fatalSignal) }
        return try (outcome ?? .success(.done)).get()
    }
}

import Glibc
import KeybusClient
import KeybusCore

/// A subscription that ends up in an output, and is balanced even when the command is interrupted.
final class StreamWriter: EventSink {
    /// Appends an event to the output's buffer.
    typealias Format = (Event, DeviceInfo?) -> Void

    let backlog: Int = 0
    let takesWholeBatches: Bool = true
    private(set) var hasWrittenKey: Bool = false
    private let session: Session
    private let output: Output
    private let format: Format
    private let filter: EventFilter
    private var keysLeft: Int
    /// Until it has been asked what this process may see.
    private var service: RemoteBackend?
    private var ledger: StreamLedger = StreamLedger()

    /// - Parameter count: How many key events to write.
    init(session: Session, output: Output, filter: EventFilter, count: Int? = nil, format: @escaping Format) {
        (self.session, self.output, self.filter, self.format, keysLeft) = (
            session, output, filter, format, count ?? .max
        )
    }

    /// - Parameter diesOfSignal: False where an interrupt is the usual way to finish.
    func run(on backend: any Backend, diesOfSignal: Bool = false, cleanUp: () -> Void = {}) throws(KeybusError)
        -> ExitStatus
    {
        session.onStop = { [self] signal in
            if filter.passes(.up) { for event in ledger.releaseKeys(at: ledger.time) { receive(event, device: nil) } }
            flush()
            if diesOfSignal { session.stop(by: signal) } else { session.finish(.done) }
            keysLeft = 0
        }
        service = backend as? RemoteBackend
        session.catchSignals()
        let pipeWatch = output.descriptor == STDOUT_FILENO ? session.watchForClosedPipe() : nil
        return try session.run(backend, keeping: try backend.subscribe(filter, sink: self), pipeWatch, cleanUp: cleanUp)
    }

    func receive(_ event: Event, device: DeviceInfo?) {
        guard keysLeft > 0 else { return }
        ledger.note(event, device: device)
        format(event, device)
        guard event.kind.isKey || (event.kind.hasValue && !event.isInitial) else { return explain(event) }
        hasWrittenKey = true
        guard keysLeft != .max else { return }
        keysLeft -= 1
        if keysLeft == 0 { end(nil) }
    }

    func flush() { session.flush(output) }

    func end(_ error: KeybusError?) {
        flush()
        session.end(error)
    }

    /// Someone who types and sees nothing should learn why.
    private func explain(_ event: Event) {
        if event.kind == .background {
            warn("Another user's session is in front, so typing is withheld until yours is.")
        }
        guard event.kind == .ready, let service = service.take(), filter.keys.isEmpty, filter.chords.isEmpty,
            Output.standardError.isTerminal,
            let own = try? service.status().listeners.first(where: { $0.pid == getpid() }),
            !own.seesTyping
        else { return }
        warn(
            "Letters and other typing are withheld from you\(own.devices.isEmpty && own.grants.isEmpty ? "" : ", except as 'keybus status' shows"). "
                + "A line in \(Grants.defaultPath) gives single keys, a device's group one scanner, and group '\(Group.typing)' everything."
        )
    }
}

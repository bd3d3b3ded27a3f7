import Glibc
import KeybusCore

/// A subscription that ends up in an output, and is balanced even when the command is interrupted.
final class StreamWriter: EventSink {
    /// Appends an event to the output's buffer.
    typealias Format = (Event, DeviceInfo?) -> Void

    let backlog: Int = 0
    private let session: Session
    private let output: Output
    private let format: Format
    private let filter: EventFilter
    private var keysLeft: Int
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
        session.catchSignals()
        let pipeWatch = output.descriptor == STDOUT_FILENO ? session.watchForClosedPipe() : nil
        return try session.run(backend, keeping: try backend.subscribe(filter, sink: self), pipeWatch, cleanUp: cleanUp)
    }

    func receive(_ event: Event, device: DeviceInfo?) {
        guard keysLeft > 0 else { return }
        ledger.note(event, device: device)
        format(event, device)
        guard event.kind.isKey, keysLeft != .max else { return }
        keysLeft -= 1
        if keysLeft == 0 { end(nil) }
    }

    func flush() { session.flush(output) }

    func end(_ error: KeybusError?) {
        flush()
        session.end(error)
    }

    /// Someone who types and sees nothing should learn why.
    static func explainWithheldTyping(on source: Source) {
        guard case .socket(let path) = source, isatty(STDERR_FILENO) == 1, geteuid() != 0 else { return }
        var (status, groups) = (stat(), [gid_t](repeating: getegid(), count: Int(max(0, getgroups(0, nil))) + 1))
        getgroups(Int32(groups.count - 1), &groups)
        guard stat(path, &status) == 0, status.st_uid != geteuid(), access(path, W_OK) == 0,
            let group = Group(named: Group.typing), !groups.contains(group.id)
        else { return }
        warn(
            "Letters and other typing are left out, since you are not in group '\(group.name)'. "
                + Group.advice(toJoin: group.name))
    }
}

import Glibc
import KeybusAPI
import KeybusCore

/// A stream of events that ends up in an output, and is balanced even when the command is interrupted.
final class StreamWriter: Reader {
    /// Appends an event to the output's buffer.
    typealias Format = (Event, DeviceInfo?) -> Void
    typealias Opener = (any Reader) throws(KeybusError) -> OpenStream

    let backlog: Int = 0
    let takesWholeBatches: Bool = true
    private(set) var hasWrittenKey: Bool = false
    private let session: Session
    private let output: Output
    private let format: Format
    private var keysLeft: Int
    /// Runs once, when the stream is ready.
    private var onReady: (() -> Void)?

    /// - Parameter count: How many key events to write.
    init(session: Session, output: Output, count: Int? = nil, format: @escaping Format) {
        self.session = session
        self.output = output
        self.format = format
        keysLeft = count ?? .max
    }

    /// - Parameters:
    ///   - expectsTyping: Whether the user would miss typing that is withheld.
    ///   - diesOfSignal: False where an interrupt is the usual way to finish.
    func run(
        _ call: some StreamCall, on backend: any Backend, expectsTyping: Bool, diesOfSignal: Bool = false,
        cleanUp: () -> Void = {}
    ) throws(KeybusError) -> ExitStatus {
        try run(on: backend, expectsTyping: expectsTyping, diesOfSignal: diesOfSignal, cleanUp: cleanUp) {
            reader throws(KeybusError) in
            try backend.open(call, for: reader)
        }
    }

    /// The same for a stream that is no method's.
    func run(on backend: any Backend, expectsTyping: Bool, diesOfSignal: Bool, cleanUp: () -> Void, open: Opener)
        throws(KeybusError) -> ExitStatus
    {
        var stream: OpenStream?
        session.onStop = { [self] signal in
            stream?.close()
            flush()
            if diesOfSignal { session.stop(by: signal) } else { session.finish(.done) }
        }
        if expectsTyping, Output.standardError.isTerminal { onReady = { Self.explainWithheldTyping(on: backend) } }
        session.catchSignals()
        let pipeWatch = output.descriptor == STDOUT_FILENO ? session.watchForClosedPipe() : nil
        stream = try open(self)
        return try session.run(backend, keeping: stream, pipeWatch, cleanUp: cleanUp)
    }

    func receive(_ reply: Reply) {
        guard keysLeft > 0, let (event, device) = reply.item.event else { return }
        guard event.kind.isNotice else { return receive(key: event) }
        format(event, device)
        if event.kind == .background { warn(Session.backgroundWarning) }
        if event.kind == .ready { onReady.take()?() }
    }

    func receive(key event: Event) {
        guard keysLeft > 0 else { return }
        format(event, nil)
        guard !event.isInitial else { return }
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
    private static func explainWithheldTyping(on backend: any Backend) {
        guard let own = try? backend.status().listeners.first(where: { $0.pid == getpid() }), !own.seesTyping else {
            return
        }
        let exception = own.devices.isEmpty && own.grants.isEmpty ? "" : ", except as 'keybus status' shows"
        warn(
            "Letters and other typing are withheld from you\(exception). A line in \(Grants.defaultPath) gives single keys, "
                + "a device's group one scanner, and group '\(Group.typing)' everything.")
    }
}

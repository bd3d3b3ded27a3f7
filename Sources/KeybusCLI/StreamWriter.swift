import Glibc
import KeybusAPI
import KeybusCore
import KeybusSystem

/// A stream of events that ends up in an output, and is balanced even when the command is interrupted.
final class StreamWriter: Reader {
    /// Appends an event to the output's buffer.
    typealias Format = (Event, DeviceInfo?) -> Void
    typealias Opener = (any Reader) throws(KeybusError) -> OpenStream

    let takesWholeBatches: Bool = true
    /// False where a recording must play on while nobody reads the output.
    var waitsForOutput: Bool = true
    private(set) var hasWrittenKey: Bool = false
    private let session: Session
    private let format: Format
    private var keysLeft: Int
    /// Runs once, when the stream is ready.
    private var onReady: (() -> Void)?

    /// - Parameter count: How many key events to write.
    init(session: Session, count: Int? = nil, format: @escaping Format) {
        self.session = session
        self.format = format
        keysLeft = count ?? .max
    }

    var backlog: Int { session.backlog }
    var isWaiting: Bool { session.isWaiting || !waitsForOutput }

    /// - Parameter expectsTyping: Whether the user would miss typing that is withheld.
    func run(on backend: any Backend, expectsTyping: Bool, cleanUp: () -> Void = {}, open: Opener) throws(KeybusError)
        -> ExitStatus
    {
        var stream: OpenStream?
        session.onStop = { [self] signal in
            // The ups that the stream owes must not pass for the keys that `--count` waits for.
            session.stop(by: signal)
            stream?.close()
        }
        if expectsTyping, Output.standardError.isTerminal { onReady = { Self.explainWithheldTyping(on: backend) } }
        if keysLeft == .max { session.takeStopAsUsualEnd() } else { session.catchSignals() }
        let pipeWatch = try session.watchForClosedPipe()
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

    func flush() { session.flush() }

    func end(_ error: KeybusError?) {
        flush()
        session.end(error)
    }

    /// Someone who types and sees nothing should learn why.
    private static func explainWithheldTyping(on backend: any Backend) {
        guard let own = try? backend.status().listeners.first(where: { $0.pid == getpid() }), !own.seesTyping else {
            return
        }
        let exception = own.deviceIDs.isEmpty && own.grants.isEmpty ? "" : ", except as 'keybus status' shows"
        warn(
            "Letters and other typing are withheld from you\(exception). A line in \(Grants.defaultPath) gives single keys, "
                + "a device's group one scanner, and group '\(Group.typing)' everything.")
    }
}

import Glibc
import KeybusAPI
import KeybusCore
import KeybusSystem

/// One Varlink call, on a connection of its own.
final class ServiceCall {
    struct Reply {
        let parameters: JSON
        let continues: Bool
    }

    /// How long a service may take to give its first reply. A small box starts one slowly.
    static var patience: Microseconds { 20 * .second }
    /// The bound on a reply. The largest real reply, which lists every listener, is far smaller.
    private static var longestReply: Int { 1 << 22 }

    let socket: Descriptor
    private let path: String
    /// Whether a reply may have a prompt's text.
    private let guardsSecrets: Bool
    private let input: ByteBuffer = ByteBuffer(capacity: 1 << 15)

    init(_ call: VarlinkCall, to path: String) throws(KeybusError) {
        let request = ByteBuffer(capacity: 1024)
        request.append(message: call.json)
        guard request.count <= Limit.request.value else { throw Refusal.limitExceeded(.request).error }
        self.path = path
        guardsSecrets = call.method == PresentAlert.fullName
        socket = try Self.connect(to: path)
        // A service that refuses the connection may close it first. Its reason is still there to be read.
        while !request.isEmpty, isReady(socket.number, for: POLLOUT, within: .second),
            let count = try? UnixSocket.send(request.bytes, to: socket.number)
        {
            request.wipeFirst(count)
        }
    }

    static func connect(to path: String) throws(KeybusError) -> Descriptor {
        do {
            return try UnixSocket.connect(to: path)
        } catch  where error.code == EACCES || error.code == EPERM {
            throw Refusal.notPermitted(Denial(of: .thisProcess, group: Group.members)).error
        } catch {
            throw error.error(
                "reach a keybus service at \(path)", code: .serviceUnavailable,
                next:
                    "Start it with 'sudo systemctl enable --now keybus.socket', or with 'keybus serve --socket \(path)'."
            )
        }
    }

    /// Reads what has come, and gives its size. Nil once the service has closed the connection.
    func read() -> Int? {
        do {
            let count = try socket.read(into: input, atMost: 1 << 14)
            return count > 0 ? count : nil
        } catch {
            return error.code == EAGAIN ? 0 : nil
        }
    }

    /// Throws an error that the service sent.
    func nextReply() throws(KeybusError) -> Reply? {
        guard let message = input.firstMessage() else {
            guard input.count <= Self.longestReply else { throw Self.nonsense(from: path) }
            return nil
        }
        defer { input.wipeFirst(message.count + 1) }
        guard let json = JSON(parsing: message, guardsSecrets: guardsSecrets), json.members != nil else {
            throw Self.nonsense(from: path)
        }
        if let error = VarlinkError(reply: json) { throw error.error }
        return Reply(parameters: json["parameters"] ?? .object([]), continues: json["continues"] == .bool(true))
    }

    /// Waits for the one reply.
    func result(by deadline: Microseconds) throws(KeybusError) -> JSON {
        while true {
            if let reply = try nextReply() { return reply.parameters }
            guard isReady(socket.number, for: POLLIN, within: max(0, deadline - monotonicNow())) else {
                throw .silentService
            }
            guard read() != nil else { throw Self.gone(from: path) }
        }
    }

    /// Gives the one reply to the handler, while the loop goes on turning.
    func result(on loop: EventLoop, then handler: @escaping (Result<JSON, KeybusError>) -> Void) throws(KeybusError)
        -> Ticket
    {
        var outcome: Result<JSON, KeybusError> = .failure(.silentService)
        var watch: EventLoop.Watch?
        let timer = loop.timeline.timer {
            withExtendedLifetime(watch.take()) {}
            handler(outcome)
        }
        timer.set(after: Self.patience)
        var isAnswered = false
        watch = try attempting("wait for the service") { () throws(SystemFailure) in
            try loop.watch(socket.number, for: .readable) { [self] _ in
                guard !isAnswered, let result = takeResult() else { return }
                isAnswered = true
                outcome = result
                timer.set(after: 0)
            }
        }
        return Ticket { [self] in
            timer.deadline = nil
            withExtendedLifetime(self) { watch = nil }
        }
    }

    private func takeResult() -> Result<JSON, KeybusError>? {
        let isOpen = read() != nil
        do { if let reply = try nextReply() { return .success(reply.parameters) } } catch { return .failure(error) }
        return isOpen ? nil : .failure(Self.gone(from: path))
    }

    static func gone(from path: String) -> KeybusError {
        KeybusError(.serviceUnavailable, "The service at \(path) went away. 'journalctl -u keybus' may say why.")
    }

    static func nonsense(from path: String) -> KeybusError {
        KeybusError(
            .system, "The reply from \(path) makes no sense. Check that this is the socket of a keybus service.")
    }
}

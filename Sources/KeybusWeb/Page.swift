import CKeybusLinux
import Glibc
import KeybusAPI
import KeybusClient
import KeybusCore
import KeybusSystem

/// One page's stream, and the calls that last as long as it does.
final class Page {
    /// Streams of keys stop at a full backlog. News of alerts doesn't, so a page that falls this far behind is cut off.
    private static var outputLimit: Int { 1 << 22 }

    /// True in the demo, whose recording has no secret.
    var getsEveryLine: Bool = false
    private let exchange: Exchange
    private let backend: any Backend
    private let loop: EventLoop
    private var calls: [Int64: OpenStream] = [:]
    private var hangUp: EventLoop.Watch?
    private var isClosed: Bool = false

    init(named name: String, on exchange: Exchange, socket: String, loop: EventLoop, onClose: @escaping () -> Void)
        throws(SystemFailure)
    {
        self.exchange = exchange
        self.loop = loop
        backend = RemoteBackend(socket: socket, loop: loop)
        // The library doesn't watch a connection that has nothing to send.
        hangUp = try loop.watch(exchange.socket, for: .init(rawValue: EPOLLRDHUP.rawValue)) { [unowned self] _ in
            close()
        }
        exchange.onDrain = backend.resume
        exchange.onComplete = { [self] in
            close()
            onClose()
        }
        send(JSON(["page": name]))
        exchange.startStream(as: "text/event-stream")
    }

    /// The unsent output, counted in events of a small size. While it is full the service isn't read, so the service
    /// counts what is lost.
    var backlog: Int { exchange.output.count / 64 }

    func start(_ id: Int64, _ method: String, _ parameters: JSON) {
        guard !isClosed else { return }
        let namesAll =
            getsEveryLine && method == WatchLines.name && parameters.members != nil && parameters["devices"] == nil
        let parameters = namesAll ? parameters.adding(["devices": ["*"]]) : parameters
        calls[id] = Call(id: id, page: self).start(method, parameters, on: backend)
    }

    /// The call may be in the middle of a reply, so it is released later.
    func stop(_ id: Int64) {
        let stream = calls.removeValue(forKey: id)
        loop.soon { withExtendedLifetime(stream) {} }
    }

    func send(_ message: JSON) { send(writing: message.write) }

    func send(writing body: (ByteBuffer) -> Void) {
        guard !isClosed else { return }
        guard exchange.output.count < Self.outputLimit else { return close() }
        exchange.output.append("data: ")
        body(exchange.output)
        exchange.output.append("\n\n")
        exchange.flush()
    }

    private func close() {
        guard !isClosed else { return }
        isClosed = true
        hangUp = nil
        for id in calls.keys { stop(id) }
        // This also ends a write that waits for room.
        shutdown(exchange.socket, Int32(SHUT_RDWR))
        exchange.endStream()
    }
}

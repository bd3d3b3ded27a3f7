import CKeybusMicroHTTP
import Glibc
import KeybusCore
import KeybusSystem

/// libmicrohttpd, run from the event loop. It lasts as long as the process.
final class HTTPServer {
    /// The most that a request's headers may hold. A browser sends along the cookies of every site on 127.0.0.1.
    static var headerLimit: Int { 64 * 1024 }
    /// The library keeps the headers, a copy of the cookies and the reply's headers in this much memory. If it runs out
    /// after the request is read, the library closes the connection with no reply.
    private static var memoryPerConnection: Int { 4 * headerLimit }

    /// Runs once the headers are in, and again with the whole body unless it has answered.
    private let handler: (Exchange) -> Void
    private let loop: EventLoop
    private var daemon: OpaquePointer?
    private var watch: EventLoop.Watch?
    private var turnEnd: Ticket?
    private var hasWork: Bool = false
    private lazy var timer: Timeline.Timer = loop.timeline.timer { [unowned self] in wake() }

    init(loop: EventLoop, handler: @escaping (Exchange) -> Void) throws(SystemFailure) {
        self.loop = loop
        self.handler = handler
        daemon = http_start(
            { context, connection, path, method, _, upload, size, state in
                guard let context, let connection, let path, let method, let size, let state else { return http_no }
                let server = Unmanaged<HTTPServer>.fromOpaque(context).takeUnretainedValue()
                guard let known = state.pointee else {
                    let exchange = Exchange(connection, String(cString: method), String(cString: path), server: server)
                    state.pointee = Unmanaged.passRetained(exchange).toOpaque()
                    server.handler(exchange)
                    return http_yes
                }
                let exchange = Unmanaged<Exchange>.fromOpaque(known).takeUnretainedValue()
                exchange.receive(UnsafeRawBufferPointer(start: upload, count: size.pointee))
                if exchange.isWhole { server.handler(exchange) }
                size.pointee = 0
                return http_yes
            },
            { _, _, state, _ in
                guard let known = state?.pointee else { return }
                state?.pointee = nil
                Unmanaged<Exchange>.fromOpaque(known).takeRetainedValue().complete()
            }, Unmanaged.passRetained(self).toOpaque(), 10, Self.memoryPerConnection)
        guard daemon != nil else { throw SystemFailure(code: errno) }
        watch = try loop.watch(http_epoll(daemon), for: .readable) { [unowned self] _ in wake() }
        turnEnd = loop.onTurnEnd { [unowned self] in run() }
    }

    var connectionCount: Int { Int(http_connection_count(daemon)) }

    /// Takes the socket, and closes it in the end.
    func adopt(_ socket: Int32) {
        var (isOn, address) = (Int32(1), Loopback.address(of: socket, getpeername) ?? sockaddr_in())
        setsockopt(socket, Int32(IPPROTO_TCP), TCP_NODELAY, &isOn, 4)
        _ = address.withGeneric { MHD_add_connection(daemon, socket, $0, $1) }
        wake()
    }

    /// Lets the library run at the end of this turn.
    func wake() { hasWork = true }

    private func run() {
        guard hasWork else { return }
        hasWork = false
        MHD_run(daemon)
        var milliseconds: UInt64 = 0
        let isTimed = MHD_get_timeout(daemon, &milliseconds) == http_yes || hasWork
        let delay = hasWork ? 0 : Microseconds(min(milliseconds, 60_000)) * .millisecond
        timer.deadline = isTimed ? loop.timeline.now + delay : nil
    }
}

import Glibc
import KeybusCore
import KeybusSystem

/// Accepts connections, and turns away strangers before they take a place or have a byte parsed.
final class Door {
    private static var capacity: Int { 64 }

    private let listener: Loopback
    private let users: Set<UInt32>
    private let server: HTTPServer
    private var watch: EventLoop.Watch?
    private let timeline: Timeline
    /// Refused connections, kept for a moment. Closing one at once would reset it, and its client might never read why.
    private var refused: [Ticket] = []
    private lazy var timer: Timeline.Timer = timeline.timer { [unowned self] in
        refused = []
        watch?.interest = .readable
    }

    init(_ listener: Loopback, users: Set<UInt32>, server: HTTPServer, loop: EventLoop) throws(SystemFailure) {
        self.listener = listener
        self.users = users
        self.server = server
        timeline = loop.timeline
        watch = try loop.watch(listener.socket.number, for: .readable) { [unowned self] _ in
            do throws(SystemFailure) { try admit() } catch { rest(after: error) }
        }
    }

    private func admit() throws(SystemFailure) {
        let socket = try checked { accept(listener.socket.number, nil, nil) }
        let user: UInt32?
        do { user = try ConnectionOwner.user(of: socket) } catch {
            close(socket)
            throw error
        }
        guard let user else {
            return refuse(socket, "403 Forbidden", "Refused a connection whose user the kernel doesn't know.")
        }
        guard users.contains(user) else {
            return refuse(socket, "403 Forbidden", "Refused the user \(user). To allow that one, add --user \(user).")
        }
        guard server.connectionCount < Self.capacity else {
            let reason = "Refused a connection past the limit of \(Self.capacity). Close some pages."
            return refuse(socket, "503 Service Unavailable", reason)
        }
        server.adopt(socket)
    }

    private func refuse(_ socket: Int32, _ status: String, _ reason: String) {
        Log.warn(reason)
        let head = "HTTP/1.1 \(status)\r\nConnection: close\r\nContent-Length: \(reason.utf8.count + 1)\r\n\r\n"
        _ = Array((head + reason + "\n").utf8).withUnsafeBytes { try? UnixSocket.send($0, to: socket) }
        shutdown(socket, Int32(SHUT_WR))
        refused = refused.suffix(15) + [Ticket { close(socket) }]
        timer.set(after: .second)
    }

    /// Stops accepting for a moment. A listener that can't be served stays readable, and would spin the loop.
    private func rest(after failure: SystemFailure) {
        guard failure.code != EAGAIN, failure.code != ECONNABORTED else { return }
        Log.warn(
            failure.error("admit a connection", next: "A sandbox must allow AF_INET and /proc/self/net.").description)
        watch?.interest = []
        timer.set(after: .second)
    }
}

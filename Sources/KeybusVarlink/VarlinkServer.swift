import Glibc
import KeybusAPI
import KeybusCore
import KeybusEngine
import KeybusSystem

/// Accepts Varlink connections, within the limits.
package final class VarlinkServer {
    private let socket: ListeningSocket
    private let engine: Engine
    private let test: TestDesk?
    private let admission: Admission
    private let loop: EventLoop
    private let encoder: EventCache = EventCache()
    private var connections: [ObjectIdentifier: VarlinkConnection] = [:]
    private var watch: EventLoop.Watch?
    /// A spare descriptor. It is closed when descriptors run out, so that a caller can still be accepted and told why
    /// it is turned away.
    private var spare: Descriptor? = try? Descriptor(opening: "/dev/null", O_RDONLY)
    private lazy var restTimer: Timeline.Timer = loop.timeline.timer { [unowned self] in watch?.interest = .readable }

    /// - Parameter test: Takes the calls of `io.keybus.Test`. Without it there is no such interface.
    package init(socket: ListeningSocket, engine: Engine, test: TestDesk? = nil, admission: Admission, loop: EventLoop)
        throws(KeybusError)
    {
        self.socket = socket
        self.admission = admission
        self.loop = loop
        self.engine = engine
        self.test = test
        watch = try attempting("watch the socket") { () throws(SystemFailure) in
            try loop.watch(socket.descriptor.number, for: .readable) { [unowned self] _ in accept() }
        }
    }

    deinit {
        // The end of one stream may make news for another, so all stop taking news first.
        let streams = connections.values.map { $0.abandon() }
        withExtendedLifetime(streams) {}
    }

    /// Ends the connections as a restart does, but for those that are taking a step of a test.
    package func hangUp() {
        for connection in connections.values where !connection.isTakingStep {
            connection.stop()
            connection.end(nil)
        }
    }

    package func stop() {
        for connection in connections.values { connection.stop() }
    }

    private func accept() {
        do {
            try admit(UnixSocket.accept(from: socket.descriptor))
        } catch  where error.isShortage {
            turnAwayForShortage()
        } catch {
            // The caller has gone already.
        }
    }

    private func admit(_ descriptor: consuming Descriptor) throws(SystemFailure) {
        let client = try admission.groups.client(on: descriptor.number)
        let place: Ticket
        do { place = try admission.admit(client) } catch { return Self.refuse(descriptor.number, error) }
        let connection = try VarlinkConnection(
            descriptor, backend: engine.backend(for: admission.seen(client)), test: test, encoder: encoder, loop: loop)
        let id = ObjectIdentifier(connection)
        connections[id] = connection
        connection.onClose = { [weak self] in withExtendedLifetime(place) { self?.connections[id] = nil } }
    }

    /// Accepts a caller only to refuse it. One that was left waiting would keep the socket ready, and the loop would
    /// spin.
    private func turnAwayForShortage() {
        spare = nil
        do {
            let caller = try UnixSocket.accept(from: socket.descriptor)
            Self.refuse(caller.number, .limitExceeded(Limit("open files", sysconf(Int32(_SC_OPEN_MAX)))))
        } catch {
            watch?.interest = []
            restTimer.set(after: 250 * .millisecond)
        }
        spare = try? Descriptor(opening: "/dev/null", O_RDONLY)
    }

    private static func refuse(_ socket: Int32, _ refusal: Refusal) {
        let reply = ByteBuffer(capacity: 256)
        reply.append(message: VarlinkError(refusal.error).json)
        withExtendedLifetime(reply) { _ = try? UnixSocket.send(reply.bytes, to: socket) }
    }
}

import KeybusCore
import KeybusEngine
import KeybusSystem
import KeybusVarlink

/// Keeps `io.keybus.Service1` on the system bus whenever there is one, and hands each call to its caller's peer.
final class BusServer {
    static var name: String { "io.keybus.Service1" }
    static var path: String { "/io/keybus/Service1" }

    private let engine: Engine
    private let admission: Admission
    private let loop: EventLoop
    private let warn: (String) -> Void
    private var connection: BusConnection?
    private var slots: [BusConnection.Slot?] = []
    private var peers: [String: BusPeer] = [:]
    private let latest: BusOutbox.Latest = BusOutbox.Latest()
    private lazy var methods: [String: BusMethod] = Dictionary(BusMethod.all.map { ($0.form.name, $0) }) { first, _ in
        first
    }
    private var retryDelay: Microseconds = 0
    private lazy var retryTimer: Timeline.Timer = loop.timeline.timer { [unowned self] in connect() }

    init(engine: Engine, admission: Admission, loop: EventLoop, warn: @escaping (String) -> Void) {
        self.engine = engine
        self.admission = admission
        self.loop = loop
        self.warn = warn
        connect()
    }

    /// Closes every stream, and sends the signals that this gives. A caller can't tell from a signal that we have gone.
    func stop() {
        let deadline = monotonicNow() + .second
        for peer in peers.values.sorted(by: { $0.backlog < $1.backlog }) { peer.stop(by: deadline) }
        slots = []
        connection?.flush(by: deadline)
    }

    private func connect() {
        guard let connection = BusConnection(loop: loop) else { return retry() }
        self.connection = connection
        connection.onDisconnect = { [weak self, weak connection] in
            if connection != nil, connection === self?.connection { self?.retry() }
        }
        let request: (BusMessage) -> Void = { message in
            message.append(Self.name)
            // With no flags, we queue for the name if another process has it.
            message.append(UInt32(0), as: "u")
        }
        slots = [
            connection.addObject(at: Self.path) { [unowned self] in receive($0) },
            connection.call("RequestName", arguments: request) { [unowned self] in nameRequested($0) },
        ]
    }

    private func nameRequested(_ reply: BusMessage) {
        if reply.failure == nil { retryDelay = 0 }
        guard reply.sender == BusConnection.broker, reply.isAccessDenied else { return }
        warn(
            "D-Bus is off, because the bus's policy doesn't let this user own \(Self.name). 'make install' and the package ship one that lets root and keybus."
        )
        loop.soon { [weak self] in self?.disconnect() }
    }

    private func retry() {
        disconnect()
        retryDelay = min(max(retryDelay * 2, 100 * .millisecond), 600 * .second)
        retryTimer.set(after: retryDelay)
    }

    private func disconnect() {
        for peer in peers.values { peer.leave() }
        slots = []
        connection = nil
    }

    private func receive(_ call: BusMessage) -> Bool {
        guard call.isCall, let sender = call.sender, let connection else { return false }
        if call.member == "Introspect", (call.interface ?? Self.introspectable) == Self.introspectable {
            let reply = call.makeReply()
            reply?.append(BusMethod.introspection)
            connection.send(reply)
            return true
        }
        guard (call.interface ?? Self.name) == Self.name,
            let method = call.member.flatMap({ methods[$0] })
        else {
            return false
        }
        if peers[sender] == nil {
            peers[sender] = BusPeer(
                name: sender, connection: connection,
                outbox: BusOutbox(to: sender, connection: connection, latest: latest, loop: loop), engine: engine,
                admission: admission, loop: loop
            ) { [weak self] in
                self?.peers[sender] = nil
            }
        }
        peers[sender]?.receive(call, for: method)
        return true
    }

    private static var introspectable: String { "org.freedesktop.DBus.Introspectable" }
}

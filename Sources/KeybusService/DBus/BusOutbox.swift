import KeybusAPI
import KeybusCore
import KeybusSystem

/// What waits to go to one peer, and how much of what has gone it has not yet read.
///
/// The broker queues signals for a stalled reader, and says nothing until it disconnects the reader or us. So every so
/// often we ask the broker for the length of that queue. If the broker won't tell, we ping the peer instead.
final class BusOutbox {
    /// The latest event's signal. Every peer that gets that event queues this one object.
    final class Latest { fileprivate var signal: BusSignal? }

    private static var messagesBetweenChecks: Int { 256 }
    /// The most that a peer may leave unread in the broker. The rest of its backlog waits here, where it is small.
    private static var window: Int { 1024 }

    private let peer: String
    private let connection: BusConnection
    private let latest: Latest
    private let loop: EventLoop
    private var queue: Queue<BusSignal> = Queue()
    private var queuedWeight: Int = 0
    private var awaitsTurn: Bool = false
    private var unread: Int = 0
    private var sentSinceCheck: Int = 0
    private var check: BusConnection.Slot?
    private var usesPing: Bool = false
    private var recheckDelay: Microseconds = 0
    private lazy var recheckTimer: Timeline.Timer = loop.timeline.timer { [unowned self] in ask() }

    init(to peer: String, connection: BusConnection, latest: Latest, loop: EventLoop) {
        self.peer = peer
        self.connection = connection
        self.latest = latest
        self.loop = loop
    }

    var backlog: Int { unread + queuedWeight }

    func signal(for event: Event, device: DeviceInfo?) -> BusSignal {
        if let signal = latest.signal, case .event(event, _) = signal.content { return signal }
        let signal = BusSignal(.event(event, device))
        latest.signal = signal
        return signal
    }

    func add(_ signal: BusSignal) {
        guard !isHopeless else { return }
        queue.append(signal)
        queuedWeight += signal.weight
        requestTurn()
    }

    func discardSignals() {
        queue = Queue()
        queuedWeight = 0
    }

    /// Sends what waits without asking how much the peer has read, since the service is about to stop.
    func sendAll(by deadline: Microseconds) {
        while monotonicNow() < deadline, let signal = queue.popFirst() {
            connection.send(signal.message(to: peer, on: connection))
        }
    }

    /// A reply goes ahead of the signals that wait.
    func send(reply: BusMessage) {
        if !isHopeless { send(reply, weight: 1) }
    }

    func refuse(_ call: BusMessage, _ error: KeybusError) {
        guard call.expectsReply, let reply = call.makeError(name: Self.name(of: error), text: error.description) else {
            return
        }
        send(reply: reply)
    }

    static func name(of error: KeybusError) -> String {
        if case .noSuchAlert = error.refusal { return BusServer.name + ".NoSuchAlert" }
        return switch error.code {
        case .notPermitted: BusServer.name + ".NotPermitted"
        case .limitExceeded: BusServer.name + ".LimitExceeded"
        case .invalidArgument: "org.freedesktop.DBus.Error.InvalidArgs"
        default: "org.freedesktop.DBus.Error.Failed"
        }
    }

    /// Streams alone never queue twice the backlog's limit. Only a peer that goes on calling and never reads gets
    /// there.
    private var isHopeless: Bool { backlog >= 2 * Limit.backlog.value }

    private func requestTurn() {
        guard !queue.isEmpty, unread < Self.window, !awaitsTurn else { return }
        awaitsTurn = true
        connection.whenClear { [weak self] in self?.sendNext() }
    }

    private func sendNext() {
        awaitsTurn = false
        let signal = queue.popFirst()
        guard let signal else { return }
        queuedWeight -= signal.weight
        send(signal.message(to: peer, on: connection), weight: signal.weight)
        requestTurn()
    }

    private func send(_ message: BusMessage?, weight: Int) {
        connection.send(message)
        unread += weight
        sentSinceCheck += weight
        if sentSinceCheck >= Self.messagesBetweenChecks { ask() }
    }

    private func ask() {
        guard check == nil else { return }
        sentSinceCheck = 0
        if usesPing {
            check = connection.call(on: peer, interface: "org.freedesktop.DBus.Peer", "Ping") { [weak self] reply in
                // Even an error reply shows that the peer has read this far, provided that the peer sent it and not the
                // broker.
                self?.learn(queued: reply.sender == self?.peer ? 0 : nil)
            }
        } else {
            check = connection.call(
                interface: "org.freedesktop.DBus.Debug.Stats", "GetConnectionStats", arguments: { $0.append(peer) }
            ) { [weak self] reply in
                let stats = (try? reply.arguments())?.first
                let (count, bytes) = (stats?["OutgoingMessages"].flatMap(Int.init(json:)), stats?["OutgoingBytes"])
                self?.usesPing = count == nil
                self?.learn(queued: count.map { max($0, (bytes.flatMap(Int.init(json:)) ?? 0) / 512) })
            }
        }
    }

    private func learn(queued: Int?) {
        check = nil
        if let queued { unread = min(unread, queued + sentSinceCheck) }
        requestTurn()
        guard unread >= Self.window / 2 else { return recheckDelay = 0 }
        recheckDelay = min(max(recheckDelay * 2, 10 * .millisecond), 2 * .second)
        recheckTimer.set(after: recheckDelay)
    }
}

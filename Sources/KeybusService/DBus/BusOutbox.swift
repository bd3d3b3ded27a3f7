import KeybusCore
import KeybusEngine
import KeybusSystem
import KeybusWire

/// What we send to one peer, and how much of that it has not yet read.
///
/// The broker queues for a stalled reader at the sender's expense, and says nothing until it cuts the sender off.
/// So every so often we ask it for the length of that queue. Where it won't tell, we ping the peer.
final class BusOutbox: EventSink {
    private static var messagesBetweenChecks: Int { 256 }

    private let peer: String
    private let connection: BusConnection
    private let hub: Hub
    private let loop: EventLoop
    private let scratch: ByteBuffer = ByteBuffer(capacity: 1024)
    private var events: [(event: Event, device: DeviceInfo?)] = []
    private var isHolding: Bool = false
    private var filter: EventFilter?
    private var ledger: StreamLedger = StreamLedger()
    private var unread: Int = 0
    private var sentSinceCheck: Int = 0
    private var check: BusConnection.Slot?
    private var usesPing: Bool = false
    private var recheckDelay: Microseconds = 0
    private lazy var recheckTimer: Timeline.Timer = loop.timeline.timer { [unowned self] in ask() }

    init(to peer: String, connection: BusConnection, hub: Hub, loop: EventLoop) {
        (self.peer, self.connection, self.hub, self.loop) = (peer, connection, hub, loop)
    }

    var backlog: Int { unread + events.count }

    /// Signals wait until the hub flushes, so that Varlink's subscribers don't wait for their making.
    func receive(_ event: Event, device: DeviceInfo?) { events.append((event, device)) }

    func flush() {
        guard !isHolding else { return }
        for (event, device) in events where !isHopeless {
            ledger.note(event, device: device)
            send(signal(for: event, device: device))
        }
        events.removeAll(keepingCapacity: events.capacity <= 64)
    }

    func end(_ error: KeybusError?) {}

    /// Holds the opening events until `subscribe` has replied, and closes an earlier stream ahead of them.
    func openStream(_ filter: EventFilter, subscribe: () throws(Refusal) -> Void) throws(Refusal) {
        flush()
        isHolding = true
        defer {
            isHolding = false
            flush()
        }
        try subscribe()
        if let earlier = exchange(&self.filter, with: filter) {
            events.insert(contentsOf: ledger.close(at: hub.now).filter { earlier.passes($0.event.kind) }, at: 0)
        }
    }

    func forgetStream() { (filter, ledger) = (nil, StreamLedger()) }

    func send(reply: BusMessage) {
        if !isHopeless { send(reply) }
    }

    /// Events alone never fill twice a backlog. Only a peer that calls on and on, and never reads, gets there.
    private var isHopeless: Bool { unread >= 2 * Limit.backlog.value }

    private func signal(for event: Event, device: DeviceInfo?) -> BusMessage? {
        scratch.removeAll()
        event.writeJSON(device: device, to: scratch)
        let signal = connection.makeSignal(path: BusServer.path, interface: BusServer.name, member: "Event", to: peer)
        signal?.append(event.kind.name.description)
        signal?.append(UInt32(event.key.usage), as: "u")
        signal?.append(event.flags.rawValue, as: "u")
        signal?.append(fields: JSON(parsing: scratch.bytes) ?? .null)
        return signal
    }

    private func send(_ message: BusMessage?) {
        connection.send(message)
        unread += 1
        sentSinceCheck += 1
        if sentSinceCheck >= Self.messagesBetweenChecks { ask() }
    }

    private func ask() {
        guard check == nil else { return }
        sentSinceCheck = 0
        if usesPing {
            check = connection.call(on: peer, interface: "org.freedesktop.DBus.Peer", "Ping") { [weak self] reply in
                // Even an error shows that the peer has read this far, if it is the peer's own.
                self?.learn(queued: reply.sender == self?.peer ? 0 : nil)
            }
        } else {
            check = connection.call(
                interface: "org.freedesktop.DBus.Debug.Stats", "GetConnectionStats", arguments: { $0.append(peer) }
            ) {
                [weak self] reply in
                let queued = (try? reply.arguments())?.first?["OutgoingMessages"].flatMap(Int.init(json:))
                self?.usesPing = queued == nil
                self?.learn(queued: queued)
            }
        }
    }

    private func learn(queued: Int?) {
        check = nil
        if let queued { unread = min(unread, queued + sentSinceCheck) }
        hub.flush()
        guard unread > Limit.backlog.value / 4 else { return recheckDelay = 0 }
        recheckDelay = min(max(recheckDelay * 2, 10 * .millisecond), 2 * .second)
        recheckTimer.set(after: recheckDelay)
    }
}

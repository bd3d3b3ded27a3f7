import KeybusCore
import KeybusEngine
import KeybusSystem
import KeybusWire

/// One caller on the bus, from its first call until it leaves: its credentials, its subscription and its alerts.
final class BusPeer {
    private let engine: Engine
    private let outbox: BusOutbox
    private let loop: EventLoop
    private let onLeave: () -> Void
    private var slots: [BusConnection.Slot?] = []
    private var admitted: (backend: LocalBackend, place: Ticket)?
    /// Calls that wait for the credentials, or behind such calls.
    private var waiting: [(message: BusMessage, method: BusMethod)] = []
    /// What goes on: streams by their operation's name, and alerts by a name of their own.
    private var calls: [String: BusCall] = [:]
    private var callCount: Int = 0

    init(
        name: String, connection: BusConnection, outbox: BusOutbox, engine: Engine, admission: Admission,
        loop: EventLoop, onLeave: @escaping () -> Void
    ) {
        (self.outbox, self.engine, self.loop, self.onLeave) = (outbox, engine, loop, onLeave)
        // In this order no departure is missed: one that comes before the match makes the second call fail.
        // sd-bus would take the groups from /proc, where another process may have the id by then.
        slots = [
            connection.watchDeparture(of: name) { [weak self] in self?.leave() },
            connection.call("GetConnectionCredentials", arguments: { $0.append(name) }) { [weak self] in
                self?.admit($0, to: admission)
            },
        ]
    }

    func receive(_ message: BusMessage, for method: BusMethod) {
        if let backend = admitted?.backend, waiting.isEmpty { return run(message, method, on: backend) }
        // This also refuses a call with descriptors, which would be kept while it waits.
        do { _ = try method.parameters(of: message) } catch { return outbox.refuse(message, error.error) }
        let limit = Limit("calls in flight", 256)
        guard waiting.count < limit.value else { return outbox.refuse(message, Refusal.limitExceeded(limit).error) }
        waiting.append((message, method))
    }

    func leave(refusing refusal: Refusal = .limitExceeded(.connections)) {
        for (message, _) in waiting { outbox.refuse(message, refusal.error) }
        (waiting, slots, admitted) = ([], [], nil)
        for name in calls.keys { stop(name) }
        onLeave()
    }

    private func admit(_ reply: BusMessage, to admission: Admission) {
        do throws(Refusal) {
            guard reply.failure == nil, reply.sender == BusConnection.broker,
                let credentials = try reply.arguments().first
            else {
                throw .notPermitted(group: Group.members)
            }
            let client = admission.groups.client(
                pid: Int32(truncatingIfNeeded: try credentials.optional("ProcessID") ?? 0 as UInt32),
                uid: try credentials.required("UnixUserID"),
                groups: try credentials.optional("UnixGroupIDs") ?? [])
            // Varlink has the socket's mode for this.
            guard admission.groups.isMember(client) else { throw .notPermitted(group: Group.members) }
            admitted = (engine.backend(for: client), try admission.admit(client))
            runWaiting()
        } catch {
            leave(refusing: error)
        }
    }

    private func runWaiting() {
        guard let backend = admitted?.backend, !waiting.isEmpty else { return }
        let (message, method) = waiting.removeFirst()
        run(message, method, on: backend)
        loop.share { [weak self] in self?.runWaiting() }
    }

    private func run(_ message: BusMessage, _ method: BusMethod, on backend: LocalBackend) {
        let call = BusCall(message, method: method, outbox: outbox)
        do throws(Refusal) {
            let parameters = try method.parameters(of: message)
            switch method.action {
            case .stop(let names):
                for name in names { stop(name) }
                if names.contains("Subscribe") { outbox.discardSignals() }
                call.reply(.object([]))
            case .run(let name), .start(let name):
                call.ticket = try
                    (Operation(named: "io.keybus.Service." + name) ?? Operation(named: "io.keybus.Tools." + name))?.run(
                        parameters, on: backend, for: call)
                guard call.ticket != nil else { return }
                callCount += 1
                let key = if case .start = method.action { name } else { String(callCount) }
                if case .start = method.action { call.open(replacing: calls[key], at: engine.router.now) }
                stop(key)
                calls[key] = call
                // The router may be in the middle of an event.
                call.onEnd = { [weak self, weak call, loop] in
                    loop.soon { if let call, self?.calls[key] === call { self?.stop(key) } }
                }
            }
        } catch {
            call.end(error.error)
        }
    }

    private func stop(_ name: String) { _ = calls.removeValue(forKey: name)?.ticket.take() }
}

import KeybusCore
import KeybusEngine
import KeybusSystem
import KeybusWire

/// One caller on the bus, from its first call until it leaves: its credentials, its subscription and its alerts.
final class BusPeer {
    static let signatures: [String: String] = [
        "Subscribe": "a{sv}", "Unsubscribe": "", "ListDevices": "", "PresentAlert": "ssasid",
    ]

    private let connection: BusConnection
    private let backend: LocalBackend
    private let outbox: BusOutbox
    private let onLeave: () -> Void
    private var slots: [BusConnection.Slot?] = []
    private var admitted: (client: Client, place: Ticket)?
    /// Calls that wait for the credentials.
    private var waiting: [BusMessage] = []
    private var subscription: Ticket?
    private var alerts: [ObjectIdentifier: Ticket] = [:]

    init(
        name: String, connection: BusConnection, backend: LocalBackend, admission: Admission, loop: EventLoop,
        onLeave: @escaping () -> Void
    ) {
        (self.connection, self.backend, self.onLeave) = (connection, backend, onLeave)
        outbox = BusOutbox(to: name, connection: connection, hub: backend.hub, loop: loop)
        // In this order no departure is missed: one that comes before the match makes the second call fail.
        // sd-bus would take the groups from /proc, where another process may have the id by then.
        slots = [
            connection.watchDeparture(of: name) { [weak self] in self?.leave() },
            connection.call("GetConnectionCredentials", arguments: { $0.append(name) }) { [weak self] in
                self?.admit($0, to: admission)
            },
        ]
    }

    func receive(_ call: BusMessage) {
        guard let client = admitted?.client else {
            let limit = Limit("calls in flight", 256)
            return waiting.count < limit.value ? waiting.append(call) : refuse(call, .limitExceeded(limit))
        }
        do { try run(call, for: client) } catch { refuse(call, error) }
    }

    func leave() {
        for call in waiting { refuse(call, .limitExceeded(.connections)) }
        (waiting, slots, admitted) = ([], [], nil)
        _ = subscription.take()
        withExtendedLifetime(alerts) { alerts = [:] }
        onLeave()
    }

    private func admit(_ reply: BusMessage, to admission: Admission) {
        let calls = waiting
        waiting = []
        do throws(Refusal) {
            guard reply.failure == nil, reply.sender == BusConnection.broker,
                let credentials = try reply.arguments().first
            else {
                throw .notPermitted(group: Group.members)
            }
            let client = Client(
                pid: Int32(truncatingIfNeeded: try credentials.optional("ProcessID") ?? 0 as UInt32),
                uid: try credentials.required("UnixUserID"),
                groups: try credentials.optional("UnixGroupIDs") ?? [])
            // Varlink has the socket's mode for this.
            guard client.isMember(of: Group.members) else { throw .notPermitted(group: Group.members) }
            admitted = (client, try admission.admit(client))
            for call in calls { receive(call) }
        } catch {
            for call in calls { refuse(call, error) }
            leave()
        }
    }

    private func run(_ call: BusMessage, for client: Client) throws(Refusal) {
        guard call.signature == Self.signatures[call.member ?? ""] else { throw .invalidParameter("signature") }
        let arguments = try call.arguments()
        switch call.member {
        case "Subscribe":
            // The reply goes ahead of the opening events. A second call replaces the first, unless it fails.
            let filter = try EventFilter(parameters: arguments.first ?? .null)
            try outbox.openStream(filter) { () throws(Refusal) in
                let ticket = try backend.hub.subscribe(filter, for: client, sink: outbox)
                withExtendedLifetime(subscription) { subscription = ticket }
                reply(to: call) { _ in }
            }
            backend.player?.start()
        case "Unsubscribe":
            _ = subscription.take()
            outbox.forgetStream()
            reply(to: call) { _ in }
        case "ListDevices":
            reply(to: call) { reply in
                reply.append(container: "a", of: "a{sv}") {
                    for device in backend.hub.devices { reply.append(fields: device.json) }
                }
            }
        default: try presentAlert(call, arguments, for: client)
        }
    }

    private func presentAlert(_ call: BusMessage, _ arguments: [JSON], for client: Client) throws(Refusal) {
        let fields = zip(["title", "message", "buttons", "cancel", "timeout"], arguments).map(JSON.Member.init)
        // A timeout of 0 means none.
        let request = try AlertRequest(parameters: .object(fields.filter { $0 != JSON.Member("timeout", .number(0)) }))
        let id = ObjectIdentifier(call)
        alerts[id] = try backend.hub.alerts.present(request, for: client) { [weak self] result in
            guard let answer = try? result.get().answer else { return }
            self?.reply(to: call) { reply in
                reply.append(Int32(clamping: answer.index), as: "i")
                reply.append(answer.reason.rawValue)
            }
            _ = self?.alerts.removeValue(forKey: id)
        }
        backend.player?.start()
    }

    private func reply(to call: BusMessage, _ body: (BusMessage) -> Void) {
        guard call.expectsReply, let reply = call.makeReply() else { return }
        body(reply)
        outbox.send(reply: reply)
    }

    private func refuse(_ call: BusMessage, _ refusal: Refusal) {
        let name: String =
            switch refusal {
            case .notPermitted: BusServer.name + ".NotPermitted"
            case .limitExceeded: BusServer.name + ".LimitExceeded"
            case .invalidParameter, .noSuchAlert: "org.freedesktop.DBus.Error.InvalidArgs"
            }
        if call.expectsReply, let error = call.makeError(name: name, text: refusal.error.description) {
            outbox.send(reply: error)
        }
    }
}

import KeybusAPI
import KeybusCore
import KeybusEngine
import KeybusSystem
import KeybusVarlink

/// One caller on the bus, from its first call until it leaves: its credentials, its subscription and its alerts.
final class BusPeer {
    private let engine: Engine
    private let outbox: BusOutbox
    private let loop: EventLoop
    private let onLeave: () -> Void
    private var slots: [BusConnection.Slot?] = []
    private var admitted: (backend: any Backend, place: Ticket)?
    /// Calls that wait for the credentials, or behind such calls.
    private var waiting: [(message: BusMessage, method: BusMethod)] = []
    /// What goes on: streams by their method's name, and alerts by a name of their own.
    private var calls: [String: BusCall] = [:]
    private var callCount: Int = 0

    init(
        name: String, connection: BusConnection, outbox: BusOutbox, engine: Engine, admission: Admission,
        loop: EventLoop, onLeave: @escaping () -> Void
    ) {
        self.outbox = outbox
        self.engine = engine
        self.loop = loop
        self.onLeave = onLeave
        // The match for the peer's departure comes first, so none is missed: if the peer has left already, the second
        // call fails. The groups are asked of the broker, since sd-bus would read /proc, where another process may have
        // the id by then.
        slots = [
            connection.watchDeparture(of: name) { [weak self] in self?.leave() },
            connection.call("GetConnectionCredentials", arguments: { $0.append(name) }) { [weak self] in
                self?.admit($0, to: admission)
            },
        ]
    }

    func receive(_ message: BusMessage, for method: BusMethod) {
        if let backend = admitted?.backend, waiting.isEmpty { return run(message, method, on: backend) }
        // The parameters are checked before the call waits. That also refuses a call with descriptors, which would
        // otherwise stay open meanwhile.
        do { _ = try method.parameters(of: message) } catch { return outbox.refuse(message, error.error) }
        let limit = Limit("calls in flight", 256)
        guard waiting.count < limit.value else { return outbox.refuse(message, Refusal.limitExceeded(limit).error) }
        waiting.append((message, method))
    }

    func leave(refusing refusal: Refusal = .limitExceeded(.connections)) {
        for (message, _) in waiting { outbox.refuse(message, refusal.error) }
        waiting = []
        slots = []
        admitted = nil
        for key in calls.keys { drop(key) }
        onLeave()
    }

    var backlog: Int { outbox.backlog }

    /// Closes its streams, since the service is stopping.
    func stop(by deadline: Microseconds) {
        for (_, call) in calls.sorted(by: { $0.key < $1.key }) { call.stream?.closeAtStop() }
        outbox.sendAll(by: deadline)
    }

    private func admit(_ reply: BusMessage, to admission: Admission) {
        do throws(Refusal) {
            guard reply.failure == nil, reply.sender == BusConnection.broker,
                let credentials = try reply.arguments().first
            else {
                let message = "The bus would not say who you are. Try again."
                throw .notPermitted(Denial(group: Group.members, keys: [], grant: nil, message: message))
            }
            let client = admission.groups.client(
                pid: Int32(truncatingIfNeeded: try credentials.optional("ProcessID") ?? 0 as UInt32),
                uid: try credentials.required("UnixUserID"),
                groups: try credentials.optional("UnixGroupIDs") ?? [])
            // Callers outside group keybus are refused here. On Varlink, the socket's mode does that.
            guard admission.groups.isMember(client) else {
                let refusal = Refusal.notPermitted(Denial(of: client, group: Group.members))
                engine.router.refusals.add(refusal, of: .connection, to: client, at: engine.router.timeline.now)
                throw refusal
            }
            engine.router.refusals.clear(.connection, of: client)
            admitted = (engine.backend(for: admission.seen(client)), try admission.admit(client))
            runWaiting()
        } catch {
            leave(refusing: error)
        }
    }

    private func runWaiting() {
        guard let backend = admitted?.backend, !waiting.isEmpty else { return }
        let (message, method) = waiting.removeFirst()
        run(message, method, on: backend)
        loop.takeTurn { [weak self] in self?.runWaiting() }
    }

    private func run(_ message: BusMessage, _ method: BusMethod, on backend: any Backend) {
        let call = BusCall(message, form: method.form, outbox: outbox)
        do throws(KeybusError) {
            let parameters = try explaining { () throws(Refusal) in try method.parameters(of: message) }
            guard let type = method.method else { return stopStreams(by: call) }
            call.stream = try type.serve(parameters, on: backend, for: call)
            if call.stream != nil { keep(call) }
        } catch {
            call.end(error)
        }
    }

    /// A stream takes the place of the caller's earlier one of the same method. Alerts stand side by side.
    private func keep(_ call: BusCall) {
        callCount += 1
        let key = call.form.stopper == nil ? String(callCount) : call.form.name
        if call.form.stopper != nil { call.open(replacing: calls[key]) }
        drop(key)
        calls[key] = call
        // The call is released later, since the router may be in the middle of an event.
        call.onEnd = { [weak self, weak call, loop] in
            loop.soon { if let call, self?.calls[key] === call { self?.drop(key) } }
        }
    }

    private func stopStreams(by stopper: BusCall) {
        for (key, call) in calls where call.form.stopper == stopper.form.name { drop(key) }
        if stopper.form.name == BusForm.streamStopper { outbox.discardSignals() }
        stopper.reply(JSON([:]))
    }

    private func drop(_ key: String) { _ = calls.removeValue(forKey: key)?.stream.take() }
}

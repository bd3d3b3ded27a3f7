import KeybusCore
import KeybusEngine
import KeybusSystem

/// Keeps `io.keybus.Service1` on the system bus whenever there is one, and hands each call to its caller's peer.
final class BusServer {
    static var name: String { "io.keybus.Service1" }
    static var path: String { "/io/keybus/Service1" }

    private let backend: LocalBackend
    private let admission: Admission
    private let loop: EventLoop
    private let warn: (String) -> Void
    private var connection: BusConnection?
    private var slots: [BusConnection.Slot?] = []
    private var peers: [String: BusPeer] = [:]
    private var retryDelay: Microseconds = 0
    private lazy var retryTimer: Timeline.Timer = loop.timeline.timer { [unowned self] in connect() }

    init(backend: LocalBackend, admission: Admission, loop: EventLoop, warn: @escaping (String) -> Void) {
        (self.backend, self.admission, self.loop, self.warn) = (backend, admission, loop, warn)
        connect()
    }

    private func connect() {
        guard let connection = BusConnection(loop: loop) else { return retry() }
        self.connection = connection
        connection.onDisconnect = { [weak self, weak connection] in
            if connection != nil, connection === self?.connection { self?.retry() }
        }
        let request: (BusMessage) -> Void = { message in
            message.append(Self.name)
            // No flags: if another has the name, we queue for it.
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
        (slots, connection) = ([], nil)
    }

    private func receive(_ call: BusMessage) -> Bool {
        guard call.isCall, let sender = call.sender, let connection else { return false }
        if call.member == "Introspect", call.interface ?? Self.introspectable == Self.introspectable {
            let reply = call.makeReply()
            reply?.append(Self.introspection)
            connection.send(reply)
            return true
        }
        guard call.interface ?? Self.name == Self.name, BusPeer.signatures[call.member ?? ""] != nil else {
            return false
        }
        if peers[sender] == nil {
            peers[sender] = BusPeer(
                name: sender, connection: connection, backend: backend, admission: admission, loop: loop
            ) { [weak self] in
                self?.peers[sender] = nil
            }
        }
        peers[sender]?.receive(call)
        return true
    }

    private static var introspectable: String { "org.freedesktop.DBus.Introspectable" }

    private static let introspection: String = """
        <node>
          <interface name="org.freedesktop.DBus.Peer">
            <method name="Ping"/>
            <method name="GetMachineId"><arg name="machine_uuid" type="s" direction="out"/></method>
          </interface>
          <interface name="org.freedesktop.DBus.Introspectable">
            <method name="Introspect"><arg name="xml_data" type="s" direction="out"/></method>
          </interface>
          <interface name="io.keybus.Service1">
            <method name="Subscribe"><arg name="filter" type="a{sv}" direction="in"/></method>
            <method name="Unsubscribe"/>
            <method name="ListDevices"><arg name="devices" type="aa{sv}" direction="out"/></method>
            <method name="PresentAlert">
              <arg name="title" type="s" direction="in"/>
              <arg name="message" type="s" direction="in"/>
              <arg name="buttons" type="as" direction="in"/>
              <arg name="cancel" type="i" direction="in"/>
              <arg name="timeout" type="d" direction="in"/>
              <arg name="index" type="i" direction="out"/>
              <arg name="reason" type="s" direction="out"/>
            </method>
            <signal name="Event">
              <arg name="kind" type="s"/>
              <arg name="keycode" type="u"/>
              <arg name="eventFlags" type="u"/>
              <arg name="fields" type="a{sv}"/>
            </signal>
          </interface>
        </node>

        """
}

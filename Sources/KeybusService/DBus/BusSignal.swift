import KeybusCore
import KeybusWire

/// A signal that waits to be sent. It is an object so that many peers' queues can hold one event.
final class BusSignal {
    enum Content {
        case event(Event, DeviceInfo?)
        case values(member: String, [JSON?])
    }

    static let forms: KeyValuePairs<String, BusMethod.Arguments> = [
        "Event": ["kind": "s", "keycode": "u", "eventFlags": "u", "fields": "a{sv}"],
        "Chord": ["chord": "s", "fields": "a{sv}"],
        "Line": ["text": "s", "fields": "a{sv}"],
        "LineDropped": ["reason": "s", "fields": "a{sv}"],
        "TopAlert": ["alert": "a{sv}"],
        "Refused": ["method": "s", "error": "s", "message": "s"],
    ]

    let content: Content
    /// How many items of a backlog it counts as.
    let weight: Int

    init(_ content: Content, weight: Int = 1) { (self.content, self.weight) = (content, weight) }

    /// Nil for the empty reply that opens a stream, which D-Bus says with the method's return.
    convenience init?(reply: JSON, weight: Int) {
        let kinds = [("fired", "Chord", "chord"), ("line", "Line", "text"), ("dropped", "LineDropped", "reason")]
        guard let (name, member, lead) = kinds.first(where: { reply[$0.0] != nil }) else { return nil }
        self.init(.values(member: member, [reply[name]?[lead], reply[name]]), weight: weight)
    }

    func message(to peer: String, on connection: BusConnection) -> BusMessage? {
        let (member, values): (String, [JSON?]) =
            switch content {
            case .values(let member, let values): (member, values)
            case .event(let event, let device):
                (
                    "Event",
                    [
                        event.kind.name.description.json, event.key.usage.json, event.flags.rawValue.json,
                        event.fields(device: device),
                    ]
                )
            }
        let message = connection.makeSignal(path: BusServer.path, interface: BusServer.name, member: member, to: peer)
        message?.append(values, as: Self.forms.first { $0.key == member }?.value ?? [:])
        return message
    }
}

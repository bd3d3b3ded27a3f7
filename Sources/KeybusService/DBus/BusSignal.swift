import KeybusAPI
import KeybusCore

/// A signal that waits to be sent. It is an object so that many peers' queues can hold one event.
final class BusSignal {
    enum Content {
        case event(Event, DeviceInfo?)
        case values(member: String, [JSON?])
    }

    static let forms: KeyValuePairs<String, BusForm.Arguments> = [
        "Event": ["kind": "s", "keycode": "u", "eventFlags": "u", "fields": "a{sv}"],
        "Chord": ["chord": "s", "fields": "a{sv}"],
        "Line": ["text": "s", "fields": "a{sv}"],
        "LineDropped": ["reason": "s", "fields": "a{sv}"],
        "TopAlert": ["alert": "a{sv}"],
        "Notice": ["method": "s", "kind": "s", "fields": "a{sv}"],
        "Refused": ["method": "s", "error": "s", "message": "s"],
    ]

    let content: Content
    /// How many items of a backlog it counts as.
    let weight: Int

    init(_ content: Content, weight: Int = 1) {
        self.content = content
        self.weight = weight
    }

    /// The signal for a reply of a stream that is not one of events. Nil where the method's return says it all.
    convenience init?(_ reply: Reply, of method: String) {
        let member: String
        let values: [JSON?]
        switch reply.item {
        case .fired(let fired):
            member = "Chord"
            values = [fired.chord.json, fired.json]
        case .line(let line):
            member = "Line"
            values = [line.text.json, line.json.adding(["cursor": reply.cursor])]
        case .dropped(let drop):
            member = "LineDropped"
            values = [drop.wording(in: .wire).reason.json, drop.json.adding(["cursor": reply.cursor])]
        case .alert(let alert):
            member = "TopAlert"
            values = [alert?.json]
        case .notice(let event, let device):
            member = "Notice"
            values = [
                method.json, event.kind.name.description.json,
                event.fields(device: device).adding(["cursor": reply.cursor]),
            ]
        // A method's return has no room for the first cursor.
        case .ready(let time) where reply.cursor != nil:
            member = "Notice"
            values = [
                method.json, "ready".json,
                Event(.ready, time: time).fields(device: nil).adding(["cursor": reply.cursor]),
            ]
        case .ready, .key, .answer, .obstacle: return nil
        }
        self.init(.values(member: member, values), weight: reply.item.weight)
    }

    func message(to peer: String, on connection: BusConnection) -> BusMessage? {
        let member: String
        let values: [JSON?]
        switch content {
        case .values(let name, let given):
            member = name
            values = given
        case .event(let event, let device):
            member = "Event"
            values = [
                event.kind.name.description.json, event.key.usage.json, event.flags.rawValue.json,
                event.fields(device: device),
            ]
        }
        let message = connection.makeSignal(path: BusServer.path, interface: BusServer.name, member: member, to: peer)
        message?.append(values, as: Self.forms.first { $0.key == member }?.value ?? [:])
        return message
    }
}

import KeybusAPI
import KeybusCore

/// Encodes each key once, however many subscribers it goes to.
final class EventCache {
    /// False while there is only one connection, for which no copy need be kept.
    var isUseful: Bool = false

    private let buffer: ByteBuffer = ByteBuffer(capacity: 2048)
    private var last: Event = Event(.ready, time: -1)

    func append(_ event: Event, to output: ByteBuffer) {
        guard isUseful else { return output.append(reply: event) }
        if last.time != event.time || last != event {
            buffer.removeAll()
            buffer.append(reply: event)
            last = event
        }
        output.append(buffer.bytes)
    }
}

import KeybusAPI
import KeybusCore

/// Encodes each key once, however many subscribers it goes to.
final class EventCache {
    private let buffer: ByteBuffer = ByteBuffer(capacity: 2048)
    private var last: Event = Event(.ready, time: -1)

    func append(_ event: Event, to output: ByteBuffer) {
        if last.time != event.time || last.kind != event.kind || last != event {
            buffer.removeAll()
            buffer.append(reply: event)
            last = event
        }
        output.append(buffer.bytes)
    }
}

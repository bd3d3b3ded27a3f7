import KeybusCore
import KeybusWire

/// Encodes each event once, however many subscribers it goes to.
final class SharedEncoder {
    /// False while there is only one connection, for which no copy need be kept.
    var isShared: Bool = false

    private let buffer: ByteBuffer = ByteBuffer(capacity: 2048)
    private var last: Event = Event(.ready, time: -1)

    func append(_ event: Event, device: DeviceInfo?, to output: ByteBuffer) {
        guard isShared else { return output.append(reply: event, device: device) }
        // An id never changes its description, so the event alone says whether the bytes still fit.
        if last.time != event.time || last != event {
            buffer.removeAll()
            buffer.append(reply: event, device: device)
            last = event
        }
        output.append(buffer.bytes)
    }
}

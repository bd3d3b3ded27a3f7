/// A sink whose events go to a closure, on their way to a consumer.
package final class EventRelay: EventSink {
    private let consumer: any Consumer
    private let handler: (Event, DeviceInfo?) -> Void

    package init(to consumer: any Consumer, through handler: @escaping (Event, DeviceInfo?) -> Void) {
        (self.consumer, self.handler) = (consumer, handler)
    }

    package var backlog: Int { consumer.backlog }
    package var isWaiting: Bool { consumer.isWaiting }

    package func receive(_ event: Event, device: DeviceInfo?) { handler(event, device) }
    package func flush() { consumer.flush() }
    package func end(_ error: KeybusError?) { consumer.end(error) }
}

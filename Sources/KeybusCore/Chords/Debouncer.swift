/// Takes out the bounce of a contact, and the echo of one press on a second device.
///
/// A release waits to see whether its key comes down again. What follows waits behind it, so the order is kept.
package struct Debouncer {
    private let keys: KeySet
    private let span: Microseconds
    private var queue: [Event] = []
    private var latestDowns: [KeyCode: (device: UInt32, time: Microseconds)] = [:]
    private var echoes: Set<DeviceKey> = []

    package init(keys: KeySet, span: Microseconds) { (self.keys, self.span) = (span > 0 ? keys : KeySet(), span) }

    /// The time of the release that waits. The stream's clock stands still there.
    var waitingSince: Microseconds? { queue.first?.time }
    package var deadline: Microseconds? { waitingSince.map { $0 + span } }

    package mutating func receive(_ event: Event) -> [Event] {
        guard keys[event.key] || !queue.isEmpty else { return [event] }
        if event.kind == .down,
            let index = queue.lastIndex(where: {
                mustWait($0, at: event.time) && DeviceKey(of: $0) == DeviceKey(of: event)
            })
        {
            queue.remove(at: index)
        } else {
            queue.append(event)
        }
        return advance(
            to: event.kind == .lost || event.kind == .detached || queue.count > Limit.backlog.value ? .max : event.time)
    }

    package mutating func advance(to time: Microseconds) -> [Event] {
        let ready = Array(queue.prefix { !mustWait($0, at: time) })
        queue.removeFirst(ready.count)
        return ready.filter { !isEcho($0) }
    }

    private func mustWait(_ event: Event, at time: Microseconds) -> Bool {
        event.kind == .up && !event.isSynthetic && keys[event.key] && time < event.time + span
    }

    private mutating func isEcho(_ event: Event) -> Bool {
        guard event.kind.isKey, keys[event.key] else { return false }
        if event.kind == .up { return echoes.remove(DeviceKey(of: event)) != nil }
        guard event.kind == .down else { return echoes.contains(DeviceKey(of: event)) }
        if let latest = latestDowns[event.key], latest.device != event.device, abs(event.time - latest.time) < span {
            return echoes.insert(DeviceKey(of: event)).inserted
        }
        latestDowns[event.key] = (event.device, event.time)
        return false
    }
}

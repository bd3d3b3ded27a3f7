/// Takes out the bounce of a contact, and the echo of one press on a second device.
///
/// A release is held back, to see whether its key comes down again. Later events wait behind it, so the order is kept.
package struct Debouncer {
    private let keys: KeySet
    private let span: Microseconds
    private var queue: [Event] = []
    private var latestDowns: [KeyCode: (device: UInt32, time: Microseconds)] = [:]
    private var echoes: Set<DeviceKey> = []

    /// Nil if there is nothing for it to do.
    package init?(keys: KeySet, span: Microseconds) {
        guard span > 0, !keys.isEmpty else { return nil }
        self.keys = keys
        self.span = span
        queue.reserveCapacity(16)
    }

    /// The time of the release that is held back. Later stages must not treat any time after it as past.
    package var waitingSince: Microseconds? { queue.first?.time }
    package var deadline: Microseconds? { waitingSince.map { $0 + span } }

    package mutating func receive(_ event: Event, emit: (Event) -> Void) {
        guard keys[event.key] || !queue.isEmpty else { return emit(event) }
        let bounce =
            event.kind == .down
            ? queue.lastIndex { mustWait($0, at: event.time) && DeviceKey(of: $0) == DeviceKey(of: event) } : nil
        if let bounce { queue.remove(at: bounce) } else { queue.append(event) }
        advance(to: queue.count > Limit.backlog.value ? .max : event.time, emit: emit)
    }

    package mutating func advance(to time: Microseconds, emit: (Event) -> Void) {
        let count = queue.firstIndex { mustWait($0, at: time) } ?? queue.count
        for index in 0..<count where !isEcho(queue[index]) { emit(queue[index]) }
        queue.removeFirst(count)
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

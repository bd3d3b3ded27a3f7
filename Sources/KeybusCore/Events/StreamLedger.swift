/// What a stream has opened and not yet closed, so that its reader can close it when the source can't.
package struct StreamLedger {
    private var devices: [DeviceInfo] = []
    private var held: [DeviceKey] = []
    private var flags: Modifiers = []
    private var isPaused: Bool = false
    private var isInBackground: Bool = false
    /// The time of the latest event.
    package private(set) var time: Microseconds = 0

    package private(set) var hasEvents: Bool = false

    package init() {}

    package mutating func note(_ event: Event, device: DeviceInfo?) {
        (time, hasEvents) = (event.time, true)
        if event.kind.isKey { flags = event.flags }
        switch event.kind {
        case .down: if !held.contains(DeviceKey(of: event)) { held.append(DeviceKey(of: event)) }
        case .up where held.last == DeviceKey(of: event): _ = held.popLast()
        case .up: held.removeAll { $0 == DeviceKey(of: event) }
        case .attached: devices += device.map { [$0] } ?? []
        case .detached: devices.removeAll { $0.id == event.device }
        case .paused, .resumed: isPaused = event.kind == .paused
        case .background, .foreground: isInBackground = event.kind == .background
        default: break
        }
    }

    /// A synthetic up for each key that is still down.
    package mutating func releaseKeys(at time: Microseconds) -> [Event] {
        var ups: [Event] = []
        while let press = held.first {
            held.removeFirst()
            flags = flags.releasing(press.key).subtracting(.keypad)
            if held.isEmpty { flags.formIntersection(.locks) }
            ups.append(.syntheticUp(of: press.key, device: press.device, flags: flags, at: time))
        }
        return ups
    }

    /// The events that close a stream that was cut: synthetic ups, `lost`, and `detached` for each device.
    package mutating func close(at time: Microseconds) -> [(event: Event, device: DeviceInfo?)] {
        var events: [(event: Event, device: DeviceInfo?)] = releaseKeys(at: time).map { ($0, nil) }
        events.append((Event(.lost, time: time), nil))
        events += devices.map { (Event(.detached, time: time, device: $0.id), $0) }
        // The pause ended with the service. The next stream says so if there is a new one.
        if isPaused { events.append((Event(.resumed, time: time), nil)) }
        if isInBackground { events.append((Event(.foreground, time: time), nil)) }
        self = StreamLedger()
        return events
    }
}

import KeybusAPI
import KeybusCore

/// Hands a subscriber's events on without the bounce of the keys that its filter names.
final class DebounceRule: StageRule {
    private let outlet: Outlet
    private var debouncer: Debouncer

    init(_ debouncer: Debouncer, outlet: Outlet) {
        self.debouncer = debouncer
        self.outlet = outlet
    }

    var deadline: Microseconds? { debouncer.deadline }

    func receive(key event: Event) { debouncer.receive(event) { outlet.send(key: $0) } }

    /// No release may wait behind a loss, or behind its device's `detached`.
    func receive(notice event: Event, device: DeviceInfo?) { advance(to: .max) }

    func advance(to time: Microseconds) { debouncer.advance(to: time) { outlet.send(key: $0) } }
}

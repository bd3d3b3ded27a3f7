import KeybusAPI
import KeybusCore

/// Hands a subscriber's events on without the bounce of the keys that its filter names.
final class DebounceStage: RuleStage {
    private var debouncer: Debouncer

    init(_ debouncer: Debouncer, through filter: EventFilter, for client: Client, router: Router, outlet: Outlet) {
        self.debouncer = debouncer
        super.init(filter, for: client, router: router, outlet: outlet)
    }

    override func receive(key event: Event) {
        debouncer.receive(event) { send(.key($0)) }
        wake(at: debouncer.deadline)
    }

    override func receive(notice event: Event, device: DeviceInfo?) {
        // No release may wait behind a loss, or behind its device's `detached`.
        wake(at: advance(to: .max))
        super.receive(notice: event, device: device)
    }

    override func advance(to time: Microseconds) -> Microseconds? {
        debouncer.advance(to: time) { send(.key($0)) }
        return debouncer.deadline
    }
}

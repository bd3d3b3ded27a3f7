import KeybusAPI
import KeybusCore

/// Hands a subscriber's events on without the bounce of the keys that its filter names.
final class DebounceStage: RuleStage {
    private var debouncer: Debouncer

    init(_ span: Microseconds, through filter: EventFilter, for client: Client, router: Router, outlet: Outlet) {
        debouncer = Debouncer(keys: KeySet(filter.chords.flatMap { $0.heldKeys + [$0.key] }), span: span)
        super.init(filter, for: client, router: router, outlet: outlet)
    }

    override func receive(key event: Event) {
        for event in debouncer.receive(event) { send(.key(event)) }
        wake(at: debouncer.deadline)
    }

    override func receive(notice event: Event, device: DeviceInfo?) {
        // No release may wait behind a loss, or behind its device's `detached`.
        wake(at: advance(to: .max))
        super.receive(notice: event, device: device)
    }

    override func advance(to time: Microseconds) -> Microseconds? {
        for event in debouncer.advance(to: time) { send(.key(event)) }
        return debouncer.deadline
    }
}

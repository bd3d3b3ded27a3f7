import KeybusAPI
import KeybusCore

/// Makes chords of a subscriber's events.
final class ChordStage: RuleStage {
    private var matcher: ChordMatcher

    init(_ request: ChordRequest, through filter: EventFilter, for client: Client, router: Router, outlet: Outlet) {
        matcher = ChordMatcher(request)
        super.init(filter, for: client, router: router, outlet: outlet)
    }

    override func receive(key event: Event) {
        for fired in matcher.receive(event, device: nil) { send(.fired(fired)) }
        wake(at: matcher.deadline)
    }

    override func receive(notice event: Event, device: DeviceInfo?) {
        for fired in matcher.receive(event, device: device) { send(.fired(fired)) }
        super.receive(notice: event, device: device)
        wake(at: matcher.deadline)
    }

    override func advance(to time: Microseconds) -> Microseconds? {
        for fired in matcher.advance(to: time) { send(.fired(fired)) }
        return matcher.deadline
    }
}

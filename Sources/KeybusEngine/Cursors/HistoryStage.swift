import KeybusAPI
import KeybusCore

/// Fills the history. It is a subscriber like any other, so it never gets what an alert's grab hides.
final class HistoryStage: TypingStage {
    let history: KeyHistory

    init(_ history: KeyHistory, router: Router) {
        self.history = history
        super.init(.typing(ofDedicated: true), for: .service, router: router, outlet: .internal)
    }

    override func receive(_ unseen: Unseen) {
        history.add(unseen)
        wake(at: history.deadline)
    }

    override func receive(_ event: Event, device: DeviceInfo?) {
        history.add(event, device: device)
        wake(at: history.deadline)
    }

    override func advance(to time: Microseconds) -> Microseconds? {
        history.expire(at: time)
        return history.deadline
    }
}

import KeybusCore

/// The service's own record of the dedicated devices: the history for readers that come back, and the tally for `status`.
///
/// It stands behind a view like any subscriber, so it never gets what an alert's grab hides.
final class ScanLog: TypingRule {
    let history: KeyHistory
    let tally: Tally

    init(history: KeyHistory, tally: Tally) {
        self.history = history
        self.tally = tally
        tally.goOn(with: history)
    }

    var deadline: Microseconds? {
        let (expiry, silence) = (history.deadline, tally.deadline)
        return silence.map { min($0, expiry ?? $0) } ?? expiry
    }

    func knowsPast(of device: DeviceInfo) -> Bool { history.isAttached(device.id) }

    func receive(key event: Event) { receive(notice: event, device: nil) }

    func receive(notice event: Event, device: DeviceInfo?) {
        history.add(event, device: device)
        tally.receive(event, device: device)
    }

    func receive(_ unseen: Unseen) {
        history.add(unseen)
        tally.receive(unseen)
    }

    func advance(to time: Microseconds) {
        if (history.deadline ?? .max) <= time { history.expire(at: time) }
        tally.advance(to: time)
    }
}

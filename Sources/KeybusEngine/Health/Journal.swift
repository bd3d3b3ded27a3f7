import KeybusCore

/// Tells the service's log what the dedicated devices do, at a rate that a faulty one can't fill it with.
final class Journal {
    /// Nil where there is no log, as in a command that reads the devices itself.
    var write: ((String) -> Void)?
    private let timeline: Timeline
    private var limit: RateLimit = RateLimit()

    init(timeline: Timeline) { self.timeline = timeline }

    func tellOfArrival(of device: DeviceIdentity) {
        tell("'\(device.name)' is here\(device.path.map { " as " + $0 } ?? ""), and is dedicated.")
    }

    func tellOfDeparture(of device: DeviceIdentity) { tell("'\(device.name)' has gone.") }

    func tellOfDrop(by device: DeviceIdentity, because doubt: LineDoubt) {
        tell("A line from '\(device.name)' was dropped, because \(doubt.reason) (\(doubt.rawValue)).")
    }

    private func tell(_ message: @autoclosure () -> String) {
        guard let write else { return }
        let admission = limit.admit(at: timeline.now)
        guard let heldBack = admission else { return }
        write(message() + (heldBack == 0 ? "" : " \(heldBack) earlier messages were left out."))
    }
}

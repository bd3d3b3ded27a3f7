import KeybusCore

/// One reader's stream of lines, which lasts as long as this does. It opens in short steps, since it may have a minute
/// of scans to go through first.
final class LineStream {
    private let makeReplay: () -> HistoryReplay?
    private let isRead: (DeviceInfo) -> Bool
    private let open: (HistoryReplay?) -> Ticket
    private var replay: HistoryReplay?
    private var stage: Ticket?

    /// - Parameter open: Gets the replay at the moment when that has caught up with the history.
    init(
        replaying makeReplay: @escaping () -> HistoryReplay?, isRead: @escaping (DeviceInfo) -> Bool,
        open: @escaping (HistoryReplay?) -> Ticket
    ) {
        self.makeReplay = makeReplay
        self.isRead = isRead
        self.open = open
    }

    /// False once the stream is open.
    func step() -> Bool {
        guard stage == nil else { return false }
        if replay == nil { replay = makeReplay() }
        replay?.step()
        guard replay?.isAtEnd != false else { return true }
        let finished = replay.take()
        guard finished?.isSound(isRead: isRead) != false else { return true }
        stage = open(finished)
        return false
    }
}

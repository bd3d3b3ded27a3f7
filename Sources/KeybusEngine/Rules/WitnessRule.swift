import KeybusCore

/// Stands in for a reader while it is away. It keeps no key: only when each shared device last typed in its sight.
final class WitnessRule: StageRule {
    private struct Typist {
        let device: DeviceInfo
        var pace: ScanPace
        var lastTyping: Microseconds
        var lastScan: Microseconds
        var isAttached: Bool = true
    }

    /// It knows nothing of the time before this.
    let start: Microseconds
    /// Where it keeps what it sees for the next process, if it does.
    private let saved: SavedState?
    /// What an earlier process has seen, of whichever device.
    private let inherited: SavedState.SharedTyping?
    private var typists: [Typist] = []

    init(at time: Microseconds) {
        start = time
        saved = nil
        inherited = nil
    }

    /// Goes on with what the last process has seen, and keeps what it sees for the next.
    init(saving saved: SavedState, at time: Microseconds) {
        let typing = saved.sharedTyping ?? SavedState.SharedTyping(since: time)
        saved.save(typing)
        self.saved = saved
        inherited = typing
        start = typing.since
    }

    func follows(_ patterns: [String]) -> Bool { typists.contains { $0.device.identity.isSelected(by: patterns) } }

    /// Whether a device that the patterns select has typed since then, or has scanned.
    func hasSeenTyping(since time: Microseconds, selecting patterns: [String], onlyScans: Bool) -> Bool {
        typists.contains {
            (onlyScans ? $0.lastScan : $0.lastTyping) > time && $0.device.identity.isSelected(by: patterns)
        }
    }

    /// Shortcuts don't count, since Ctrl+R is how a page is reloaded.
    func receive(key event: Event) {
        guard event.kind == .down, event.keyClass == .typing, event.key.isCharacterKey,
            let index = typists.indices.last(where: { typists[$0].device.id == event.device })
        else { return }
        typists[index].pace.follow(event.key, at: event.time)
        rememberTyping(of: index, at: event.time, isScan: typists[index].pace.covers(event.time))
    }

    func receive(notice event: Event, device: DeviceInfo?) {
        for index in typists.indices where event.isLoss(on: typists[index].device.id) {
            rememberTyping(of: index, at: event.time, isScan: true)
        }
        guard let device else { return }
        if let index = typists.firstIndex(where: { $0.device === device }) { return typists[index].isAttached = false }
        if typists.count >= 2 * Limit.devices.value {
            typists.removeAll { !$0.isAttached && $0.lastTyping < event.time - KeyHistory.span }
        }
        let past = device.codes.hasCharacterKeys ? inherited : nil
        typists.append(
            Typist(
                device: device, pace: ScanPace(of: device), lastTyping: past?.lastTyping ?? .min,
                lastScan: past?.lastScan ?? .min))
    }

    private func rememberTyping(of index: Int, at time: Microseconds, isScan: Bool) {
        typists[index].lastTyping = time
        if isScan { typists[index].lastScan = time }
        saved?.rememberSharedTyping(at: time, isScan: isScan)
    }
}

extension KeySet {
    var hasCharacterKeys: Bool { contains(where: \.isCharacterKey) }
}

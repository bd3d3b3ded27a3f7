import KeybusAPI
import KeybusCore

/// Serves `SubscribeToTyping`. Its callers know of only one way to hear that a line lacks some keys, which is `lost`.
final class TypedEventStage: TypingStage {
    /// The devices that are in the middle of a line.
    private var inLine: Set<UInt32> = []

    override func receive(_ event: Event, device: DeviceInfo?) {
        if event.kind == .down, !event.text.isEmpty {
            if event.text.endsLine { inLine.remove(event.device) } else { inLine.insert(event.device) }
        }
        if event.kind == .detached { inLine.remove(event.device) }
        outlet.send(Item(event, device: device))
    }

    override func receive(_ unseen: Unseen) {
        guard case .cover(let cover, _, let hidTyping) = unseen.cause else { return }
        let hidStart = hidTyping && unseen.lastPress?.text.endsLine != true
        // These callers drop a line by themselves at `paused`.
        guard hidStart || (cover != .pause && inLine.remove(unseen.device) != nil) else { return }
        outlet.send(.notice(Event(.lost, time: router.now, device: unseen.device), nil))
    }
}

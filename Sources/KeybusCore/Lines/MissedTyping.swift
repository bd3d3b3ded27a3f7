/// What a reader of lines has not been given of one device, until it can be told.
struct MissedTyping {
    private(set) var hasCoverChanged: Bool = false
    private var last: Event?
    private var hasTyped: Bool = false

    init() {}

    init(joining state: DeviceState) {
        let joining = Event.Unseen.joining(isPastEnter: state.isPastEnter)
        last = state.lastPress.map {
            $0.kind == .unseen ? $0 : Event(joining, after: $0, device: $0.device, at: $0.time)
        }
    }

    /// Takes a down that is withheld or dropped, or an `unseen` of the source's.
    mutating func note(_ event: Event) {
        guard event.key.physicalFlag.isEmpty, !event.key.isControl else { return }
        (last, hasTyped) = (event, hasTyped || event.keyClass != .command)
    }

    mutating func noteCover() { hasCoverChanged = true }

    mutating func takeReport(under clearance: Clearance, device: UInt32) -> Event? {
        guard last != nil || hasCoverChanged else { return nil }
        defer { self = MissedTyping() }
        if let last, last.kind == .unseen, !hasCoverChanged { return last }
        guard hasCoverChanged || last.map(clearance.allows) == false else {
            return Event(.backlog, after: last, device: device, at: 0)
        }
        let cover = Event.Unseen.cover(
            clearance.latestCover, isOver: clearance.cover == nil, hidTyping: hasTyped || last?.kind == .unseen)
        return Event(cover, after: last, device: device, at: 0)
    }
}

import KeybusAPI
import KeybusCore

/// Makes chords of a subscriber's events. They pass the debouncer, if there is one, and then the matcher.
final class ChordStage: RuleStage {
    private let names: [String]
    private let countsHiddenKeys: Bool
    private var debouncer: Debouncer?
    private var matcher: ChordMatcher
    /// For the chord `*`, with its index.
    private var wildcard: (namer: ChordNamer, index: Int)?

    init(_ request: ChordRequest, through filter: EventFilter, for client: Client, router: Router, outlet: Outlet) {
        names = request.options.chords
        countsHiddenKeys = request.countsHiddenKeys
        debouncer = request.debouncer
        matcher = ChordMatcher(request)
        wildcard = request.chords.firstIndex(where: \.isWildcard).map { (ChordNamer(), $0) }
        super.init(filter, for: client, router: router, outlet: outlet)
    }

    override func receive(key event: Event) {
        if debouncer == nil { match(event) } else { debouncer?.receive(event, emit: match) }
        wake(at: nextDeadline)
    }

    override func miss(_ event: Event, because verdict: StreamView.Verdict) {
        if countsHiddenKeys, verdict == .withheld { receive(key: event.hidden) }
    }

    override func receive(notice event: Event, device: DeviceInfo?) {
        // No release may wait behind a loss, or behind its device's `detached`.
        if event.kind == .lost || event.kind == .detached { debouncer?.advance(to: .max, emit: match) }
        matcher.receive(notice: event, device: device)
        wildcard?.namer.receive(notice: event, device: device)
        super.receive(notice: event, device: device)
        wake(at: nextDeadline)
    }

    override func advance(to time: Microseconds) -> Microseconds? {
        // A key that is held can fire at a pace for ever, with no event that would find the reader full.
        if outlet.reader.backlog >= Limit.backlog.value { fallBehind() }
        guard !isBehind else { return time }
        debouncer?.advance(to: time, emit: match)
        matcher.advance(to: min(time, debouncer?.waitingSince ?? time), emit: fire)
        return nextDeadline
    }

    private var nextDeadline: Microseconds? { debouncer?.deadline ?? matcher.deadline }

    private func match(_ event: Event) {
        matcher.receive(key: event, emit: fire)
        guard let index = wildcard?.index, let (chord, device) = wildcard?.namer.receive(key: event) else { return }
        var fired = Fired(chord.description, index: index, time: event.time, device: device)
        fired.isOfWildcard = true
        send(.fired(fired))
    }

    private func fire(_ firing: Firing) {
        var fired = Fired(
            names[firing.index], index: firing.index, time: firing.time, device: firing.device,
            isSynthetic: firing.isSynthetic)
        fired.isInitial = firing.isInitial
        if isReady { outlet.send(fired: fired) } else { send(.fired(fired)) }
    }
}

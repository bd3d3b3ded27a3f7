import KeybusAPI
import KeybusCore

/// Makes chords of a subscriber's events. They pass the debouncer, if there is one, and then the matcher.
final class ChordRule: StageRule {
    private(set) var deadline: Microseconds?
    private let outlet: Outlet
    private let names: [String]
    private let countsHiddenKeys: Bool
    private let hasDebouncer: Bool
    private var debouncer: Debouncer?
    private var matcher: ChordMatcher
    /// The index of the chord `*`, if the request has it.
    private let wildcardIndex: Int?
    private var namer: ChordNamer = ChordNamer()

    init(_ request: ChordRequest, outlet: Outlet) {
        self.outlet = outlet
        names = request.options.chords
        countsHiddenKeys = request.countsHiddenKeys
        debouncer = request.debouncer
        hasDebouncer = debouncer != nil
        matcher = ChordMatcher(request)
        wildcardIndex = request.chords.firstIndex(where: \.isWildcard)
    }

    func receive(key event: Event) {
        guard hasDebouncer else { return deadline = match(event) }
        debouncer?.receive(event) { match($0) }
        updateDeadline()
    }

    func miss(_ event: Event, because verdict: StreamView.Verdict) {
        if countsHiddenKeys, verdict == .withheld { receive(key: event.hidden) }
    }

    func receive(notice event: Event, device: DeviceInfo?) {
        // No release may wait behind a loss, or behind its device's `detached`.
        if event.kind == .lost || event.kind == .detached { debouncer?.advance(to: .max) { match($0) } }
        matcher.receive(notice: event, device: device)
        namer.receive(notice: event, device: device)
        updateDeadline()
    }

    func advance(to time: Microseconds) {
        debouncer?.advance(to: time) { match($0) }
        matcher.advance(to: min(time, debouncer?.waitingSince ?? time), emit: fire)
        updateDeadline()
    }

    private func updateDeadline() { deadline = debouncer?.deadline ?? matcher.deadline }

    /// Gives the matcher's next deadline.
    @discardableResult private func match(_ event: Event) -> Microseconds? {
        let deadline = matcher.receive(key: event) { fire($0) }
        if let wildcardIndex { name(event, as: wildcardIndex) }
        return deadline
    }

    private func name(_ event: Event, as index: Int) {
        guard let (chord, device) = namer.receive(key: event) else { return }
        var fired = Fired(chord.description, index: index, time: event.time, device: device)
        fired.isOfWildcard = true
        outlet.send(fired: fired)
    }

    private func fire(_ firing: Firing) {
        var fired = Fired(
            names[firing.index], index: firing.index, time: firing.time, device: firing.device,
            isSynthetic: firing.isSynthetic)
        fired.isInitial = firing.isInitial
        outlet.send(fired: fired)
    }
}

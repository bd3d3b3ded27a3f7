/// One request's chords, found in a stream of keys: the debouncer, and behind it the matcher and the namer of `*`.
package final class ChordWatch {
    /// Where its results go.
    package typealias Emit = (Result) -> Void

    package enum Result {
        case fired(Fired)
        /// For a watch that passes keys.
        case key(Event)
    }

    package struct Settings: Hashable {
        let debounce: Microseconds?
        /// True where the client matches the keys itself. The chords then say only which keys to debounce.
        let passesKeys: Bool
    }

    /// The chords as they were written.
    package let names: [String]
    package let settings: Settings
    private let countsHiddenKeys: Bool
    private let wildcardIndex: Int?
    /// The controls that its chords name. The stream may have more, for other watches.
    private let controls: KeySet
    private var debouncer: Debouncer
    private var matcher: ChordMatcher
    private var namer: ChordNamer

    package init(_ request: ChordRequest, passesKeys: Bool, devices: KnownDevices, waiting: WaitingEvents) {
        names = request.options.chords
        settings = Settings(debounce: request.options.debounce, passesKeys: passesKeys)
        countsHiddenKeys = request.countsHiddenKeys && !passesKeys
        wildcardIndex = request.chords.firstIndex(where: \.isWildcard)
        controls = request.filter.controls
        debouncer = Debouncer(DebouncePlan(request, passesKeys: passesKeys), devices: devices, waiting: waiting)
        matcher = ChordMatcher(passesKeys ? nil : request, devices: devices)
        namer = ChordNamer(devices: devices)
    }

    /// When it next has something to say with no event.
    package var deadline: Microseconds? { debouncer.deadline ?? matcher.deadline }

    /// Without this, the first few keys allocate.
    package func reserveRoom() {
        debouncer.reserveRoom()
        matcher.reserveRoom()
    }

    /// Takes a key or a control.
    package func receive(key event: Event, emit: Emit) {
        guard event.key.isKey || event.kind == .scan || controls[event.key] else { return }
        debouncer.receive(event) { match($0, emit: emit) }
    }

    /// Takes the down of a key that the client may not see.
    package func receive(withheld down: Event, emit: Emit) {
        if countsHiddenKeys { debouncer.receive(down.hidden) { match($0, emit: emit) } }
    }

    package func receive(notice event: Event, emit: Emit) {
        // No release may wait behind a loss, or behind its device's `detached`.
        if event.kind == .lost || event.kind == .detached { debouncer.advance(to: .max) { match($0, emit: emit) } }
        matcher.receive(notice: event)
        namer.receive(notice: event)
    }

    package func advance(to time: Microseconds, emit: Emit) {
        debouncer.advance(to: time) { match($0, emit: emit) }
        matcher.advance(to: min(time, debouncer.waitingSince ?? time)) { emit(.fired(name($0))) }
    }

    /// Forgets the presses that it has seen, and goes on with those that another watch has under way.
    package func takeOver(from earlier: ChordWatch?, at time: Microseconds) {
        debouncer.takeOver(from: earlier?.debouncer)
        matcher.takeOver(from: earlier?.matcher, at: time)
        namer.takeOver(from: earlier?.namer)
    }

    private func match(_ event: Event, emit: Emit) {
        guard !settings.passesKeys else { return emit(.key(event)) }
        matcher.receive(key: event) { emit(.fired(name($0))) }
        guard let wildcardIndex else { return }
        let named = namer.receive(key: event)
        guard let (chord, device) = named else { return }
        var fired = Fired(chord.description, index: wildcardIndex, time: event.time, device: device)
        fired.isOfWildcard = true
        emit(.fired(fired))
    }

    private func name(_ firing: Firing) -> Fired {
        var fired = Fired(
            names[firing.index], index: firing.index, time: firing.time, device: firing.device,
            isSynthetic: firing.isSynthetic)
        fired.isInitial = firing.isInitial
        return fired
    }
}

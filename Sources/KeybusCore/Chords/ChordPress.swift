/// One press of a family's keys, from its down until nothing more can come of it.
struct ChordPress {
    /// What is known of the plain chord, the long presses and the double, which exclude each other.
    enum State: Equatable {
        /// The press may still become a short press, a long press or the first half of a double tap.
        case undecided
        /// That many long presses have fired.
        case long(fired: Int)
        /// Nothing but the release can still fire.
        case decided
        /// The key has been released. A second down before this time makes a double tap.
        case tapped(until: Microseconds)
        case over
    }

    private static var doubleInterval: Microseconds { 300 * .millisecond }
    private static var longestTap: Microseconds { 300 * .millisecond }
    private static var firstPulseDelay: Microseconds { 400 * .millisecond }

    private(set) var family: ChordFamily
    private(set) var key: DeviceKey
    private(set) var state: State = .decided
    /// Ctrl+C and then Ctrl+V is no double tap of Ctrl, and no long press of it.
    private(set) var mayBeTap: Bool = true
    private var since: Microseconds
    /// True while every key of the chord is down.
    private var isWhole: Bool = true
    /// False after a loss, across which nobody knows how long a key was held.
    private var isTimeKnown: Bool = true
    private var hasOtherKey: Bool = false
    /// It was held for long enough to fire at its release, so it is no short press.
    private var wasLong: Bool = false
    /// Every pulse up to this time has fired.
    private var pulsedUntil: Microseconds
    /// True once a chord of this press has fired, so that its `:up` is owed.
    private var hasStarted: Bool = false

    init(_ family: ChordFamily, down: Event, emit: ChordMatcher.Emit) {
        self.family = family
        key = DeviceKey(of: down)
        since = down.time
        pulsedUntil = down.time
        if family.isTimed { state = .undecided }
        start(with: family.isTimed ? nil : .plain, emit)
    }

    var isHeld: Bool { if case .tapped = state { false } else { state != .over } }

    var deadline: Microseconds? {
        guard let pulse = nextPulse else { return decisionDeadline }
        return min(pulse, decisionDeadline ?? pulse)
    }

    /// The same press under other chords of its keys. A long press or a pulse whose time has passed stays unfired.
    func moved(to family: ChordFamily, at time: Microseconds) -> ChordPress {
        var press = self
        press.family = family
        // A deadline that has come, and whose timer has not run yet, must still fire.
        let past = min(time, (deadline ?? .max) - 1)
        let passedHolds = family.holds.count { since + $0.span <= past }
        switch state {
        case .undecided: if passedHolds > 0 { press.state = .long(fired: passedHolds) }
        case .long: press.state = .long(fired: passedHolds)
        case .tapped: if family.index(of: .double) == nil { press.mayBeTap = false }
        case .decided, .over: break
        }
        press.skipPulses(until: past)
        return press
    }

    // MARK: Keys

    mutating func pressAgain(_ down: Event, emit: ChordMatcher.Emit) {
        key = DeviceKey(of: down)
        state = .decided
        since = down.time
        pulsedUntil = down.time
        isWhole = true
        hasOtherKey = false
        start(with: .double, emit)
    }

    /// Takes the down of another key that the client may see.
    mutating func judge(visible down: Event) {
        let base = family.base
        let addsModifier =
            base.isModifiersOnly && !base.allowsAnyModifiers
            && !down.flags.intersection(.chord).isSubset(of: base.modifiers)
        if key.key.mayBeModifier, !down.key.mayBeModifier || addsModifier { mayBeTap = false }
    }

    mutating func countOtherKey(at time: Microseconds, emit: ChordMatcher.Emit) {
        guard isWhole, !hasOtherKey else { return }
        hasOtherKey = true
        fire(family.index(of: .cancel), at: time, emit)
    }

    mutating func repeatKey(at time: Microseconds, emit: ChordMatcher.Emit) { begin(.repeat, at: time, emit) }

    /// One of its modifiers is up, but its key is still down.
    mutating func loseModifier(_ up: Event, emit: ChordMatcher.Emit) {
        guard isWhole else { return }
        isWhole = false
        guard isTimeKnown, !up.isSynthetic else { return }
        if !hasOtherKey, up.time - since <= Self.longestTap { fire(family.index(of: .tap), at: up.time, emit) }
        guard let index = holdUp(at: up.time) else { return }
        fire(index, at: up.time, emit)
        wasLong = true
    }

    mutating func release(_ up: Event, emit: ChordMatcher.Emit) {
        if isWhole, holdUp(at: up.time) != nil { wasLong = true }
        let wasUndecided = state == .undecided
        state = .over
        if wasUndecided, !up.isSynthetic, !wasLong {
            if family.index(of: .double) != nil, mayBeTap {
                state = .tapped(until: up.time + Self.doubleInterval)
            } else {
                begin(.plain, at: up.time, emit)
            }
        }
        loseModifier(up, emit: emit)
        // Beside the plain chord, an up only stops what has started. By itself it stands for every real release.
        guard hasStarted || (family.index(of: .plain) == nil && !up.isSynthetic) else { return }
        stop(at: up.time, isSynthetic: up.isSynthetic, emit)
    }

    mutating func loseTrack(at time: Microseconds) {
        state = isHeld ? .decided : .over
        isTimeKnown = false
        skipPulses(until: time)
    }

    // MARK: Time

    mutating func reachDeadline(emit: ChordMatcher.Emit) {
        guard let time = deadline else { return }
        guard time == decisionDeadline else { return pulse(at: time, emit) }
        switch state {
        case .undecided: fireHold(0, at: time, emit)
        case .long(let count): fireHold(count, at: time, emit)
        case .tapped:
            begin(.plain, at: time, emit)
            if hasStarted { stop(at: time, isSynthetic: false, emit) }
            state = .over
        case .decided, .over: break
        }
    }

    mutating func skipPulses(until time: Microseconds) { pulsedUntil = max(pulsedUntil, time) }

    private var isInShortcut: Bool { family.base.isModifiersOnly && !mayBeTap }

    /// The longest of the releases after a long press that has been reached by then.
    private func holdUp(at time: Microseconds) -> Int? {
        isInShortcut ? nil : family.holdUps.last { since + $0.span <= time }?.index
    }

    private var decisionDeadline: Microseconds? {
        switch state {
        case .undecided where isInShortcut, .long where isInShortcut: nil
        case .undecided: family.holds.first.map { since + $0.span }
        case .long(let fired): fired < family.holds.count ? since + family.holds[fired].span : nil
        case .tapped(let until): until
        case .decided, .over: nil
        }
    }

    private var nextPulse: Microseconds? { isWhole ? family.pulses.lazy.map { nextPulse(every: $0.span) }.min() : nil }

    private func nextPulse(every pace: Microseconds) -> Microseconds {
        let first = since + Self.firstPulseDelay
        return pulsedUntil < first ? first : first + ((pulsedUntil - first) / pace + 1) * pace
    }

    private mutating func pulse(at time: Microseconds, _ emit: ChordMatcher.Emit) {
        for pulse in family.pulses where nextPulse(every: pulse.span) == time { fire(pulse.index, at: time, emit) }
        pulsedUntil = time
    }

    // MARK: Firing

    /// Fires all that belongs to the moment of the down.
    private mutating func start(with decision: Chord.Gesture.Kind?, _ emit: ChordMatcher.Emit) {
        begin(.down, at: since, emit)
        if let decision { begin(decision, at: since, emit) }
        begin(.repeat, at: since, emit)
        for pulse in family.pulses {
            fire(pulse.index, at: since, emit)
            hasStarted = true
        }
    }

    private mutating func fireHold(_ number: Int, at time: Microseconds, _ emit: ChordMatcher.Emit) {
        fire(family.holds[number].index, at: time, emit)
        state = .long(fired: number + 1)
        hasStarted = true
    }

    private mutating func begin(_ gesture: Chord.Gesture.Kind, at time: Microseconds, _ emit: ChordMatcher.Emit) {
        guard let index = family.index(of: gesture) else { return }
        fire(index, at: time, emit)
        hasStarted = true
    }

    private mutating func stop(at time: Microseconds, isSynthetic: Bool, _ emit: ChordMatcher.Emit) {
        hasStarted = false
        guard let index = family.index(of: .up) else { return }
        emit(Firing(index: index, time: time, device: key.device, isSynthetic: isSynthetic))
    }

    private func fire(_ index: Int?, at time: Microseconds, _ emit: ChordMatcher.Emit) {
        if let index { emit(Firing(index: index, time: time, device: key.device)) }
    }
}

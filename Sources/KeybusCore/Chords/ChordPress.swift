/// One press of a family's keys, from its down until nothing more can come of it.
struct ChordPress {
    enum State: Equatable {
        /// It may yet turn out short, long or the first of two.
        case undecided(since: Microseconds)
        /// That many long presses have fired.
        case long(since: Microseconds, fired: Int)
        /// Only its release is left.
        case decided
        /// Released, and a second down would be a double.
        case tapped(until: Microseconds)
        case over
    }

    private static var doubleInterval: Microseconds { 300 * .millisecond }

    let family: ChordFamily
    private(set) var key: DeviceKey
    private(set) var state: State = .decided
    /// Ctrl+C and then Ctrl+V is no double tap of Ctrl, and no long press of it.
    private(set) var mayBeTap: Bool = true
    /// Something has fired, which its `:up` must stop.
    private var hasStarted: Bool = false

    init(_ family: ChordFamily, down: Event, fired: inout [Fired]) {
        (self.family, key) = (family, DeviceKey(of: down))
        if family.isTimed { state = .undecided(since: down.time) } else { fire(.down, at: down.time, into: &fired) }
        fire(.repeat, at: down.time, into: &fired)
    }

    var isHeld: Bool { if case .tapped = state { false } else { state != .over } }

    var deadline: Microseconds? {
        switch state {
        case .undecided where isInShortcut, .long where isInShortcut: nil
        case .undecided(let since): family.holds.first.map { since + $0.span }
        case .long(let since, let fired): family.holds.dropFirst(fired).first.map { since + $0.span }
        case .tapped(let until): until
        case .decided, .over: nil
        }
    }

    private var isInShortcut: Bool { family.base.isModifiersOnly && !mayBeTap }

    mutating func note(other down: Event) {
        let base = family.base
        let addsModifier = base.isModifiersOnly && !down.flags.intersection(.chord).isSubset(of: base.modifiers)
        if key.key.mayBeModifier, !down.key.mayBeModifier || addsModifier { mayBeTap = false }
    }

    mutating func reachDeadline(fired: inout [Fired]) {
        guard let time = deadline else { return }
        switch state {
        case .undecided(let since): fireHold(0, since: since, at: time, into: &fired)
        case .long(let since, let count): fireHold(count, since: since, at: time, into: &fired)
        case .tapped:
            if fire(.down, at: time, into: &fired) { fire(.up, at: time, into: &fired) }
            state = .over
        case .decided, .over: break
        }
    }

    mutating func pressAgain(_ down: Event, fired: inout [Fired]) {
        (key, state) = (DeviceKey(of: down), .decided)
        fire(.double, at: down.time, into: &fired)
        fire(.repeat, at: down.time, into: &fired)
    }

    mutating func noteRepeat(at time: Microseconds, fired: inout [Fired]) { fire(.repeat, at: time, into: &fired) }

    mutating func release(_ up: Event, fired: inout [Fired]) {
        let (earlier, hasPlain) = (exchange(&state, with: .over), family.texts[.down] != nil)
        guard !up.isSynthetic else {
            if hasPlain, hasStarted { fire(.up, at: up.time, isSynthetic: true, into: &fired) }
            return
        }
        if case .undecided = earlier {
            if family.texts[.double] != nil, mayBeTap {
                state = .tapped(until: up.time + Self.doubleInterval)
            } else {
                fire(.down, at: up.time, into: &fired)
            }
        }
        // The plain chord's up comes after it, however long that waits.
        if !hasPlain || (state == .over && hasStarted) { fire(.up, at: up.time, into: &fired) }
    }

    /// Nobody knows how long a key was held across a loss, or whether it was tapped again.
    mutating func noteLoss() { state = isHeld ? .decided : .over }

    private mutating func fireHold(_ index: Int, since: Microseconds, at time: Microseconds, into fired: inout [Fired])
    {
        fired.append(
            Fired(family.holds[index].text.name, index: family.holds[index].text.index, time: time, device: key.device))
        (state, hasStarted) = (.long(since: since, fired: index + 1), true)
    }

    @discardableResult private mutating func fire(
        _ gesture: Chord.Gesture, at time: Microseconds, isSynthetic: Bool = false, into fired: inout [Fired]
    ) -> Bool {
        guard let text = family.texts[gesture] else { return false }
        fired.append(Fired(text.name, index: text.index, time: time, device: key.device, isSynthetic: isSynthetic))
        hasStarted = gesture != .up
        return true
    }
}

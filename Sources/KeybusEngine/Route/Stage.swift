import KeybusAPI
import KeybusCore

/// One consumer behind the router: its view of the stream, and the rule for the events that pass that view.
final class Stage {
    let outlet: Outlet
    let client: Client
    let filter: EventFilter
    private let surroundings: Surroundings
    private let reader: any Reader
    private var view: StreamView
    /// Nil hands the events on as they are.
    private let rule: (any StageRule)?
    let holes: HoleFinder?
    private var timer: RuleTimer?
    /// A copy of the view's own flag. The rule is called from inside the view, where nobody can ask the view.
    private var isBehind: Bool = false
    /// Whether the rule had a deadline when it was last asked.
    private var hasDeadline: Bool = false

    /// - Parameter holes: The finder that tells a `TypingRule` of the keys that it has missed.
    init(
        _ filter: EventFilter, for client: Client, rule: (any StageRule)?, holes: HoleFinder? = nil, outlet: Outlet,
        in surroundings: Surroundings
    ) {
        self.outlet = outlet
        self.client = client
        self.filter = filter
        self.surroundings = surroundings
        self.rule = rule
        self.holes = holes
        reader = outlet.reader
        view = StreamView(client: client, filter: filter)
    }

    /// - Parameter log: The stage that fills the history. Nil for that one itself.
    convenience init(
        _ filter: EventFilter, for client: Client, typing rule: any TypingRule, log: Stage?, outlet: Outlet,
        in surroundings: Surroundings
    ) {
        let holes = HoleFinder(for: rule, log: log?.holes)
        self.init(filter, for: client, rule: rule, holes: holes, outlet: outlet, in: surroundings)
    }

    var controls: KeySet { view.controls }
    var totalLost: Int64 { view.totalLost }
    /// Whether the sources must read more for its sake.
    var hasDemands: Bool { !controls.isEmpty || filter.wantsScanCodes }
    var makesLines: Bool { holes != nil }
    /// The chords as its client wrote them. Nil if it makes no chords.
    var chordNames: [String]? { (rule as? ChordRule)?.watches.flatMap(\.watch.names) }
    func clearance(slot: Int) -> Clearance? { view.clearance(slot: slot) }

    // MARK: From the router

    /// Gives the opening events. A stream of events tells of its devices ahead of `ready`, and any other says it first.
    func open() {
        let ready = Event(.ready, time: surroundings.now)
        if !outlet.shape.isOfEvents { outlet.send(.ready(at: ready.time)) }
        for slot in surroundings.slots { attach(slot: slot, isNew: false) }
        rule?.receive(notice: ready, device: nil)
        if outlet.shape.isOfEvents { outlet.send(.ready(at: ready.time)) }
        followPolicy()
    }

    func takeOverHeldKeys(of earlier: Stage?) {
        if let earlier { view.takeOverHeldKeys(of: earlier.view) }
        followDeadline()
    }

    func close() { timer = nil }

    func end(_ error: KeybusError?) { outlet.end(error, at: surroundings.now) }

    func offer(_ event: Event, slot: Int) {
        let verdict = view.judge(event, slot: slot, backlog: reader.backlog)
        switch verdict {
        case .passed: if rule == nil { outlet.send(key: event) } else { deliver(key: event) }
        case .passedWithCare: changeView { view, _, emit in view.pass(event, slot: slot, emit: emit) }
        case .unwanted: break
        case .withheld, .covered, .dropped: miss(event, because: verdict)
        }
    }

    /// - Parameter isNew: True for a device that has only just come, whose source tells of its switches next.
    func attach(slot: Int, isNew: Bool) {
        guard let state = surroundings.states[slot] else { return }
        view.attach(state.info, slot: slot, under: surroundings.policy)
        guard let clearance = view.clearance(slot: slot) else { return }
        // A device that came and went while the reader was behind got no `detached`.
        if isBehind { holes?.forgetAll(but: surroundings.devices) }
        holes?.add(state, clearance: clearance)
        if holes != nil { view.adopt(held: state.held, slot: slot) }
        changeView { view, backlog, emit in
            view.announce(
                slot: slot, state: isNew ? nil : state, at: surroundings.now, backlog: isNew ? backlog : 0, emit: emit)
        }
    }

    func detach(slot: Int) { changeView { view, _, emit in view.detach(slot: slot, at: surroundings.now, emit: emit) } }

    func lose(_ loss: Event, slot: Int?) { changeView { $0.lose(loss, slot: slot, backlog: $1, emit: $2) } }

    /// Takes the news that the source itself has missed keys of a device.
    func tell(_ unseen: Unseen) {
        holes?.receive(unseen, mayReport: !isBehind)
        followDeadline()
    }

    func followPolicy() {
        let policy = surroundings.policy
        holes?.followClearances(mayReport: !isBehind) { policy.clearance(of: client, on: $0, through: filter) }
        changeView { $0.follow(policy, devices: surroundings.states, at: surroundings.now, backlog: $1, emit: $2) }
    }

    /// Sends what the reader holds, and brings it up to date if it was behind and has room again.
    func flush() {
        reader.flush()
        if isBehind { recoverIfThereIsRoom() }
    }

    // MARK: To the rule

    private func deliver(key event: Event) {
        guard let rule else { return outlet.send(key: event) }
        holes?.prepare(for: event, mayReport: !isBehind)
        rule.receive(key: event)
        followDeadline()
    }

    private func deliver(notice event: Event, device: DeviceInfo?) {
        rule?.receive(notice: event, device: device)
        var notice = event
        // The count of a loss is one of key events, which says nothing of chords or lines.
        if !outlet.shape.isOfEvents { notice.count = 0 }
        outlet.send(.notice(notice, device))
        holes?.receive(notice: event, mayReport: !isBehind)
    }

    @inline(never) private func miss(_ event: Event, because verdict: StreamView.Verdict) {
        if verdict == .dropped { isBehind = true }
        holes?.miss(event)
        rule?.miss(event, because: verdict)
        followDeadline()
    }

    private func followDeadline() {
        let deadline = rule?.deadline
        guard deadline != nil || hasDeadline else { return }
        hasDeadline = deadline != nil
        timer = timer ?? RuleTimer(in: surroundings) { [unowned self] in advance(to: $0) }
        timer?.set(to: deadline)
    }

    private func advance(to time: Microseconds) -> Bool {
        // A key that is held can fire at a pace for ever, with no event that would find the reader full.
        if reader.backlog >= Limit.backlog.value {
            view.fallBehind()
            isBehind = true
        }
        // While events are being dropped and the rule has not been told, what looks like a silence may be none.
        guard !isBehind else { return false }
        rule?.advance(to: time)
        followDeadline()
        return true
    }

    @inline(never) private func recoverIfThereIsRoom() {
        guard reader.backlog <= Limit.backlog.value / 2 else { return }
        isBehind = false
        changeView { view, _, emit in
            view.recover(under: surroundings.policy, devices: surroundings.states, at: surroundings.now, emit: emit)
        }
        if !isBehind { holes?.catchUp() }
        followDeadline()
        reader.flush()
    }

    /// The body gets the view, the reader's backlog, and the way to the rule.
    @inline(never) private func changeView(_ body: (inout StreamView, Int, StreamView.Emit) -> Void) {
        body(&view, reader.backlog) { event, device in
            if event.kind.isNotice { deliver(notice: event, device: device) } else { deliver(key: event) }
        }
        isBehind = view.isBehind
        followDeadline()
    }
}

extension StreamShape {
    fileprivate var isOfEvents: Bool { if case .events = content { true } else { false } }
}

import KeybusAPI
import KeybusCore

/// One subscriber in the router: its view of the stream, and what it makes of the events that pass.
///
/// This class hands the events on as they are. Its subclasses make chords or lines of them.
class Stage {
    final let router: Router
    final let outlet: Outlet
    final let client: Client
    final let filter: EventFilter
    /// A copy of the view's own flag. A subclass is called from inside the view, where it can't ask the view.
    final private(set) var isBehind: Bool = false
    private let reader: any Reader
    private var view: StreamView

    init(_ filter: EventFilter, for client: Client, router: Router, outlet: Outlet) {
        self.router = router
        self.outlet = outlet
        self.client = client
        self.filter = filter
        reader = outlet.reader
        view = StreamView(client: client, filter: filter)
    }

    final var controls: KeySet { view.controls }
    final var wish: RefusalLog.Wish { filter.needsTyping ? .lines : .keys }
    final var totalLost: Int64 { view.totalLost }
    final func clearance(slot: Int) -> Clearance? { view.clearance(slot: slot) }

    // MARK: For subclasses

    /// The policy has accepted it. The `attached` of each device and `ready` come next.
    func willOpen() {}
    /// It has left the router.
    func didClose() {}
    /// Takes a key or a control that has passed the view.
    func receive(key event: Event) { outlet.send(key: event) }
    /// Takes `ready`, or news of a device or of the stream.
    func receive(notice event: Event, device: DeviceInfo?) { outlet.send(Item(event, device: device)) }
    /// Hears of an event that the view has held back. Nothing of it may reach the reader but what a rule allows.
    func miss(_ event: Event, because verdict: StreamView.Verdict) {}
    /// Hears that the source itself has missed keys of a device.
    func note(_ unseen: Unseen) {}
    /// The view has begun to follow a device, whose `attached` comes next.
    func willFollow(_ state: DeviceState, with clearance: Clearance) {}
    /// The policy has changed. The synthetic ups that this causes come next.
    func willFollow(_ policy: Policy) {}
    /// The reader has room again, and has been told of its loss.
    func didRecover() {}
    func end(_ error: KeybusError?) { outlet.end(error, at: router.now) }

    /// Makes the reader get `lost` once it has room again.
    final func fallBehind() { changeView { view, _, _ in view.fallBehind() } }

    // MARK: From the router

    final func offer(_ event: Event, slot: Int) {
        let verdict = view.judge(event, slot: slot, backlog: reader.backlog)
        switch verdict {
        case .passed: receive(key: event)
        case .passedWithCare: changeView { view, _, emit in view.pass(event, slot: slot, emit: emit) }
        case .unwanted: break
        case .withheld, .covered, .dropped:
            if verdict == .dropped { isBehind = true }
            miss(event, because: verdict)
        }
    }

    /// - Parameter isNew: True for a device that has only just come, whose source tells of its switches next.
    final func attach(_ state: DeviceState, slot: Int, isNew: Bool) {
        view.attach(state.info, slot: slot, under: router.policy)
        guard let clearance = view.clearance(slot: slot) else { return }
        willFollow(state, with: clearance)
        changeView { view, backlog, emit in
            view.announce(
                slot: slot, state: isNew ? nil : state, at: router.now, backlog: isNew ? backlog : 0, emit: emit)
        }
    }

    final func detach(slot: Int) { changeView { view, _, emit in view.detach(slot: slot, at: router.now, emit: emit) } }

    final func lose(_ loss: Event, slot: Int?) { changeView { $0.lose(loss, slot: slot, backlog: $1, emit: $2) } }

    final func followPolicy() {
        willFollow(router.policy)
        changeView { $0.follow(router.policy, devices: router.states, at: router.now, backlog: $1, emit: $2) }
    }

    /// Sends what the reader holds, and brings it up to date if it was behind and has room again.
    final func flush() {
        reader.flush()
        if isBehind { recoverIfThereIsRoom() }
    }

    private func recoverIfThereIsRoom() {
        guard reader.backlog <= Limit.backlog.value / 2 else { return }
        isBehind = false
        changeView { view, _, emit in
            view.recover(under: router.policy, devices: router.states, at: router.now, emit: emit)
        }
        didRecover()
        reader.flush()
    }

    /// The body gets the view, the reader's backlog, and the way to the subclass.
    private func changeView(_ body: (inout StreamView, Int, StreamView.Emit) -> Void) {
        body(&view, reader.backlog) { event, device in
            if event.kind.isNotice { receive(notice: event, device: device) } else { receive(key: event) }
        }
        isBehind = view.isBehind
    }
}

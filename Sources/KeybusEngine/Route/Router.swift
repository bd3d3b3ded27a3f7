import KeybusCore

/// Takes the decoders' events, and passes them under the policy to the alerts and then to the subscribers.
package final class Router {
    package let timeline: Timeline
    package private(set) var policy: Policy
    /// Indexed by slot.
    private(set) var states: [DeviceState?] = []
    let alerts: AlertDesk
    let subscribers: Subscribers = Subscribers()
    private var claims: [UInt32: (claim: Claim, since: Microseconds)] = [:]

    /// The recording's time, while one is the source. Live events are on the timeline's own clock.
    private(set) var recordingTime: Microseconds?

    package init(classes: KeyClasses, timeline: Timeline) {
        (policy, self.timeline, alerts) = (
            Policy(classes: classes), timeline,
            AlertDesk(AlertStack.Scene(policy: Policy(classes: classes)), timeline: timeline)
        )
    }

    /// The time on the stream's clock.
    package var now: Microseconds { recordingTime ?? timeline.now }
    var devices: [DeviceInfo] { slots.compactMap { states[$0]?.info } }

    /// The slots in use, by the age of their devices.
    private var slots: [Int] {
        states.indices.filter { states[$0] != nil }.sorted { states[$0]?.info.id ?? 0 < states[$1]?.info.id ?? 0 }
    }

    /// Where a time of the stream lies on the timeline. Of a recording's clock only spans carry over.
    func timelineTime(of time: Microseconds) -> Microseconds { recordingTime.map { timeline.now + time - $0 } ?? time }

    func advance(recordingTime time: Microseconds) {
        let stepsBack = time < recordingTime ?? time
        recordingTime = time
        if stepsBack { changePolicy { $0.forgetPast() } }
    }

    // MARK: From the decoders

    func attach(_ device: DeviceInfo) throws(Refusal) -> Int {
        let slot = states.firstIndex { $0 == nil } ?? states.count
        try Limit.devices.check(slot + 1)
        if slot == states.count { states.append(nil) }
        let state = DeviceState(device)
        states[slot] = state
        policy.note(device)
        subscribers.update {
            $0.attach(state, slot: slot, tellsSwitches: false, under: policy, at: now, backlog: $1, emit: $2)
        }
        // A reader of typing may have been waiting for this device, only to find that it may not see it.
        subscribers.refuse { view throws(Refusal) in
            guard devices.filter({ $0.identity.matches(view.filter.devices) }).map(\.id) == [device.id] else { return }
            try policy.check(view.filter, for: view.client, among: [device])
        }
        showSceneToAlerts()
        return slot
    }

    func detach(slot: Int) {
        if let device = states[slot].take()?.info {
            policy.forget(device)
            claims[device.id] = nil
        }
        showSceneToAlerts()
        subscribers.update { view, _, emit in view.detach(slot: slot, at: now, emit: emit) }
    }

    func route(_ event: Event, slot: Int) {
        states[slot]?.note(event)
        // Holding Esc counts between two alerts too.
        if alerts.isListening || event.key.cancels, let device = states[slot]?.info {
            alerts.receive(event, from: device, at: timelineTime(of: event.time))
        }
        subscribers.offer(event, slot: slot)
    }

    /// - Parameter slot: Nil if the loss may be any device's.
    func lose(_ loss: Event, slot: Int?) {
        alerts.noteLoss(loss)
        subscribers.update { $0.lose(loss, slot: slot, backlog: $1, emit: $2) }
    }

    func note(unseen event: Event, slot: Int) {
        states[slot]?.note(event)
        subscribers.update { view, _, emit in view.note(unseen: event, slot: slot, emit: emit) }
    }

    func note(_ claim: Claim?, on device: DeviceInfo, at time: Microseconds) {
        guard claim != claims[device.id]?.claim else { return }
        claims[device.id] = claim.map { ($0, time) }
        changePolicy { $0.setGrabbed(claim == .held, device: device.id, at: time) }
    }

    /// The source has no more to give.
    func end(_ error: KeybusError?) {
        flush()
        alerts.fail(with: error ?? KeybusError(.recordingEnded, "The recording ended with no answer."))
        subscribers.end(error)
    }

    // MARK: From the clients

    /// The sink gets the opening events before this returns, and is held until the ticket is released.
    func subscribe(_ filter: EventFilter, for client: Client, sink: any EventSink) throws(Refusal) -> Ticket {
        try policy.check(filter, for: client, among: devices)
        var view = StreamView(client: client, filter: filter)
        for slot in slots {
            guard let state = states[slot] else { continue }
            view.attach(state, slot: slot, tellsSwitches: true, under: policy, at: now, backlog: 0, emit: sink.receive)
        }
        sink.receive(Event(.ready, time: now), device: nil)
        view.follow(policy, devices: states, at: now, backlog: 0, emit: sink.receive)
        let ticket = subscribers.add(view, sink: sink)
        return view.controls.isEmpty
            ? ticket : Ticket { [self] in withExtendedLifetime(ticket) { subscribers.hasNewDemand = true } }
    }

    package func changePolicy(_ change: (inout Policy) -> Void) {
        var changed = policy
        change(&changed)
        policy = changed
        showSceneToAlerts()
        subscribers.update { $0.follow(policy, devices: states, at: now, backlog: $1, emit: $2) }
    }

    private func showSceneToAlerts() {
        var scene = AlertStack.Scene(policy: policy)
        (scene.devices, scene.claims) = (devices, claims)
        alerts.change(scene)
    }

    // MARK: For the sources

    var hasNewDemand: Bool { subscribers.hasNewDemand || alerts.hasNewDemand }

    /// Gives the demand, and again as long as following it changes it. A key asks `hasNewDemand` first, which is cheaper.
    func publishDemand(to follow: (Demand) -> Void) {
        repeat { follow(takeDemand()) } while hasNewDemand
    }

    /// - Parameter coming: The filter of a subscriber that is about to be added, and perhaps refused.
    func takeDemand(with coming: EventFilter? = nil) -> Demand {
        var demand = Demand()
        alerts.addDemand(to: &demand)
        for view in subscribers.views { demand.add(view.controls, of: view.filter.devices) }
        if let coming { demand.add(coming.controls, of: coming.devices) }
        subscribers.hasNewDemand = coming != nil
        alerts.hasNewDemand = false
        return demand
    }

    /// Sends what the sinks hold, and brings up to date those that have room again. The loop calls this at the end of its turn.
    package func flush() {
        guard subscribers.flush() else { return }
        subscribers.recover { $0.recover(under: policy, devices: states, at: now, emit: $1) }
    }
}

import KeybusAPI
import KeybusCore

/// Takes the decoders' events, and passes them under the policy to the alerts and then to the subscribers.
package final class Router {
    package let timeline: Timeline
    package private(set) var policy: Policy
    /// Indexed by slot.
    private(set) var states: [DeviceState?] = []
    let alerts: AlertDesk
    let subscribers: Subscribers = Subscribers()
    private(set) lazy var cursors: CursorDesk = CursorDesk(router: self)
    package private(set) lazy var health: Health = Health(router: self)
    private var claims: [UInt32: (claim: Claim, since: Microseconds)] = [:]

    /// The recording's time, while one is the source. Live events are on the timeline's own clock.
    private(set) var recordingTime: Microseconds?

    package init(classes: KeyClasses, timeline: Timeline) {
        self.timeline = timeline
        policy = Policy(classes: classes)
        alerts = AlertDesk(AlertStack.Scene(policy: policy), timeline: timeline)
    }

    /// The time on the stream's clock.
    package var now: Microseconds { recordingTime ?? timeline.now }
    package var devices: [DeviceInfo] { slots.compactMap { states[$0]?.info } }

    /// The slots in use, by the age of their devices.
    private var slots: [Int] {
        states.indices.filter { states[$0] != nil }.sorted { states[$0]?.info.id ?? 0 < states[$1]?.info.id ?? 0 }
    }

    func slot(of device: DeviceInfo) -> Int? { states.indices.first { states[$0]?.info === device } }

    /// Converts a time on the stream's clock to the timeline's. A recording's clock has another origin, so only its
    /// distance from now carries over.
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
        health.expect(device)
        if slot == states.count { states.append(nil) }
        let state = DeviceState(device)
        states[slot] = state
        policy.note(device)
        for stage in subscribers.stages { stage.attach(state, slot: slot, isNew: true) }
        // A reader of typing may have been waiting for this device, only to find that it may not see it.
        let devices = devices
        subscribers.refuse { stage throws(Refusal) in
            guard devices.filter({ $0.identity.matches(stage.filter.devices) }).map(\.id) == [device.id] else { return }
            do throws(Refusal) { try check(stage) } catch {
                health.note(error, of: stage.wish, to: stage.client)
                throw error
            }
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
        for stage in subscribers.stages { stage.detach(slot: slot) }
    }

    func route(_ event: Event, slot: Int) {
        states[slot]?.note(event)
        // The alerts see Esc even when none is open, since a hold of Esc goes on counting between two grabbing alerts.
        if alerts.isListening || event.key.cancels { showToAlerts(event, slot: slot) }
        subscribers.offer(event, slot: slot)
    }

    private func showToAlerts(_ event: Event, slot: Int) {
        guard let device = states[slot]?.info else { return }
        let isScanned = states[slot]?.isScanning(at: event.time) == true
        alerts.receive(event, from: device, isScanned: isScanned, at: timelineTime(of: event.time))
    }

    /// - Parameter slot: Nil if the loss may be any device's.
    func lose(_ loss: Event, slot: Int?) {
        alerts.noteLoss(loss)
        for stage in subscribers.stages { stage.lose(loss, slot: slot) }
    }

    func note(_ unseen: Unseen, slot: Int) {
        states[slot]?.note(unseen)
        for stage in subscribers.stages { stage.note(unseen) }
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
        cursors.reset()
    }

    // MARK: From the clients

    /// The stage gets the opening events before this returns, and is held until the ticket is released.
    func add(_ stage: Stage) throws(Refusal) -> Ticket {
        try check(stage)
        return add(unchecked: stage)
    }

    func add(unchecked stage: Stage) -> Ticket {
        stage.willOpen()
        for slot in slots {
            if let state = states[slot] { stage.attach(state, slot: slot, isNew: false) }
        }
        stage.receive(notice: Event(.ready, time: now), device: nil)
        stage.followPolicy()
        health.noteSubscriber(stage)
        return subscribers.add(stage)
    }

    package func changePolicy(_ change: (inout Policy) -> Void) {
        var changed = policy
        change(&changed)
        policy = changed
        showSceneToAlerts()
        for stage in subscribers.stages { stage.followPolicy() }
    }

    private func check(_ stage: Stage) throws(Refusal) {
        if !stage.filter.toleratesRefusal { try policy.check(stage.filter, for: stage.client, among: devices) }
    }

    private func showSceneToAlerts() {
        var scene = AlertStack.Scene(policy: policy)
        scene.devices = devices
        scene.claims = claims
        alerts.change(scene)
    }

    // MARK: For the sources

    var hasNewDemand: Bool { subscribers.hasNewDemand || alerts.hasNewDemand }

    /// Hands the demand to the source, and again for as long as following it changes it. The event path asks
    /// `hasNewDemand` first, which is cheaper.
    func publishDemand(to follow: (Demand) -> Void) {
        repeat { follow(takeDemand()) } while hasNewDemand
    }

    /// - Parameter coming: The filter of a subscriber that is about to be added, and perhaps refused.
    func takeDemand(with coming: EventFilter? = nil) -> Demand {
        var demand = Demand()
        alerts.addDemand(to: &demand)
        for stage in subscribers.stages { demand.add(stage.controls, of: stage.filter.devices) }
        if let coming { demand.add(coming.controls, of: coming.devices) }
        subscribers.hasNewDemand = coming != nil
        alerts.hasNewDemand = false
        return demand
    }

    /// Sends what the readers hold. The loop calls this at the end of its turn.
    package func flush() { subscribers.flush() }
}

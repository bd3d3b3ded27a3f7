import KeybusAPI
import KeybusCore
import KeybusInput

/// Takes the decoders' events, and passes them under the policy to the alerts, to the log of scans and to the subscribers.
package final class Router {
    let alerts: AlertDesk
    /// It gets each event ahead of the subscribers, so that a reader's cursor can count that event.
    let scans: ScanLog
    /// What the next process goes on with. The history of the dedicated devices lies there.
    package let saved: SavedState
    let subscribers: Subscribers = Subscribers()
    /// The refusals that `status` tells of.
    package var refusals: RefusalLog = RefusalLog()
    /// The keymap in force, where a recording has named its own.
    var recordedKeymap: Keymap?
    private let surroundings: Surroundings
    private let scanStage: Stage
    private var claims: [UInt32: (claim: Claim, since: Microseconds)] = [:]

    package init(classes: KeyClasses, timeline: Timeline, saved: SavedState = SavedState()) {
        self.saved = saved
        saved.settleSharedRead(at: timeline.now)
        surroundings = Surroundings(policy: Policy(classes: classes), timeline: timeline)
        alerts = AlertDesk(AlertStack.Scene(policy: surroundings.policy), timeline: timeline)
        scans = ScanLog(history: saved.history, tally: Tally(journal: Journal(timeline: timeline)))
        scanStage = Stage(
            .typing(ofDedicated: true), for: .service, typing: scans, log: nil, outlet: .internal, in: surroundings)
    }

    package var timeline: Timeline { surroundings.timeline }
    package var policy: Policy { surroundings.policy }
    /// The time on the stream's clock.
    package var now: Microseconds { surroundings.now }
    package var devices: [DeviceInfo] { surroundings.devices }
    var isLive: Bool { surroundings.recordingTime == nil }

    private var allStages: [Stage] { [scanStage] + subscribers.stages }

    /// When a key of that device last went down, modifiers aside.
    func latestPress(on device: UInt32) -> Microseconds? {
        surroundings.states.indices.first { surroundings.states[$0]?.info.id == device }
            .flatMap { surroundings.states[$0]?.joining?.time }
    }

    @inline(never) func trail(slot: Int) -> TypingTrail? { surroundings.states[slot]?.trail }

    func advance(recordingTime time: Microseconds) {
        let stepsBack = time < (surroundings.recordingTime ?? time)
        surroundings.recordingTime = time
        if stepsBack { changePolicy { $0.forgetPast() } }
    }

    // MARK: From the decoders

    /// - Parameter held: For a device that the last process has read, the keys that were down when that one stopped.
    func attach(_ device: DeviceInfo, resumingWith held: KeySet?) throws(Refusal) -> Int {
        let slot = surroundings.states.firstIndex { $0 == nil } ?? surroundings.states.count
        try Limit.devices.check(slot + 1)
        if slot == surroundings.states.count { surroundings.states.append(nil) }
        surroundings.states[slot] = held == nil ? DeviceState(device) : saved.history.state(of: device)
        surroundings.states[slot]?.held = held ?? KeySet()
        surroundings.policy.remember(device)
        for stage in allStages { stage.attach(slot: slot, isNew: true) }
        refuseThoseWhoWaited(for: device)
        for stage in subscribers.stages { welcome(stage, slot: slot) }
        showSceneToAlerts()
        return slot
    }

    /// Tells of the devices that the last process had and this one has not taken over. Their queues are gone with them.
    package func closeUnresumedDevices() {
        let present = Set(devices.map(\.id))
        for device in saved.history.attachedDevices where !present.contains(device.id) {
            surroundings.policy.remember(device)
            for kind in [EventKind.lost, .detached] {
                scans.receive(notice: Event(kind, time: now, device: device.id), device: nil)
            }
        }
        // The history may have entries that are due to expire.
        scanStage.followPolicy()
    }

    func detach(slot: Int) {
        if let device = surroundings.states[slot]?.info {
            surroundings.policy.forget(device)
            claims[device.id] = nil
        }
        surroundings.states[slot] = nil
        showSceneToAlerts()
        for stage in allStages { stage.detach(slot: slot) }
    }

    /// Takes an event of a shared device.
    func route(_ event: Event, slot: Int) {
        surroundings.states[slot]?.follow(event)
        let marks = showToAlerts(event, slot: slot)
        guard !marks.isEmpty else { return subscribers.offer(event, slot: slot) }
        var marked = event
        marked.marks.insert(marks)
        subscribers.offer(marked, slot: slot)
    }

    /// The same for a dedicated device, whose events go into the log of scans too.
    @inline(never) func route(scanned event: Event, slot: Int) {
        surroundings.states[slot]?.follow(event)
        var marked = event
        if event.kind == .down, let device = surroundings.states[slot]?.info {
            marked.marks.insert(subscribers.audience(of: event.key, slot: slot))
            if alerts.listens(to: device) { marked.marks.insert(.hasListener) }
        }
        marked.marks.insert(showToAlerts(event, slot: slot))
        scanStage.offer(marked, slot: slot)
        subscribers.offer(marked, slot: slot)
    }

    /// - Parameter slot: Nil if the loss may be any device's.
    func lose(_ loss: Event, slot: Int?) {
        if let slot { surroundings.states[slot]?.followLoss(at: loss.time) }
        alerts.lose(loss)
        var marked = loss
        marked.marks = slot.map { subscribers.audience(of: nil, slot: $0) } ?? Event.Marks()
        scanStage.lose(marked, slot: slot)
        for stage in subscribers.stages { stage.lose(loss, slot: slot) }
    }

    func tell(_ unseen: Unseen, slot: Int) {
        surroundings.states[slot]?.follow(unseen)
        for stage in allStages { stage.tell(unseen) }
    }

    func setClaim(_ claim: Claim?, on device: DeviceInfo, at time: Microseconds) {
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

    /// Gives the marks that say what the top alert has made of it.
    private func showToAlerts(_ event: Event, slot: Int) -> Event.Marks {
        let time = surroundings.timelineTime(of: event.time)
        // The alerts see Esc even when none is open, since a hold of Esc goes on counting between two grabbing alerts.
        guard alerts.isListening || event.key.cancels, let device = surroundings.states[slot]?.info else {
            alerts.overhear(event, at: time)
            return Event.Marks()
        }
        let isScanned = surroundings.states[slot]?.isScanning(at: event.time) == true
        return switch alerts.receive(event, from: device, isScanned: isScanned, at: time) {
        case .steering: .steersAlert
        case .typing, .ending: .isPrompted
        case .none, .choosing: Event.Marks()
        }
    }

    /// A reader of typing may have been waiting for this device, only to find that it may not see it.
    private func refuseThoseWhoWaited(for device: DeviceInfo) {
        let others = devices.filter { $0 !== device }
        for stage in subscribers.stages where !stage.filter.devices.isEmpty && stage.filter.selects(device) {
            guard !others.contains(where: stage.filter.selects) else { continue }
            do { try check(stage.filter, for: stage.client) } catch {
                refusals.add(error, of: RefusalLog.Wish(stage.filter), to: stage.client, at: timeline.now)
                subscribers.refuse(stage, with: error)
            }
        }
    }

    // MARK: From the clients

    /// Refuses a filter that asks for what the client may not see. Call this ahead of adding a client's stage.
    func check(_ filter: EventFilter, for client: Client) throws(Refusal) {
        if !filter.toleratesRefusal { try policy.check(filter, for: client, among: devices) }
    }

    /// The outlet gets the opening events before this returns, and the stage stays until the ticket is released.
    /// - Parameter rule: Nil hands the events on as they are.
    func add(_ filter: EventFilter, for client: Client, rule: (any StageRule)?, outlet: Outlet) -> Ticket {
        add(Stage(filter, for: client, rule: rule, outlet: outlet, in: surroundings))
    }

    func add(_ filter: EventFilter, for client: Client, typing rule: any TypingRule, outlet: Outlet) -> Ticket {
        add(Stage(filter, for: client, typing: rule, log: scanStage, outlet: outlet, in: surroundings))
    }

    package func changePolicy(_ change: (inout Policy) -> Void) {
        var changed = policy
        change(&changed)
        surroundings.policy = changed
        showSceneToAlerts()
        for stage in allStages { stage.followPolicy() }
    }

    private func add(_ stage: Stage) -> Ticket {
        stage.open()
        for slot in surroundings.states.indices { welcome(stage, slot: slot) }
        return subscribers.add(stage)
    }

    private func welcome(_ stage: Stage, slot: Int) {
        guard let device = surroundings.states[slot]?.info, device.isDedicated else { return }
        if stage.listens(slot: slot, to: nil) { scans.tally.welcome(stage.client, to: device) }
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
    @inline(never) func publishDemand(to follow: (Demand) -> Void) {
        repeat { follow(takeDemand()) } while hasNewDemand
    }

    /// - Parameter coming: The filter of a subscriber that is about to be added, and perhaps refused.
    func takeDemand(with coming: EventFilter? = nil) -> Demand {
        var demand = Demand()
        alerts.addDemand(to: &demand)
        for stage in subscribers.stages where stage.hasDemands { demand.add(stage.filter) }
        if let coming { demand.add(coming) }
        subscribers.hasNewDemand = coming != nil
        alerts.hasNewDemand = false
        return demand
    }

    /// Sends what the readers hold. The loop calls this at the end of its turn.
    package func flush() {
        alerts.flush()
        subscribers.flush()
    }
}

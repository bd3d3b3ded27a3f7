/// The open alerts, of which only the top one listens. After any change, `settle` gives the news for their owners.
package struct AlertStack {
    /// What the alerts need to know of the policy and of the devices.
    package struct Scene {
        package var policy: Policy
        package var devices: [DeviceInfo] = []
        /// How each device's grab stands, and since when.
        package var claims: [UInt32: (claim: Claim, since: Microseconds)] = [:]

        package init(policy: Policy) { self.policy = policy }
    }

    /// What an alert's owner must be told.
    package enum Change {
        case shown(AlertState)
        case answered(AlertAnswer, AlertState)
        /// Its owner has lost a right that it needs.
        case revoked(Refusal)
    }

    package typealias News = (id: Int64, change: Change)

    /// The devices that the top alert must have to itself.
    package private(set) var grabs: Set<UInt32> = []
    private var scene: Scene
    private var alerts: [OpenAlert] = []
    private var ended: [News] = []
    private var lastID: Int64 = 0
    private var topID: Int64?
    /// For each device that the top alert listens to, what its owner may see there.
    private var clearances: [UInt32: Clearance] = [:]
    /// The alerts that some attached device may answer.
    private var answerable: Set<Int64> = []
    /// Presses that begin before this don't count for the top alert.
    private var armedAt: Microseconds = 0
    /// Presses that will answer the top alert when they are released.
    private var choices: [OpenAlert.Choice] = []
    private var hatch: EscapeHatch = EscapeHatch()

    package init(_ scene: Scene) {
        self.scene = scene
        choices.reserveCapacity(8)
    }

    package var count: Int { alerts.count }
    package var nextDeadline: Microseconds? {
        (alerts.compactMap(\.deadline) + [hatch.deadline].compactMap { $0 }).min()
    }
    package var requests: [AlertRequest] { alerts.map(\.request) }

    private var top: Int? { alerts.firstIndex { $0.id == topID } }

    private var isGrabbed: Bool {
        grabs.allSatisfy { scene.claims[$0] != nil } && grabs.contains { scene.claims[$0]?.claim == .held }
    }

    // MARK: Changes

    package mutating func present(_ request: AlertRequest, for owner: Client, at now: Microseconds) throws(Refusal)
        -> Int64
    {
        try Limit.alerts.check(alerts.count + 1)
        try scene.policy.check(request, for: owner, among: scene.devices)
        guard !request.grabs || !hatch.refusesGrabs(at: now) else { throw .limitExceeded(.grabsAfterEscape) }
        lastID += 1
        alerts.append(OpenAlert(id: lastID, request: request, owner: owner, at: now))
        if canBeAnswered(request) { answerable.insert(lastID) }
        return lastID
    }

    /// Removes an alert whose owner has gone.
    package mutating func withdraw(_ id: Int64) { alerts.removeAll { $0.id == id } }

    /// - Parameter text: For a prompt, the text to answer with.
    package mutating func dismiss(
        _ id: Int64, with choice: AlertChoice, text: String?, by uid: UInt32, at now: Microseconds
    )
        throws(Refusal)
    {
        guard let position = alerts.firstIndex(where: { $0.id == id }) else { throw .noSuchAlert(id: id) }
        let request = alerts[position].request
        // An answerer stands for a finger on the screen, so it must wait as a key would.
        let isAnswerer = uid == request.answerer
        guard uid == 0 || uid == alerts[position].owner.uid || (isAnswerer && id == topID && now >= armedAt) else {
            throw .noSuchAlert(id: id)
        }
        let index = try choice.index(among: request.buttons)
        if let text { try request.check(text: text) }
        end(
            position, index: index, reason: .dismissed, text: text.map(TypedText.init), by: isAnswerer ? uid : nil,
            at: now)
    }

    package mutating func change(_ new: Scene) {
        // A pause hides typing from a prompt too. Its field is cleared, since the text would otherwise lack a part.
        if new.policy.isPaused, !scene.policy.isPaused { for alert in alerts { alert.text?.clear() } }
        // What is typed while a keyboard is unplugged is lost too.
        if let top, !grabs.isSubset(of: new.devices.map(\.id)) { alerts[top].text?.clear() }
        scene = new
        while let position = alerts.firstIndex(where: {
            $0.request.grabs && !scene.policy.mayGrab($0.owner, for: $0.request)
        }) {
            let alert = alerts.remove(at: position)
            let isOnShared =
                alert.request.field != nil
                && !scene.devices.contains { $0.isDedicated && alert.request.listens(to: $0) }
            let refusal =
                isOnShared
                ? scene.policy.refusalOfPrompt(to: alert.owner, on: [])
                : scene.policy.refusal(of: alert.owner, grant: .grab)
            ended.append((alert.id, .revoked(refusal)))
        }
        survey()
    }

    package mutating func expire(at now: Microseconds) {
        while let position = alerts.lastIndex(where: { $0.deadline ?? .max <= now }) {
            end(position, index: -1, reason: .timeout, at: now)
        }
        guard hatch.opens(at: now) else { return }
        while let position = alerts.lastIndex(where: \.request.grabs) {
            end(position, index: alerts[position].request.cancel, reason: .escape, at: now)
        }
    }

    /// Says whether there may be news.
    /// - Parameters:
    ///   - isScanned: Whether the key is a part of a scan, or of a scan's suffix.
    ///   - time: When the key moved, on the clock of the other calls.
    package mutating func receive(_ event: Event, from device: DeviceInfo, isScanned: Bool, at time: Microseconds)
        -> Bool
    {
        // Esc on any keyboard ends a grab, whatever is held and whichever devices the alert listens to.
        let isEscape = event.key.cancels && (!device.isDedicated || clearances[device.id] != nil)
        // A release after the deadline is too late, even if the timer has not fired yet.
        if !event.isSynthetic, event.kind == .up, event.key.cancels || !choices.isEmpty { expire(at: time) }
        // Holding Esc counts on any device, since the only keyboard may be dedicated.
        if event.key.cancels { hatch.note(event) }
        guard let top else { return !ended.isEmpty }
        if event.kind == .up {
            // The device was suspended or unplugged, so the field may lack a character.
            let isCut = event.isSynthetic && grabs.contains(device.id)
            if isCut { alerts[top].text?.clear() }
            guard let place = choices.firstIndex(where: { $0.key == DeviceKey(of: event) }) else {
                return isEscape || isCut || !ended.isEmpty
            }
            let choice = choices.remove(at: place)
            if !event.isSynthetic {
                end(top, index: choice.index ?? alerts[top].focus, reason: choice.reason, at: time)
            }
            return true
        }
        if isEscape, alerts[top].request.grabs, event.key == .escape || alerts[top].request.keys[event.key] == nil {
            if event.kind == .down { choices.append(alerts[top].escape(by: event)) }
            return true
        }
        guard event.kind.isKey, time >= armedAt, let clearance = clearances[device.id], clearance.allows(event),
            !alerts[top].request.grabs
                || scene.claims[device.id].map({ $0.claim == .held && $0.since <= event.time }) == true
        else { return false }
        let focus = alerts[top].focus
        if isScanned, !isEscape, !alerts[top].request.takesScans {
            alerts[top].takeBackMovesOfScan(at: event.time)
        } else if let choice = alerts[top].press(clearance.censor(event), on: device) {
            choices.append(choice)
        }
        return alerts[top].focus != focus || alerts[top].text != nil
    }

    /// A key that is held across a loss may have been released and pressed again, and a field may lack a character.
    package mutating func noteLoss(_ loss: Event) {
        choices.removeAll { loss.isLoss(on: $0.key.device) }
        if let top, loss.device == 0 || clearances[loss.device] != nil { alerts[top].text?.clear() }
    }

    // MARK: News

    package mutating func settle(at now: Microseconds) -> [News] {
        let eligible = alerts.filter { !scene.policy.isInBackground($0.owner) }
        // No later alert may cover one that grabs, or the rest of a PIN would go to the console.
        let next = eligible.first(where: \.request.grabs) ?? eligible.last
        if next?.id != topID {
            // An alert that comes to the top forgets every press that is under way, so that one press answers only one
            // alert.
            if let top { alerts[top].text?.clear() }
            choices.removeAll(keepingCapacity: true)
            topID = next?.id
            armedAt = now + (next?.request.arm ?? 0)
            survey()
        }
        if next?.request.grabs == true { hatch.noteGrab(at: now) }
        var news = exchange(&ended, with: [])
        for index in alerts.indices {
            var state = alerts[index].state(isTop: alerts[index].id == topID, isGrabbed: isGrabbed, at: now)
            state.isAnswerable = answerable.contains(state.id)
            if state.differs(from: alerts[index].told) { news.append((state.id, .shown(state))) }
            alerts[index].told = state
        }
        return news
    }

    /// The top alert, or for a client in the background its own latest.
    package func alert(shownTo client: Client, at now: Microseconds) -> AlertState? {
        let policy = scene.policy
        guard
            let alert = policy.isInBackground(client)
                ? alerts.last(where: { $0.owner.uid == client.uid }) : top.map({ alerts[$0] })
        else { return nil }
        var state = alert.state(isTop: alert.id == topID, isGrabbed: isGrabbed, at: now)
        state.isAnswerable = answerable.contains(state.id)
        alert.censor(&state, typedOn: scene.devices.filter { grabs.contains($0.id) }) { device in
            let isOwner = client.uid == alert.owner.uid
            return
                (isOwner
                ? policy.clearance(of: client, on: device, for: alert.request)
                : policy.clearance(of: client, on: device)).seesTyping
        }
        return state
    }

    private func canBeAnswered(_ request: AlertRequest) -> Bool {
        scene.devices.contains {
            request.listens(to: $0) && request.isAnswerable(on: $0, classes: scene.policy.classes)
        }
    }

    private mutating func survey() {
        clearances = [:]
        grabs = []
        answerable = Set(alerts.filter { canBeAnswered($0.request) }.map(\.id))
        guard let alert = top.map({ alerts[$0] }) else { return }
        for device in scene.devices where alert.request.listens(to: device) {
            clearances[device.id] = scene.policy.clearance(of: alert.owner, on: device, for: alert.request)
            if alert.request.grabs, alert.request.isAnswerable(on: device, classes: scene.policy.classes) {
                grabs.insert(device.id)
            }
        }
    }

    private mutating func end(
        _ position: Int, index: Int, reason: AlertAnswer.Reason, text: TypedText? = nil, by user: UInt32? = nil,
        at now: Microseconds
    ) {
        let alert = alerts.remove(at: position)
        var last = alert.state(isTop: alert.id == topID, isGrabbed: isGrabbed, at: now)
        last.text = nil
        var answer = alert.answer(index: index, reason: reason, text: text)
        answer.by = user
        ended.append((alert.id, .answered(answer, last)))
    }
}

/// The open alerts, of which only the top one listens. After any change, `settle` gives the news for their owners.
///
/// What the keys do is in `AlertStack+Keys.swift`.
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
        case shown(ShownAlert)
        case answered(AlertAnswer, AlertState)
        /// Its owner has lost a right that it needs.
        case revoked(Refusal)
    }

    package typealias News = (id: Int64, change: Change)

    /// The devices that the top alert must have to itself.
    package private(set) var grabs: Set<UInt32> = []
    /// Whether a key may have changed something since the last `settle`.
    package internal(set) var hasNews: Bool = false
    private(set) var scene: Scene
    var alerts: [OpenAlert] = []
    /// For each device that the top alert listens to, what its owner may see there.
    private(set) var clearances: [UInt32: Clearance] = [:]
    /// Presses that begin before this don't count for the top alert.
    private(set) var armedAt: Microseconds = 0
    var choices: Choices = Choices()
    var hatch: EscapeHatch = EscapeHatch()
    /// One for each device.
    var trails: [KeyTrail] = []
    private var ended: [News] = []
    private var lastID: Int64 = 0
    private var topID: Int64?
    /// The alerts that some attached device may answer.
    private var answerable: Set<Int64> = []

    package init(_ scene: Scene) {
        self.scene = scene
        change(scene)
    }

    package var count: Int { alerts.count }
    package var requests: [AlertRequest] { alerts.map(\.request) }

    /// When `expire` next has something to do.
    package func nextDeadline(after now: Microseconds) -> Microseconds? {
        let startOfField = top.flatMap { alerts[$0].field } != nil && armedAt > now ? armedAt : nil
        return (alerts.map(\.publicDeadline) + [hatch.deadline, choices.deadline, startOfField]).compactMap { $0 }.min()
    }

    var top: Int? { alerts.firstIndex { $0.id == topID } }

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

    /// Says whether the alert has ended. A prompt whose text is in doubt asks again instead.
    /// - Parameter text: For a prompt, the text to answer with.
    package mutating func dismiss(
        _ id: Int64, with choice: AlertChoice, text: TypedText?, by uid: UInt32, at now: Microseconds
    ) throws(Refusal) -> Bool {
        let position = try position(of: id, for: uid, at: now)
        let request = alerts[position].request
        if let text { try request.check(text, named: "text") }
        let index = try choice.index(in: request)
        choose(index, of: position, reason: .dismissed, text: text, by: uid == request.answerer ? uid : nil, at: now)
        return !alerts.contains { $0.id == id }
    }

    package mutating func edit(
        _ id: Int64, erasing count: Int, appending text: TypedText?, by uid: UInt32, at now: Microseconds
    ) throws(Refusal) {
        let position = try position(of: id, for: uid, at: now)
        guard alerts[position].field != nil else {
            throw .invalidParameter("id", advice: "That alert is no prompt, so it has no field to edit.")
        }
        try alerts[position].field?.edit(erasing: count, appending: text)
        alerts[position].prolong(at: now)
    }

    package mutating func change(_ new: Scene) {
        let present = Set(new.devices.map(\.id))
        if let top, let field = alerts[top].field {
            // A pause hides the typing of shared devices from a prompt too.
            let isPausedNow = new.policy.isPaused && !scene.policy.isPaused
            let isHit = isPausedNow && scene.devices.contains { !$0.isDedicated && grabs.contains($0.id) }
            if isHit || !field.typists.isSubset(of: present) { alerts[top].field?.doubt() }
        }
        trails.removeAll { !present.contains($0.device) }
        trails += present.subtracting(trails.map(\.device)).map(KeyTrail.init)
        scene = new
        revokeLapsedGrabs()
        survey()
    }

    package mutating func expire(at now: Microseconds) {
        if let choice = choices.ripe(at: min(now, top.flatMap { alerts[$0].deadline } ?? now)) { make(choice, at: now) }
        while let position = alerts.lastIndex(where: { ($0.deadline ?? .max) <= now }) {
            choose(-1, of: position, reason: .timeout, at: now)
        }
        for position in alerts.indices { alerts[position].publishDeadline(at: now) }
        let isHatchOpen = hatch.opens(at: now)
        while isHatchOpen, let position = alerts.lastIndex(where: \.request.grabs) {
            choose(alerts[position].request.cancel, of: position, reason: .escape, at: now)
        }
    }

    /// Ends an alert with that button, unless the button would give a text that is in doubt.
    mutating func choose(
        _ index: Int, of position: Int, reason: AlertAnswer.Reason, text: TypedText? = nil, by user: UInt32? = nil,
        at now: Microseconds
    ) {
        let alert = alerts[position]
        hasNews = true
        if alert.id == topID { choices = Choices() }
        // Whoever was typing when the time ran out goes on typing, into whatever comes next.
        if reason != .timeout, let typists = alert.field?.typists {
            for place in trails.indices where typists.contains(trails[place].device) { trails[place].closeLine() }
        }
        if text == nil, alert.givesText(with: index), alert.field?.isWhole == false {
            alerts[position].field?.askAgain()
            return
        }
        alerts.remove(at: position)
        var last = shown(alert).state(at: now)
        last.text = nil
        var answer = alert.answer(index: index, reason: reason, text: text)
        answer.by = user
        ended.append((alert.id, .answered(answer, last)))
    }

    /// The place of an alert that this user may end or edit now.
    private func position(of id: Int64, for uid: UInt32, at now: Microseconds) throws(Refusal) -> Int {
        guard let position = alerts.firstIndex(where: { $0.id == id }) else { throw .noSuchAlert(id: id) }
        // An answerer stands for a finger on the screen, so it must wait as a key would.
        let isAnswerersTurn = uid == alerts[position].request.answerer && id == topID && now >= armedAt
        guard uid == 0 || uid == alerts[position].owner.uid || isAnswerersTurn else { throw .noSuchAlert(id: id) }
        return position
    }

    private mutating func revokeLapsedGrabs() {
        let policy = scene.policy
        for alert in alerts where alert.request.grabs && !policy.mayGrab(alert.owner, for: alert.request) {
            withdraw(alert.id)
            let isOnShared =
                alert.field != nil && !scene.devices.contains { $0.isDedicated && alert.request.listens(to: $0) }
            let refusal =
                isOnShared
                ? policy.refusalOfPrompt(to: alert.owner, on: []) : policy.refusal(of: alert.owner, grant: .grab)
            ended.append((alert.id, .revoked(refusal)))
        }
    }

    // MARK: News

    package mutating func settle(at now: Microseconds) -> [News] {
        let eligible = alerts.filter { !scene.policy.isInBackground($0.owner) }
        // No later alert may cover one that grabs, or the rest of a PIN would go to the console.
        let next = eligible.first(where: \.request.grabs) ?? eligible.last
        if next?.id != topID {
            if let top { alerts[top].field?.leaveTop() }
            // An alert that comes to the top forgets every press that is under way, so that one press answers only one
            // alert.
            choices = Choices()
            topID = next?.id
            armedAt = now + (next?.request.arm ?? 0)
            survey()
        }
        if next?.request.grabs == true { hatch.startCounting(at: now) }
        startField(at: now)
        var news = ended
        ended = []
        hasNews = false
        for position in alerts.indices {
            let shown = shown(alerts[position])
            if shown != alerts[position].told { news.append((alerts[position].id, .shown(shown))) }
            alerts[position].told = shown
        }
        return news
    }

    /// The top alert, or for a client in the background its own latest.
    package func alert(shownTo client: Client) -> ShownAlert? {
        let policy = scene.policy
        let position = policy.isInBackground(client) ? alerts.lastIndex { $0.owner.uid == client.uid } : top
        guard let alert = position.map({ alerts[$0] }) else { return nil }
        let isOwner = client.uid == alert.owner.uid
        func seesTyping(on device: DeviceInfo) -> Bool {
            isOwner
                ? policy.clearance(of: client, on: device, for: alert.request).seesTyping
                : policy.clearance(of: client, on: device).seesTyping
        }
        let keyboards = scene.devices.filter { grabs.contains($0.id) }
        // The answerer draws the field that it taps into.
        let seesField =
            client.uid == alert.request.answerer
            || (keyboards.isEmpty ? isOwner || client.seesAllTyping : keyboards.allSatisfy(seesTyping))
        var shown = shown(alert)
        alert.censor(&shown, seesField: seesField, seesTyping: seesTyping)
        return shown
    }

    private func shown(_ alert: OpenAlert) -> ShownAlert {
        alert.shown(isTop: alert.id == topID, isGrabbed: isGrabbed, isAnswerable: answerable.contains(alert.id))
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
}

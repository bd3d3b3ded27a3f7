/// One open alert, and what the keys so far have made of it.
struct OpenAlert {
    /// What a press does.
    struct Effect {
        var use: AlertUse = .none
        /// The choice that its release will make.
        var choice: Choices.Choice?
    }

    let id: Int64
    let request: AlertRequest
    let owner: Client
    var focus: AlertFocus
    var field: PromptField?
    /// What its owner was last told.
    var told: ShownAlert?
    private(set) var deadline: Microseconds?
    /// The deadline for watchers that may not learn when keys are pressed. It catches up only once it has passed.
    private(set) var publicDeadline: Microseconds?
    private let latestDeadline: Microseconds?

    init(id: Int64, request: AlertRequest, owner: Client, at now: Microseconds) {
        self.id = id
        self.request = request
        self.owner = owner
        focus = AlertFocus(request)
        field = request.field == nil ? nil : PromptField(request)
        deadline = request.timeout.map { now + $0 }
        publicDeadline = deadline
        latestDeadline = request.longestTime.map { now + $0 }
    }

    /// Starts the timeout again, as far as the request allows that.
    mutating func prolong(at now: Microseconds) {
        guard let timeout = request.timeout, let latestDeadline else { return }
        deadline = min(now + timeout, latestDeadline)
    }

    mutating func publishDeadline(at now: Microseconds) {
        if (publicDeadline ?? .max) <= now { publicDeadline = deadline }
    }

    /// Takes a press that the owner may see.
    mutating func take(_ press: AlertPress) -> Effect {
        let event = press.event
        let ownButton = request.keys[event.key]
        if ownButton == nil {
            let isTyped = field?.take(press) == true
            if isTyped { return Effect(use: .typing) }
        }
        guard event.kind == .down, event.flags.releasing(event.key).isDisjoint(with: .shortcut) else { return Effect() }
        if isMeantForSomethingElse(press) {
            if event.isCharacter { field?.doubt() }
            return Effect()
        }
        var effect = Effect(use: event.isCharacter ? .choosing : .steering)
        if let ownButton {
            effect.choice = Choices.Choice(event, index: ownButton, reason: .key)
            effect.choice?.needsSilence = event.isCharacter && !press.device.setup.isScripted
        } else if event.key.confirms {
            effect.choice = Choices.Choice(event, index: nil, reason: .enter)
        } else if event.key.cancels {
            effect.choice = escape(by: event)
        } else if press.focusStep == 0 {
            return Effect()
        } else if !press.isBounce {
            focus.move(by: press)
        }
        if press.isBounce { effect.choice = nil }
        // The Tab or the Enter that ends a text belongs to that text, also where it answers.
        if press.isAmidTyping, !event.isCharacter { effect.use = .none }
        if event.key.isEnter, field?.isWhole == true, focus.index != request.cancel { effect.use = .ending }
        return effect
    }

    func escape(by event: Event) -> Choices.Choice { Choices.Choice(event, index: request.cancel, reason: .escape) }

    /// Whether a button is one that a prompt's text goes with.
    func givesText(with index: Int) -> Bool { field != nil && index >= 0 && index != request.cancel }

    /// - Parameter given: Takes the place of what has been typed.
    func answer(index: Int, reason: AlertAnswer.Reason, text given: TypedText?) -> AlertAnswer {
        var answer = AlertAnswer(index: index, button: index < 0 ? nil : request.buttons[index], reason: reason)
        if givesText(with: index) { answer.typedText = given ?? field?.text }
        return answer
    }

    /// The alert as its owner sees it.
    func shown(isTop: Bool, isGrabbed: Bool, isAnswerable: Bool) -> ShownAlert {
        var state = AlertState(
            id: id, title: request.title, message: request.message, buttons: request.buttons,
            cancelIndex: request.cancel < 0 ? nil : request.cancel, focus: focus.index)
        state.isTop = isTop
        state.isGrabbed = request.grabs ? isTop && isGrabbed : nil
        state.isAnswerable = isAnswerable
        state.arm = .microseconds(request.arm)
        state.devices = request.devices
        state.keys = request.keys
        state.destructiveIndexes = request.destructive
        state.answerer = request.answerer
        if let field {
            state.field = request.field
            state.length = field.text.count
            state.maxLength = request.maxLength
            state.takesDigits = request.takesDigits
            state.retry = field.asksAgain
            state.text = request.field == .text ? field.text.string : nil
        }
        return ShownAlert(state: state, deadline: deadline)
    }

    /// Takes out whatever would tell a watcher of a key that the policy withholds from it.
    func censor(_ shown: inout ShownAlert, seesField: Bool, seesTyping: (DeviceInfo) -> Bool) {
        shown.state.text = nil
        shown.state.focus = focus.index(forOneWho: seesTyping)
        guard !seesField else { return }
        shown.state.length = nil
        shown.state.retry = field?.hasAskedAgain == true
        shown.deadline = publicDeadline
    }

    /// Whether the press is a part of a scan or of typing that the alert has not asked for.
    private func isMeantForSomethingElse(_ press: AlertPress) -> Bool {
        guard !press.event.key.cancels else { return false }
        if press.followsOwnCharacter || (press.isScanned && press.event.isCharacter) { return true }
        // The second Enter of a scanner's suffix must not answer the alert that the first has uncovered.
        if press.isInSuffix, press.event.key.isEnter { return true }
        guard !request.takesTyping(on: press.device) else { return false }
        return press.isScanned || (press.isAmidTyping && press.isTextKey)
    }
}

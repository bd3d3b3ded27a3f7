/// One open alert, and what the keys so far have made of it.
struct OpenAlert {
    /// A press that is under way, and the button that its release will choose.
    struct Choice {
        let key: DeviceKey
        /// Nil for the button that has the focus at the release.
        let index: Int?
        let reason: AlertAnswer.Reason
    }

    let id: Int64
    let request: AlertRequest
    let owner: Client
    let deadline: Microseconds?
    let text: TypedText?
    private(set) var focus: Int
    /// What its owner was last told.
    var told: AlertState?
    /// The devices whose typing keys have moved the focus, and where it stood before the first did.
    private var secretMoves: (devices: [DeviceInfo], focus: Int)?
    /// The latest run of moves that keypad digits have made: when it began, and where the focus stood then.
    private var digitMoves: (start: Microseconds, focus: Int)?

    init(id: Int64, request: AlertRequest, owner: Client, at now: Microseconds) {
        self.id = id
        self.request = request
        self.owner = owner
        focus = request.focus
        deadline = request.timeout.map { now + $0 }
        text = request.field == nil ? nil : TypedText()
    }

    /// Takes a down or a repeat that the owner may see. Gives the choice that its release will make, if it makes one.
    mutating func press(_ event: Event, on device: DeviceInfo) -> Choice? {
        let (key, isDown) = (event.key, event.kind == .down)
        guard event.flags.releasing(key).isDisjoint(with: .shortcut) else { return nil }
        if let index = request.keys[key] {
            return isDown ? Choice(key: DeviceKey(of: event), index: index, reason: .key) : nil
        }
        // After a dead key, Backspace cancels the dead key and erases no character.
        if key == .backspace, event.sequence == nil { text?.removeLast() }
        guard isDown else { return nil }
        if key.confirms { return Choice(key: DeviceKey(of: event), index: nil, reason: .enter) }
        if key.cancels { return escape(by: event) }
        let typed = key.keypadCharacter(typing: event.text).map { KeyText(scalar: $0.value) } ?? event.text
        if let text, typed.isPrintable {
            if request.takes(typed.firstScalar) { text.append(typed, limit: request.maxLength) }
        } else if case let step = Self.focusStep(of: event), step != 0 {
            if event.keyClass != .command, secretMoves?.devices.contains(where: { $0 === device }) != true {
                secretMoves = ((secretMoves?.devices ?? []) + [device], secretMoves?.focus ?? focus)
            }
            if key.isCharacterKey, !isInDigitMoves(event.time) { digitMoves = (event.time, focus) }
            focus = (focus + step + request.buttons.count) % request.buttons.count
        }
        return nil
    }

    /// A scan is known only at its fourth key. If its digits come from the keypad, the first three have acted as arrows.
    mutating func takeBackMovesOfScan(at time: Microseconds) {
        if isInDigitMoves(time), let moves = digitMoves.take() { focus = moves.focus }
    }

    private func isInDigitMoves(_ time: Microseconds) -> Bool {
        digitMoves.map { time - $0.start < ScanPace.shortestSpan } ?? false
    }

    func escape(by event: Event) -> Choice { Choice(key: DeviceKey(of: event), index: request.cancel, reason: .escape) }

    /// - Parameter given: Takes the place of what has been typed.
    func answer(index: Int, reason: AlertAnswer.Reason, text given: TypedText?) -> AlertAnswer {
        var answer = AlertAnswer(index: index, button: index < 0 ? nil : request.buttons[index], reason: reason)
        if index >= 0, index != request.cancel { answer.typedText = given ?? text }
        return answer
    }

    /// The alert as its owner sees it.
    func state(isTop: Bool, isGrabbed: Bool, at now: Microseconds) -> AlertState {
        var state = AlertState(
            id: id, title: request.title, message: request.message, buttons: request.buttons,
            cancelIndex: request.cancel < 0 ? nil : request.cancel, focus: focus)
        state.isTop = isTop
        state.isGrabbed = request.grabs ? isTop && isGrabbed : nil
        state.timeLeft = deadline.map { max(0, $0 - now) }
        state.keys = request.keys
        state.field = request.field
        state.length = text?.count
        state.maxLength = request.field == nil ? nil : request.maxLength
        state.takesDigits = request.takesDigits
        state.destructiveIndexes = request.destructive
        state.answerer = request.answerer
        state.text = request.field == .text ? text?.string : nil
        return state
    }

    /// Takes out of the state whatever would tell a watcher of a key that the policy withholds from it.
    func censor(_ state: inout AlertState, typedOn devices: [DeviceInfo], seesTyping: (DeviceInfo) -> Bool) {
        state.text = nil
        if devices.isEmpty || !devices.allSatisfy(seesTyping) { state.length = nil }
        // Once a hidden key has moved the focus, the watcher's focus stays put. A later move would give the hidden ones
        // away.
        if let secretMoves, !secretMoves.devices.allSatisfy(seesTyping) { state.focus = secretMoves.focus }
    }

    private static func focusStep(of event: Event) -> Int {
        switch (event.key, event.flags.contains(.numLock) ? nil : event.key.keypadDigit) {
        case (.tab, _): event.flags.contains(.shift) ? -1 : 1
        case (.right, _), (.down, _), (_, 6), (_, 2): 1
        case (.left, _), (.up, _), (_, 4), (_, 8): -1
        default: 0
        }
    }
}

import KeybusAPI
import KeybusCore

extension Keyboard {
    /// Presents an alert, and waits for its answer. Cancelling the task withdraws it.
    ///
    /// - Parameters:
    ///   - alert: The title, the buttons and the rest.
    ///   - onChange: Gets what it takes to draw the alert, at first and at each change. The library draws nothing.
    /// - Returns: The answer, after the chosen button's action has run.
    /// - Throws: `CancellationError`, what the action throws, or a ``KeybusError``: if the alert is not valid, if the
    ///   recording ends first, or `serviceUnavailable` if the service restarts. The alert is then gone, and is not asked again.
    @discardableResult public nonisolated(nonsending) func present(
        _ alert: Alert, onChange: ((Alert.Snapshot) -> Void)? = nil
    ) async throws -> Alert.Answer {
        try await ask(alert, alert.options, onChange: onChange)
    }

    /// Presents an alert with a text field, and waits for its answer. It always grabs, so the typing reaches nothing else.
    ///
    /// - Parameters:
    ///   - alert: The title, the buttons and the rest.
    ///   - secret: Keeps the text from `onChange`, which then gets only its length.
    ///   - digits: Takes only digits.
    ///   - maxLength: How many characters the field takes, up to 1,024.
    ///   - onChange: Gets what it takes to draw the prompt, at first and at each change.
    /// - Returns: The answer, whose `text` is nil unless a button other than cancel was chosen.
    /// - Throws: As ``present(_:onChange:)`` does, and `notPermitted` if the process may not see that typing.
    public nonisolated(nonsending) func prompt(
        _ alert: Alert, secret: Bool = false, digits: Bool = false, maxLength: Int? = nil,
        onChange: ((Alert.Snapshot) -> Void)? = nil
    ) async throws -> Alert.Answer {
        var options = alert.options
        options.takesDigits = digits
        options.field = secret ? .secret : .text
        options.maxLength = maxLength
        return try await ask(alert, options, onChange: onChange)
    }

    /// Ends an alert of this user's.
    ///
    /// - Parameters:
    ///   - id: The alert.
    ///   - index: The button to choose, or -1 for none.
    ///   - button: The label of the button to choose, in place of its index.
    ///   - text: Answers a prompt with this text in place of what has been typed. With no button, it goes with the default one.
    /// - Throws: An error that says what to do, if there is no such alert or button.
    public func dismiss(_ id: Alert.Snapshot.ID, index: Int? = nil, button: String? = nil, text: String? = nil)
        async throws(KeybusError)
    {
        _ = try await worker.ask { () throws(KeybusError) in
            try explaining { () throws(Refusal) in
                try DismissAlert(DismissAlert.Options(id: id, index: index, button: button, text: text))
            }
        }
    }

    /// Changes the field of a prompt that this user may dismiss, as a keypad on a screen does.
    ///
    /// - Parameters:
    ///   - id: The prompt.
    ///   - append: The characters to add at the end.
    ///   - erase: How many characters to take off the end first.
    /// - Throws: An error that says what to do, if there is no such prompt or its field can't take the text.
    public func edit(_ id: Alert.Snapshot.ID, append: String? = nil, erase: Int = 0) async throws(KeybusError) {
        _ = try await worker.ask { () throws(KeybusError) in
            try explaining { () throws(Refusal) in
                try EditAlert(EditAlert.Options(id: id, append: append, erase: erase))
            }
        }
    }

    private nonisolated(nonsending) func ask(
        _ alert: Alert, _ options: AlertRequest.Options, onChange: ((Alert.Snapshot) -> Void)?
    ) async throws -> Alert.Answer {
        let call = try explaining { () throws(Refusal) in try PresentAlert(options) }
        try Task.checkCancellation()
        alert.delegate?.alertWillPresent(alert)
        let news = news(of: call)
        var update = try await news.next()
        guard update != nil else { throw CancellationError() }
        alert.delegate?.alertDidPresent(alert)

        var answer: Alert.Answer?
        defer { alert.delegate?.alert(alert, didDismissWith: answer) }
        do {
            defer { alert.delegate?.alert(alert, willDismissWith: answer) }
            while case .changed(let snapshot) = update {
                onChange?(snapshot)
                update = try await news.next()
            }
            if case .answered(let given) = update { answer = given }
        }
        guard let answer else { throw CancellationError() }
        if alert.buttons.indices.contains(answer.index) { try await alert.buttons[answer.index].action?() }
        return answer
    }

    private func news(of call: PresentAlert) -> KeyboardSequence<AlertUpdate> {
        KeyboardSequence(worker: worker) { backend, channel throws(KeybusError) in
            let reader = Relay(to: channel) { reply in
                switch reply.item {
                case .alert(let state?): channel.send(.element(.changed(state)), weight: reply.item.weight)
                case .answer(let answer, _): channel.send(.element(.answered(answer)))
                default: break
                }
            }
            return try backend.open(call, for: reader)
        }
    }
}

private enum AlertUpdate: Sendable {
    case changed(Alert.Snapshot)
    case answered(Alert.Answer)
}

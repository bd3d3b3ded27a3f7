import KeybusAPI
import KeybusCore

extension Keyboard {
    /// Presents an alert, and waits for its answer. Cancelling the task withdraws it.
    ///
    /// - Returns: The answer, after the chosen button's action has run.
    /// - Throws: `CancellationError`, or a ``KeybusError`` if the alert is not valid, the service goes away, or the recording ends first.
    @discardableResult public nonisolated(nonsending) func present(_ alert: Alert) async throws -> Alert.Answer {
        try await ask(alert, alert.options, onChange: nil)
    }

    /// Presents an alert with a text field, and waits for its answer. It always grabs, so the typing reaches nothing else.
    ///
    /// - Parameters:
    ///   - alert: The title, the buttons and the rest.
    ///   - secret: Keeps the text from `onChange`, which then gets only its length.
    ///   - maxLength: How many characters the field takes, up to 1,024.
    ///   - onChange: Gets what it takes to draw the prompt, at first and at each change.
    /// - Returns: The answer, whose `text` is nil unless a button other than cancel was chosen.
    /// - Throws: As ``present(_:)`` does, and `notPermitted` if the process may not see that typing.
    public nonisolated(nonsending) func prompt(
        _ alert: Alert, secret: Bool = false, maxLength: Int? = nil, onChange: ((Alert.Snapshot) -> Void)? = nil
    ) async throws -> Alert.Answer {
        try await prompt(alert, secret: secret, digits: false, maxLength: maxLength, onChange: onChange)
    }

    /// Presents a prompt that with `digits` takes only digits. The rest is as for ``prompt(_:secret:maxLength:onChange:)``.
    public nonisolated(nonsending) func prompt(
        _ alert: Alert, secret: Bool = false, digits: Bool, maxLength: Int? = nil,
        onChange: ((Alert.Snapshot) -> Void)? = nil
    ) async throws -> Alert.Answer {
        var options = alert.options
        options.takesDigits = digits
        options.field = secret ? .secret : .text
        options.maxLength = maxLength
        return try await ask(alert, options, onChange: onChange)
    }

    /// Ends an alert of this user's, with the button at that index or with none.
    public func dismiss(_ id: Alert.Snapshot.ID, index: Int = -1) async throws(KeybusError) {
        _ = try await worker.ask { DismissAlert(id, with: .index(index)) }
    }

    /// Ends an alert of this user's, with the button that has that label.
    public func dismiss(_ id: Alert.Snapshot.ID, button label: String) async throws(KeybusError) {
        _ = try await worker.ask { DismissAlert(id, with: .label(label)) }
    }

    /// Ends a prompt with the button at that index, and with this text in place of what has been typed.
    public func dismiss(_ id: Alert.Snapshot.ID, index: Int, text: String) async throws(KeybusError) {
        _ = try await worker.ask { DismissAlert(id, with: .index(index), text: text) }
    }

    private nonisolated(nonsending) func ask(
        _ alert: Alert, _ options: AlertRequest.Options, onChange: ((Alert.Snapshot) -> Void)?
    ) async throws -> Alert.Answer {
        let call = try explaining { () throws(Refusal) in try PresentAlert(options) }
        try Task.checkCancellation()
        alert.delegate?.alertWillPresent(alert)
        let news = news(of: call)
        guard var update = try await news.next() else { throw CancellationError() }
        alert.delegate?.alertDidPresent(alert)

        var answer: Alert.Answer?
        defer {
            alert.delegate?.alert(alert, willDismissWith: answer)
            if let index = answer?.index, alert.buttons.indices.contains(index) { alert.buttons[index].action?() }
            alert.delegate?.alert(alert, didDismissWith: answer)
        }
        while true {
            switch update {
            case .answered(let given):
                answer = given
                return given
            case .changed(let snapshot): onChange?(snapshot)
            }
            guard let next = try await news.next() else { throw CancellationError() }
            update = next
        }
    }

    private func news(of call: PresentAlert) -> KeyboardSequence<AlertUpdate> {
        KeyboardSequence(worker: worker) { backend, channel throws(KeybusError) in
            let reader = Relay(to: channel) { reply in
                switch reply.item {
                case .alert(let state?) where channel.backlog < Limit.backlog.value:
                    channel.send(.element(.changed(state)))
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

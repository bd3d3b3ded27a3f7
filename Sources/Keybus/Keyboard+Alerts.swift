import KeybusCore

extension Keyboard {
    /// Presents an alert, and waits for its answer. Cancelling the task withdraws it.
    ///
    /// - Returns: The answer, after the chosen button's action has run.
    /// - Throws: `CancellationError`, or a ``KeybusError`` if the alert is not valid, the service goes away, or the recording ends first.
    @discardableResult public nonisolated(nonsending) func present(_ alert: Alert) async throws -> Alert.Answer {
        try await ask(alert, field: nil, maxLength: nil, onChange: nil)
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
        try await ask(alert, field: secret ? .secret : .text, maxLength: maxLength, onChange: onChange)
    }

    /// Ends an alert of this user's, with the button at that index or with none.
    public func dismiss(_ id: Alert.Snapshot.ID, index: Int = -1) async throws(KeybusError) {
        try await worker.call { backend throws(KeybusError) in try backend.dismiss(id, with: .index(index)) }
    }

    /// Ends an alert of this user's, with the button that has that label.
    public func dismiss(_ id: Alert.Snapshot.ID, button label: String) async throws(KeybusError) {
        try await worker.call { backend throws(KeybusError) in try backend.dismiss(id, with: .label(label)) }
    }

    private nonisolated(nonsending) func ask(
        _ alert: Alert, field: AlertRequest.Field?, maxLength: Int?, onChange: ((Alert.Snapshot) -> Void)?
    ) async throws -> Alert.Answer {
        let keys = alert.buttons.enumerated().flatMap { index, button in button.keys.map { ($0, index) } }
        let request = try explaining { () throws(Refusal) in
            try AlertRequest(
                title: alert.title, message: alert.message, buttons: alert.buttons.map(\.label),
                cancel: alert.buttons.firstIndex(where: \.isCancel), focus: alert.focus,
                arm: alert.armingDelay.map { $0 / .seconds(1) },
                timeout: alert.timeout.map { $0 / .seconds(1) }, devices: alert.devices,
                keys: Dictionary(keys) { first, _ in first },
                grabs: alert.grabs, field: field, maxLength: maxLength)
        }
        try Task.checkCancellation()
        alert.delegate?.alertWillPresent(alert)
        let news = news(of: request)
        guard var update = try await news.next() else { throw CancellationError() }
        alert.delegate?.alertDidPresent(alert)

        var answer: Alert.Answer?
        defer {
            alert.delegate?.alert(alert, willDismissWith: answer)
            if let index = answer?.index, alert.buttons.indices.contains(index) { alert.buttons[index].action?() }
            alert.delegate?.alert(alert, didDismissWith: answer)
        }
        while true {
            if let last = update.answer {
                let reason = Alert.Answer.Reason(description: last.reason.rawValue)
                let result = Alert.Answer(
                    index: last.index, button: last.button, reason: reason, text: last.text?.string)
                answer = result
                return result
            }
            onChange?(Alert.Snapshot(update.alert))
            guard let next = try await news.next() else { throw CancellationError() }
            update = next
        }
    }

    private func news(of request: AlertRequest) -> KeyboardSequence<AlertUpdate> {
        KeyboardSequence(worker: worker) { backend, channel throws(KeybusError) in
            try backend.present(request) { result in
                do throws(KeybusError) {
                    let update = try result.get()
                    if update.answer != nil || channel.backlog < Limit.backlog.value { channel.send(.element(update)) }
                } catch {
                    channel.end(error)
                }
            }
        }
    }
}

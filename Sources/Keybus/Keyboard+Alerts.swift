import KeybusCore

extension Keyboard {
    /// Presents an alert, and waits for its answer. Cancelling the task withdraws it.
    ///
    /// - Returns: The answer, after the chosen button's action has run.
    /// - Throws: `CancellationError`, or a ``KeybusError`` if the alert is not valid, the service goes away, or the recording ends first.
    @discardableResult public nonisolated(nonsending) func present(_ alert: Alert) async throws -> Alert.Answer {
        let request = try explaining { () throws(Refusal) in
            try AlertRequest(
                title: alert.title, message: alert.message, buttons: alert.buttons.map(\.label),
                cancel: alert.buttons.firstIndex(where: \.isCancel),
                focus: alert.focus, arm: alert.armingDelay.map { $0 / .seconds(1) },
                timeout: alert.timeout.map { $0 / .seconds(1) },
                devices: alert.devices)
        }
        try Task.checkCancellation()
        alert.delegate?.alertWillPresent(alert)
        let news = news(of: request)
        guard try await news.next() != nil else { throw CancellationError() }
        alert.delegate?.alertDidPresent(alert)

        var answer: Alert.Answer?
        defer {
            alert.delegate?.alert(alert, willDismissWith: answer)
            if let index = answer?.index, alert.buttons.indices.contains(index) { alert.buttons[index].action?() }
            alert.delegate?.alert(alert, didDismissWith: answer)
        }
        guard let last = try await news.next()?.answer else { throw CancellationError() }
        let result = Alert.Answer(
            index: last.index, button: last.button, reason: Alert.Answer.Reason(description: last.reason.rawValue))
        answer = result
        return result
    }

    /// Two updates: the alert's presentation, and its answer.
    private func news(of request: AlertRequest) -> KeyboardSequence<AlertUpdate> {
        KeyboardSequence(worker: worker) { backend, channel throws(KeybusError) in
            var isPresented = false
            return try backend.present(request) { result in
                do throws(KeybusError) {
                    let update = try result.get()
                    if !isPresented || update.answer != nil { channel.send(.element(update)) }
                    isPresented = true
                } catch {
                    channel.end(error)
                }
            }
        }
    }
}

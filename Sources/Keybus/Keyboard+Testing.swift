import KeybusAPI
import KeybusCore

extension Keyboard {
    /// Starts some work on the keyboard's thread, and waits for its result. Cancelling the task releases the work's ticket.
    package func runOnThread<Value: Sendable>(
        _ start: @escaping @Sendable (@escaping (Result<Value, KeybusError>) -> Void) -> Ticket
    ) async throws -> Value {
        let results = KeyboardSequence<Result<Value, KeybusError>>(worker: worker) { _, channel in
            OpenStream(awaiting: start { channel.send(.element($0)) })
        }
        guard let result = try await results.next() else { throw CancellationError() }
        return try result.get()
    }
}

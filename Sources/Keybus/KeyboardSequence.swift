import KeybusAPI
import KeybusCore

/// Events, chords or lines from a ``Keyboard``, for one consumer.
///
/// The subscription starts when the sequence is made. It ends when the consuming task is cancelled, or when the
/// sequence and its iterator are released.
///
/// The closures that it was given run on the consumer's task, and on the actor on which the sequence was made. If it was
/// made on no actor, consume it on the task that owns what those closures use.
public struct KeyboardSequence<Element: Sendable>: AsyncSequence, Sendable {
    /// The iterator of a ``KeyboardSequence``.
    public struct AsyncIterator: AsyncIteratorProtocol {
        fileprivate let sequence: KeyboardSequence

        /// Waits for the next element. Gives nil at the end of a recording, and once the task is cancelled.
        public mutating func next() async throws(KeybusError) -> Element? { try await sequence.nextOrEnd() }

        /// Waits for the next element without leaving the caller's isolation. The stream's closures run there too.
        public mutating func next(isolation actor: isolated (any Actor)?) async throws(KeybusError) -> Element? {
            try await sequence.nextOrEnd(isolation: actor)
        }
    }

    private let channel: Channel<Element>
    private let lease: Lease
    /// The actor on which the sequence was made. Its closures may belong to that actor, wherever the consumer is.
    private let home: (any Actor)?

    init(
        worker: Worker, home: (any Actor)? = nil,
        open: @escaping @Sendable (any Backend, Channel<Element>) throws(KeybusError) -> OpenStream
    ) {
        let channel = Channel<Element>(mailbox: worker.mailbox, mayFallBehind: worker.runsInRealTime)
        self.channel = channel
        self.home = home
        lease = worker.lease { backend in
            do throws(KeybusError) {
                let stream = try open(backend, channel)
                return Ticket { withExtendedLifetime(stream) {} }
            } catch {
                channel.end(error)
                return nil
            }
        }
    }

    /// Makes the iterator.
    public func makeAsyncIterator() -> AsyncIterator { AsyncIterator(sequence: self) }

    func end() { lease.end() }

    /// A sequence that is made after the end of a recording is empty, as one that was there at the end is by then.
    fileprivate func nextOrEnd(isolation actor: isolated (any Actor)? = #isolation) async throws(KeybusError)
        -> Element?
    {
        do { return try await next(isolation: actor) } catch {
            guard error.code == .recordingEnded else { throw error }
            return nil
        }
    }

    func next(isolation actor: isolated (any Actor)? = #isolation) async throws(KeybusError) -> Element? {
        while true {
            let outcome = await withTaskCancellationHandler {
                await channel.next(isolation: actor)
            } onCancel: {
                channel.cancel()
            }
            switch outcome {
            case .item(.element(let element)): return element
            case .item(.work(let work)): await Self.run(work, on: home ?? actor)
            case .end(let error):
                lease.end()
                if let error { throw error }
                return nil
            }
        }
    }

    private static func run(_ work: @Sendable () -> Void, on actor: isolated (any Actor)?) async { work() }
}

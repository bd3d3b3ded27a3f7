import KeybusAPI
import KeybusCore
import Synchronization

/// Withholds typing from every client, until it is ended or released.
public final class Pause: Sendable {
    fileprivate final class State: Sendable {
        let isInForce: Atomic<Bool> = Atomic(false)
    }

    private let starts: KeyboardSequence<Void>
    private let state: State

    fileprivate init(_ starts: KeyboardSequence<Void>, state: State) {
        self.starts = starts
        self.state = state
    }

    /// False once the pause has ended, and from a restart of the service until the pause has been taken again. The service
    /// keeps it for that time, up to 5 s.
    public var isInForce: Bool { state.isInForce.load(ordering: .sequentiallyConsistent) }

    /// Ends the pause now.
    public func end() {
        state.isInForce.store(false, ordering: .sequentiallyConsistent)
        starts.end()
    }
}

extension Keyboard {
    /// Withholds typing from every client. It returns once that is so, and takes the pause again if the service restarts.
    ///
    /// - Parameter onChange: Gets true once the pause is in force, false when the service goes away, and true again when
    ///   it is back. It runs on the keyboard's thread, and must not block.
    /// - Returns: The pause, once it is in force.
    /// - Throws: `CancellationError`, or a ``KeybusError`` if the service can't be reached.
    public func pause(onChange: (@Sendable (_ isInForce: Bool) -> Void)? = nil) async throws -> Pause {
        let state = Pause.State()
        let starts = KeyboardSequence<Void>(worker: worker) { backend, channel throws(KeybusError) in
            let reader = Relay(to: channel) { reply in
                guard let isInForce = reply.item.isInForce else { return }
                state.isInForce.store(isInForce, ordering: .sequentiallyConsistent)
                onChange?(isInForce)
                if isInForce, channel.backlog == 0 { channel.send(.element(())) }
            }
            return try backend.open(KeybusAPI.Pause(), for: reader)
        }
        guard try await starts.next() != nil else { throw CancellationError() }
        return Pause(starts, state: state)
    }
}

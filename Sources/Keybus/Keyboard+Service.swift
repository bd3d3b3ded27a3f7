import KeybusCore

/// Withholds typing from every client, until it is ended or released.
public final class Pause: Sendable {
    private let states: KeyboardSequence<Bool>

    fileprivate init(_ states: KeyboardSequence<Bool>) { self.states = states }

    /// Ends the pause now.
    public func end() { states.end() }
}

extension Keyboard {
    /// Withholds typing from every client. It returns once that is so, and takes the pause again if the service restarts.
    ///
    /// - Throws: `CancellationError`, or a ``KeybusError`` if the service can't be reached.
    public func pause() async throws -> Pause {
        let states = KeyboardSequence<Bool>(worker: worker) { backend, channel throws(KeybusError) in
            try backend.pause { result in
                do throws(KeybusError) {
                    if try result.get(), channel.backlog == 0 { channel.send(.element(true)) }
                } catch { channel.end(error) }
            }
        }
        guard try await states.next() != nil else { throw CancellationError() }
        return Pause(states)
    }

    /// The devices that are attached.
    ///
    /// - Parameters:
    ///   - patterns: Globs, as for ``events(keys:chords:kinds:devices:)``.
    ///   - controls: Adds the devices that have buttons, switches or dials and no key.
    /// - Returns: The devices, oldest first.
    /// - Throws: An error that says what to do, if the service can't be reached.
    public func devices(matching patterns: [String] = [], controls: Bool = false) async throws(KeybusError) -> [Device]
    {
        try await worker.call { backend throws(KeybusError) in
            try backend.devices(matching: patterns, controls: controls).map(Device.init)
        }
    }

    /// The version, the layout, who listens, and what is wrong with the set-up.
    public func status() async throws(KeybusError) -> Status {
        try await worker.call { backend throws(KeybusError) in Status(try backend.status()) }
    }
}

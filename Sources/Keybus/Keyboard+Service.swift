import KeybusAPI
import KeybusCore

extension Keyboard {
    /// The devices that are attached.
    ///
    /// - Parameters:
    ///   - patterns: Globs, as for ``events(keys:chords:kinds:devices:controls:scanCodes:)``.
    ///   - controls: Adds the devices that have buttons, switches or dials and no key.
    /// - Returns: The devices, oldest first.
    /// - Throws: An error that says what to do, if the service can't be reached.
    public func devices(matching patterns: [String] = [], controls: Bool = false) async throws(KeybusError) -> [Device]
    {
        try await worker.ask { FindDevices(patterns, controls: controls) }.map(Device.init)
    }

    /// The version, the layout, who listens, and what is wrong with the set-up.
    public func status() async throws(KeybusError) -> Status { try await worker.ask { GetStatus() } }
}

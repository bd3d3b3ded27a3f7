import KeybusCore

/// All that a client can do, in this process or behind a socket. The commands, the library, both buses and the bridge
/// use only this. What there is to ask for is in `Methods/`.
package protocol Backend: AnyObject {
    /// The clock that timeouts run on, which for a recording is the recording's.
    var timeline: Timeline { get }

    /// Starts a stream, which lasts until the result is closed or released. The reader may get items before this returns.
    func open(_ call: some StreamCall, for reader: any Reader) throws(KeybusError) -> OpenStream

    /// Waits for the answer.
    func ask<Call: Query>(_ call: Call) throws(KeybusError) -> Call.Answer

    /// Asks without waiting. The handler runs once, unless the ticket is released first, and may run before this returns.
    func ask<Call: Query>(_ call: Call, then handler: @escaping (Result<Call.Answer, KeybusError>) -> Void)
        throws(KeybusError) -> Ticket?

    /// Says that a reader wants more: a recording plays on, and a stream that was full is read again.
    func resume()
}

extension Backend {
    /// - Parameter controls: Adds the devices that have controls and no key.
    package func devices(matching patterns: [String], controls: Bool = false) throws(KeybusError) -> [DeviceInfo] {
        try ask(FindDevices(patterns, controls: controls))
    }

    package func skippedNodes(matching patterns: [String]) throws(KeybusError) -> [NodeReport] {
        try ask(ListSkippedNodes(patterns))
    }

    package func status() throws(KeybusError) -> Status { try ask(GetStatus()) }

    /// Tells a silence of the keyboard from one of the service, which a timeout would otherwise pass off as no answer.
    ///
    /// The handler runs after the keys that were pressed before the call, with an error if the service is the silent one.
    package func confirmSilence(then handler: @escaping (KeybusError?) -> Void) -> Ticket {
        var outcome: KeybusError? = .silentService
        let timer = timeline.timer { handler(outcome) }
        func finish(_ error: KeybusError?) {
            // A service that turns us away is not silent.
            outcome = error?.code == .limitExceeded ? nil : error
            timer.set(after: 0)
        }
        timer.set(after: KeybusError.grace)
        var stream: OpenStream?
        do {
            stream = try open(CatchUp(), for: Listener(onEnd: finish) { _ in finish(nil) })
        } catch {
            finish(error)
        }
        return Ticket { withExtendedLifetime(stream) { timer.deadline = nil } }
    }
}

extension KeybusError {
    /// The longest that a healthy service takes to answer `CatchUp`.
    package static var grace: Microseconds { .second }

    /// systemd holds the socket open for a service that fails to start, so its callers hear nothing at all.
    package static var silentService: KeybusError {
        KeybusError(.serviceUnavailable, "The service doesn't answer. 'journalctl -u keybus' may say why.")
    }
}

/// The far end of a stream. Its methods never call back into their source.
package protocol Consumer: AnyObject {
    /// How many items it holds that its reader has not taken.
    var backlog: Int { get }
    /// Whether its reader wants more now. A recording on its own clock plays only while someone does.
    var isWaiting: Bool { get }
    /// Whether a recording may play all that it has read before it looks at `isWaiting` and `backlog` again.
    var takesWholeBatches: Bool { get }
    /// The loop's turn is over, so what it holds should go out.
    func flush()
    /// The service went away, and a stream that has no `lost` of its own will miss what happens until it is back.
    func noteBreak()
    /// The stream is over: at the end of a recording, or with an error.
    func end(_ error: KeybusError?)
}

extension Consumer {
    package var isWaiting: Bool { true }
    package var takesWholeBatches: Bool { false }
    package func noteBreak() {}
}

package protocol EventSink: Consumer {
    /// `device` comes with `attached` and `detached`.
    func receive(_ event: Event, device: DeviceInfo?)
}

package typealias AlertHandler = (Result<AlertUpdate, KeybusError>) -> Void

/// All that a client can do, in this process or behind a socket. The commands, the library and both buses use only this.
///
/// What a method starts lasts until its ticket is released.
package protocol Backend: AnyObject {
    /// The clock that timeouts run on, which for a recording is the recording's.
    var timeline: Timeline { get }

    func subscribe(_ filter: EventFilter, sink: any EventSink) throws(KeybusError) -> Ticket
    /// The handler first gets nil, which says that it listens.
    func watchChords(_ request: ChordRequest, for consumer: any Consumer, handler: @escaping (Fired?) -> Void)
        throws(KeybusError) -> Ticket
    /// The handler first gets nil, which says that it listens.
    func watchLines(_ request: LineRequest, for consumer: any Consumer, handler: @escaping (LineNews?) -> Void)
        throws(KeybusError) -> Ticket
    func present(_ request: AlertRequest, handler: @escaping AlertHandler) throws(KeybusError) -> Ticket
    func dismiss(_ id: Int64, with choice: AlertChoice) throws(KeybusError)
    /// Gives the top alert now, and at each change.
    func watchAlerts(_ handler: @escaping (AlertState?) -> Void) throws(KeybusError) -> Ticket
    /// The handler hears whether the pause is in force, which it is not while the service is away.
    func pause(_ handler: @escaping (Result<Bool, KeybusError>) -> Void) throws(KeybusError) -> Ticket
    /// Says that a consumer wants more: a recording plays on, and a stream that was full is read again.
    func demand()

    /// - Parameter controls: Adds those with controls and no key.
    func devices(matching patterns: [String], controls: Bool) throws(KeybusError) -> [DeviceInfo]
    func skippedNodes(matching patterns: [String]) throws(KeybusError) -> [NodeReport]
    func status() throws(KeybusError) -> ServiceStatus
}

extension Backend {
    package func devices(matching patterns: [String]) throws(KeybusError) -> [DeviceInfo] {
        try devices(matching: patterns, controls: false)
    }
}

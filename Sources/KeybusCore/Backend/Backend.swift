/// Where a subscription's events go. Its methods must not call back into their source.
package protocol EventSink: AnyObject {
    /// How many events it holds that its reader has not taken.
    var backlog: Int { get }
    /// `device` comes with `attached` and `detached`.
    func receive(_ event: Event, device: DeviceInfo?)
    /// No more events are coming for the moment, so those it holds should go out.
    func flush()
    /// The stream is over: at the end of a recording, or with an error.
    func end(_ error: KeybusError?)
    /// The stream is over, because it turns out to ask for what its client may not have.
    func refuse(_ refusal: Refusal)
}

extension EventSink {
    package func refuse(_ refusal: Refusal) { end(refusal.error) }
}

package typealias AlertHandler = (Result<AlertUpdate, KeybusError>) -> Void

/// A source of keys and alerts, in this process or behind a socket. The commands and the library use only this.
package protocol Backend: AnyObject {
    /// The clock that timeouts run on, which for a recording is the recording's.
    var timeline: Timeline { get }

    func subscribe(_ filter: EventFilter, sink: any EventSink) throws(KeybusError) -> Ticket
    func present(_ request: AlertRequest, handler: @escaping AlertHandler) throws(KeybusError) -> Ticket
    func watchAlerts(_ handler: @escaping (AlertState?) -> Void) throws(KeybusError) -> Ticket
    /// Says that someone is waiting for events: a recording plays on, and a sink that was full is refilled.
    func demand()
    /// Runs the handler once the sinks have had every event up to now. Until then, a silence may only be a stall.
    func catchUp(then handler: @escaping () -> Void) -> Ticket?

    func devices(matching patterns: [String]) throws(KeybusError) -> [DeviceInfo]
    func skippedNodes(matching patterns: [String]) throws(KeybusError) -> [NodeReport]
    func status() throws(KeybusError) -> ServiceStatus
}

/// Runs a rule that can refuse, and explains the refusal.
package func explaining<Value>(_ body: () throws(Refusal) -> Value) throws(KeybusError) -> Value {
    do { return try body() } catch { throw error.error }
}

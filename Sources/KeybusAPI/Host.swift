import KeybusCore

/// The backend that has the keys in its own process. Each method's file says what the method does on it.
///
/// A stream's items go to its outlet until the ticket is released. Front ends see a host only as a `Backend`.
package protocol Host: Backend {
    /// The time on the clock of the events.
    var now: Microseconds { get }
    /// The layout of the shared devices.
    var layout: LayoutNames { get }

    /// Runs short steps until one gives false, and reads the devices between them.
    func spread(_ step: @escaping () -> Bool)

    func subscribe(_ filter: EventFilter, to outlet: Outlet) throws(KeybusError) -> Ticket
    func watchChords(_ request: ChordRequest, through filter: EventFilter, to outlet: Outlet) throws(KeybusError)
        -> Ticket
    func watchLines(_ request: LineRequest, through filter: EventFilter, after cursor: Cursor?, to outlet: Outlet)
        throws(KeybusError)
        -> Ticket
    func watchBindings(_ call: WatchBindings.Options, to outlets: [Outlet]) throws(KeybusError) -> Ticket
    func present(_ request: AlertRequest, to outlet: Outlet) throws(KeybusError) -> Ticket
    func watchAlerts(to outlet: Outlet) -> Ticket
    func pause() -> Ticket
    func unblock() throws(KeybusError) -> Ticket
    func unblock(by call: UnblockByPIN) throws(KeybusError) -> Ticket

    /// Why a stream with this filter would be refused now, if it would.
    /// - Parameter user: Whom to judge in place of the host's own client.
    func denial(of filter: EventFilter, for user: Client?) -> Denial?
    func dismiss(_ id: Int64, with choice: AlertChoice, text: TypedText?) throws(KeybusError)
    func edit(_ id: Int64, erasing count: Int, appending text: TypedText?) throws(KeybusError)
    func findDevices(matching patterns: [String], controls: Bool) -> [DeviceInfo]
    func findSkippedNodes(matching patterns: [String]) -> [NodeReport]
    func reload() throws(KeybusError) -> [KeybusError]
    func makeStatus() -> Status
}

extension Host {
    package func open(_ call: some StreamCall, for reader: any Reader) throws(KeybusError) -> OpenStream {
        let stream = OpenStream(call.shapes, for: reader) { [self] in now }
        stream.source = try call.start(on: self, feeding: stream.outlets)
        return stream
    }

    package func ask<Call: Query>(_ call: Call) throws(KeybusError) -> Call.Answer { try call.answer(on: self) }

    package func ask<Call: Query>(_ call: Call, then handler: @escaping (Result<Call.Answer, KeybusError>) -> Void)
        throws(KeybusError) -> Ticket?
    {
        handler(.success(try call.answer(on: self)))
        return nil
    }
}

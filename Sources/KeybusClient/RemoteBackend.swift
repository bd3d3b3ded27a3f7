import KeybusAPI
import KeybusCore
import KeybusSystem

/// The service, through its socket. Each call has a connection of its own.
package final class RemoteBackend: Backend {
    private let path: String
    private let loop: EventLoop
    /// When the caller's own timeout ends. No call waits much longer than that.
    private let deadline: Microseconds?
    private var streams: [ObjectIdentifier: ServiceStream] = [:]

    package init(socket path: String, loop: EventLoop, deadline: Microseconds? = nil) {
        self.path = path
        self.loop = loop
        self.deadline = deadline
    }

    package var timeline: Timeline { loop.timeline }

    /// Fails as any call would, if there is no service or we may not connect.
    package func checkConnection() throws(KeybusError) { _ = try ServiceCall.connect(to: path) }

    package func open(_ call: some StreamCall, for reader: any Reader) throws(KeybusError) -> OpenStream {
        let link = try ServiceStream(call, to: path, loop: loop)
        let stream = OpenStream(call.shapes, for: reader) { link.now }
        link.outlets = stream.outlets
        stream.drain = link.drain
        let id = ObjectIdentifier(link)
        streams[id] = link
        let guardTicket = guardTimeout(of: stream.outlets, link: link)
        stream.source = Ticket { [self] in
            streams[id] = nil
            withExtendedLifetime(guardTicket, link.stop)
        }
        return stream
    }

    package func ask<Call: Query>(_ call: Call) throws(KeybusError) -> Call.Answer {
        let now = monotonicNow()
        let limit = min(now + ServiceCall.patience, deadline.map { max($0, now) + KeybusError.grace } ?? .max)
        let reply = try ServiceCall(VarlinkCall(call, wantsMore: false), to: path).result(by: limit)
        guard let answer = Call.answer(in: reply) else { throw ServiceCall.nonsense(from: path) }
        return answer
    }

    package func ask<Call: Query>(_ call: Call, then handler: @escaping (Result<Call.Answer, KeybusError>) -> Void)
        throws(KeybusError) -> Ticket?
    {
        try ServiceCall(VarlinkCall(call, wantsMore: false), to: path).result(on: loop) { [path] result in
            handler(
                result.flatMap { Call.answer(in: $0).map(Result.success) ?? .failure(ServiceCall.nonsense(from: path)) }
            )
        }
    }

    /// Takes a step on the test keyboard, and gives the alert that the step gives.
    package func take(_ step: TestStep) throws(KeybusError) -> JSON? {
        try ServiceCall(step.call, to: path).result(by: monotonicNow() + ServiceCall.patience)["alert"]
    }

    package func resume() {
        for stream in streams.values { stream.resume() }
    }

    /// The service keeps an alert's timeout too, but it may be stopped, or have started late.
    private func guardTimeout(of outlets: [Outlet], link: ServiceStream) -> Ticket? {
        guard case .question(let timeout?) = outlets.first?.shape.content else { return nil }
        var question: Ticket?
        let timer = timeline.timer { [self] in
            guard !link.isOver else { return }
            question = confirmSilence { [self] error in
                guard error == nil else { return link.timeOut(error) }
                // A test service's timeouts run on its own clock, however long the test takes.
                question = askWhetherTest { if !$0 { link.timeOut(nil) } }
            }
        }
        timer.set(after: timeout + 100 * .millisecond)
        return Ticket { withExtendedLifetime(question.take()) { timer.deadline = nil } }
    }

    private func askWhetherTest(then handler: @escaping (Bool) -> Void) -> Ticket? {
        do {
            return try ServiceCall(VarlinkCall(method: "org.varlink.service.GetInfo"), to: path).result(on: loop) {
                result in
                let interfaces: [String] = (try? result.get())?["interfaces"]?.decoded() ?? []
                handler(interfaces.contains(TestStep.interface))
            }
        } catch {
            handler(false)
            return nil
        }
    }
}

import KeybusCore
import KeybusSystem
import KeybusWire

/// A call whose replies come on the event loop, and which can be made again when the service restarts.
final class ServiceStream {
    var onReply: (JSON) throws(Refusal) -> Void = { _ in }
    /// Runs after the replies of one read. Returning false stops the reading until `resume`.
    var onBatch: () -> Bool = { true }
    /// If this is set, the stream outlives the service: this runs at the break, and the call is then made again.
    var onBreak: (() -> Void)?
    var onFailure: (KeybusError) -> Void = { _ in }
    /// What the call may need granted. A refusal on the wire names only a group.
    var grants: [String] = []

    private let request: VarlinkCall
    private let path: String
    private let loop: EventLoop
    private var call: ServiceCall?
    private var watch: EventLoop.Watch?
    private var hasEverReplied: Bool = false
    private var isAnswered: Bool = false
    private var retryDelay: Microseconds = 0
    private lazy var retryTimer: Timeline.Timer = loop.timeline.timer { [unowned self] in reconnect() }
    private lazy var silenceTimer: Timeline.Timer = loop.timeline.timer { [unowned self] in
        withExtendedLifetime(self) { fail(ServiceCall.silence(of: path)) }
    }

    init(_ request: VarlinkCall, to path: String, loop: EventLoop) throws(KeybusError) {
        (self.request, self.path, self.loop) = (request, path, loop)
        call = try ServiceCall(request, to: path)
        silenceTimer.set(after: ServiceCall.patience)
        resume()
    }

    deinit { watch = nil }

    func resume() {
        guard watch == nil, let call else { return }
        watch = try? loop.watch(call.socket.number, for: .readable) { [unowned self] _ in
            withExtendedLifetime(self) { read() }
        }
        if watch == nil { retry() }
    }

    private func read() {
        guard let call else { return }
        let isOpen = call.read()
        do {
            while let reply = try call.nextReply() {
                (hasEverReplied, isAnswered, retryDelay, silenceTimer.deadline) = (true, true, 0, nil)
                try deliver(reply.parameters)
                guard reply.continues else { return disconnect() }
            }
        } catch {
            // A service that has just restarted may be full for a moment, as everyone comes back at once.
            return hasEverReplied && !isAnswered && error.code == .limitExceeded ? retry() : fail(error)
        }
        if !onBatch() { watch = nil }
        guard !isOpen else { return }
        guard let onBreak else { return fail(ServiceCall.gone(from: path)) }
        if isAnswered { onBreak() }
        retry()
    }

    private func deliver(_ parameters: JSON) throws(KeybusError) {
        do { try onReply(parameters) } catch { throw ServiceCall.nonsense(from: path) }
    }

    private func retry() {
        disconnect()
        retryDelay = min(max(retryDelay * 2, 20 * .millisecond), 500 * .millisecond)
        retryTimer.set(after: retryDelay)
    }

    private func reconnect() {
        call = try? ServiceCall(request, to: path)
        if call == nil { retry() } else { resume() }
    }

    private func disconnect() {
        watch = nil
        (call, isAnswered) = (nil, false)
    }

    private func fail(_ error: KeybusError) {
        disconnect()
        (retryTimer.deadline, silenceTimer.deadline) = (nil, nil)
        guard case .notPermitted(let group, _) = error.refusal else { return onFailure(error) }
        onFailure(Refusal.notPermitted(group: group, grants: grants).error)
    }
}

import Glibc
import KeybusCore
import KeybusSystem
import KeybusWire

/// One client's connection: framing, the order of calls, and bounds on what it can make us hold.
final class VarlinkConnection: EventSink {
    /// With this much unsent, no more calls are taken, and news of alerts is merged.
    private static var outputLimit: Int { 1 << 16 }

    let client: Client
    var onClose: () -> Void = {}
    /// How many messages are waiting for room in the socket.
    @exclusivity(unchecked) private(set) var backlog: Int = 0

    private let socket: Descriptor
    private let methods: VarlinkMethods
    private let encoder: SharedEncoder
    private let loop: EventLoop
    private let input: ByteBuffer = ByteBuffer(capacity: 4096)
    private let output: ByteBuffer = ByteBuffer(capacity: 4096)
    private var watch: EventLoop.Watch?
    /// How much of `input` is known to hold no end of a message.
    private var scanned: Int = 0
    /// The call in progress. A stream or an alert occupies the connection, and later calls wait.
    private var call: VarlinkCall?
    private var ticket: Ticket?
    private var postponed: JSON?
    private var hasInputEnded: Bool = false
    @exclusivity(unchecked) private var isBlocked: Bool = false
    @exclusivity(unchecked) private var isClosed: Bool = false

    init(
        _ socket: consuming Descriptor, client: Client, methods: VarlinkMethods, encoder: SharedEncoder, loop: EventLoop
    ) throws(SystemFailure) {
        self.socket = socket
        (self.client, self.methods, self.encoder, self.loop) = (client, methods, encoder, loop)
        watch = try loop.watch(self.socket.number, for: .readable) { [unowned self] in handle($0) }
    }

    deinit { watch = nil }

    // MARK: Replies

    /// Keeps a subscription, an alert or a pause until the call is answered or the connection closes.
    func hold(_ ticket: Ticket) {
        if call != nil { self.ticket = ticket }
    }

    /// Sends the last reply to the call in progress.
    func reply(_ parameters: JSON) { finish(with: JSON(["parameters": parameters])) }

    /// Sends a reply that more will follow. Each gives a whole state, so a client that lags gets only the latest.
    func stream(_ parameters: JSON) {
        guard output.count < Self.outputLimit else { return postponed = parameters }
        postponed = nil
        enqueue(JSON(["parameters": parameters, "continues": true]))
        flush()
    }

    private func finish(with message: JSON) {
        if call?.isOneway != true { enqueue(message) }
        (call, postponed) = (nil, nil)
        // An answer that comes later, from a key, lets the calls behind it go on.
        guard let ended = ticket.take() else { return }
        flush()
        loop.soon { [self] in withExtendedLifetime(ended) { serve() } }
    }

    private func enqueue(_ message: JSON) {
        output.append(message: message)
        backlog += 1
    }

    // MARK: EventSink

    func receive(_ event: Event, device: DeviceInfo?) {
        encoder.append(event, device: device, to: output)
        backlog += 1
    }

    func flush() {
        guard !output.isEmpty, !isBlocked, !isClosed else { return }
        guard let count = try? UnixSocket.send(output.bytes, to: socket.number) else { return close() }
        guard count == output.count else { return noteBlocked(afterSending: count) }
        output.removeAll()
        backlog = 0
    }

    func end(_ error: KeybusError?) { close() }

    func refuse(_ refusal: Refusal) {
        enqueue(VarlinkError(refusal).json)
        flush()
        close()
    }

    @inline(never) private func noteBlocked(afterSending count: Int) {
        backlog -= output.bytes[..<count].count { $0 == 0 }
        output.removeFirst(count)
        isBlocked = true
        updateInterest()
    }

    // MARK: Calls

    private func handle(_ readiness: EventLoop.Readiness) {
        guard !isClosed else { return }
        if readiness.contains(.writable) {
            isBlocked = false
            flush()
            if let postponed { stream(postponed) }
            methods.backend.hub.flush()
            output.shrink()
        }
        // A small read each turn keeps one busy caller from delaying the keys.
        if readiness.contains(.readable) {
            do { hasInputEnded = try socket.read(into: input, atMost: 4096) == 0 } catch {
                hasInputEnded = error.code != EAGAIN
            }
        } else if !readiness.isDisjoint(with: .closed) {
            return close()
        }
        serve()
    }

    private func serve() {
        while call == nil, !isClosed, !isBlocked {
            let message = input.firstMessage(after: scanned)
            guard message?.count ?? input.count <= Limit.request.value else {
                return refuse(.limitExceeded(.request))
            }
            scanned = message == nil ? input.count : 0
            guard let message else { break }
            answer(message)
            input.removeFirst(message.count + 1)
            if output.count >= Self.outputLimit { flush() }
        }
        input.shrink()
        flush()
        // A caller that has only stopped writing, as `socat` does, still gets its replies.
        if hasInputEnded, call == nil, output.isEmpty { close() } else { updateInterest() }
    }

    private func answer(_ message: UnsafeRawBufferPointer) {
        let parsed: VarlinkCall
        do { parsed = try VarlinkCall(parsing: message) } catch { return finish(with: VarlinkError(error).json) }
        call = parsed
        do { try methods.run(parsed, on: self) } catch { finish(with: error.json) }
    }

    private func updateInterest() {
        watch?.interest = isBlocked ? .writable : call == nil && !hasInputEnded ? .readable : []
    }

    /// The hub may be in the middle of an event, so the rest waits until it has returned.
    private func close() {
        guard !isClosed else { return }
        isClosed = true
        loop.soon { [self] in
            watch = nil
            _ = ticket.take()
            onClose()
        }
    }
}

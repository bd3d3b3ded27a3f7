import Glibc
import KeybusCore
import KeybusEngine
import KeybusSystem
import KeybusWire

/// One client's connection: framing, the order of calls, and bounds on what it can make us hold.
final class VarlinkConnection: Caller {
    /// With this much unsent, news of alerts is merged.
    private static var outputLimit: Int { 1 << 16 }

    var onClose: () -> Void = {}
    /// How many items are waiting for room in the socket.
    private(set) var backlog: Int = 0

    private let socket: Descriptor
    private let backend: LocalBackend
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
    private var awaitsShare: Bool = false
    private var isBlocked: Bool = false
    private var isClosed: Bool = false
    private var holdsSecret: Bool = false

    /// The connection keeps itself until it closes.
    init(_ socket: consuming Descriptor, backend: LocalBackend, encoder: SharedEncoder, loop: EventLoop)
        throws(SystemFailure)
    {
        self.socket = socket
        (self.backend, self.encoder, self.loop) = (backend, encoder, loop)
        watch = try loop.watch(self.socket.number, for: .readable, handle)
    }

    // MARK: Replies

    func reply(_ parameters: JSON) {
        holdsSecret = holdsSecret || parameters["answer"]?["text"] != nil
        // With room for all of it, no part is left behind in a smaller buffer.
        if holdsSecret { _ = output.room(for: 1 << 17) }
        finish(with: JSON(["parameters": parameters]))
    }

    func send(_ parameters: JSON, weight: Int) {
        output.append(message: JSON(["parameters": parameters, "continues": true]))
        backlog += weight
    }

    func show(_ parameters: JSON) {
        guard let call, call.wantsMore, !call.isOneway else { return }
        guard output.count < Self.outputLimit else { return postponed = parameters }
        postponed = nil
        send(parameters, weight: 1)
        requestShare()
    }

    func receive(_ event: Event, device: DeviceInfo?) {
        encoder.append(event, device: device, to: output)
        backlog += 1
    }

    func flush() {
        guard !output.isEmpty, !isBlocked else { return }
        guard let count = try? UnixSocket.send(output.bytes, to: socket.number) else { return close() }
        guard count < output.count else {
            output.removeAll()
            if holdsSecret { wipe() }
            return backlog = 0
        }
        backlog = max(1, Int(Int64(backlog) * Int64(output.count - count) / Int64(output.count)))
        output.removeFirst(count)
        isBlocked = true
        updateInterest()
    }

    func end(_ error: KeybusError?) {
        if let refusal = error?.refusal { output.append(message: VarlinkError(refusal).json) }
        flush()
        close()
    }

    private func finish(with message: JSON) {
        if call?.isOneway != true { output.append(message: message) }
        (call, postponed) = (nil, nil)
        // An answer that comes later, from a key, lets the calls behind it go on.
        // It goes out in the next turn, when its grab has ended.
        guard let ended = ticket.take() else { return }
        loop.soon { [self] in withExtendedLifetime(ended) { requestShare() } }
    }

    // MARK: Calls

    private func handle(_ readiness: EventLoop.Readiness) {
        if readiness.contains(.writable) {
            isBlocked = false
            flush()
            if let postponed { show(postponed) }
            output.shrink()
        }
        guard readiness.contains(.readable) || readiness.isDisjoint(with: .closed) else {
            // What it sent before it left is still served.
            return awaitsShare && call == nil && !isBlocked ? () : close()
        }
        if awaitsShare { updateInterest() } else { requestShare() }
    }

    private func requestShare() {
        guard !exchange(&awaitsShare, with: true) else { return }
        loop.share { [self] in
            awaitsShare = false
            if !isClosed { serve() }
        }
    }

    /// One share: a small read, and at most one call.
    private func serve() {
        flush()
        guard call == nil, !isBlocked else { return updateInterest() }
        if input.firstMessage(after: scanned) == nil, !hasInputEnded {
            scanned = input.count
            do { hasInputEnded = try socket.read(into: input, atMost: 4096) == 0 } catch {
                hasInputEnded = error.code != EAGAIN
            }
        }
        let message = input.firstMessage(after: scanned)
        guard message?.count ?? input.count <= Limit.request.value else {
            return end(Refusal.limitExceeded(.request).error)
        }
        if let message {
            answer(message)
            input.removeFirst(message.count + 1)
            scanned = 0
            input.shrink()
            flush()
        }
        guard call == nil, !isBlocked else { return updateInterest() }
        if message != nil, !input.isEmpty || hasInputEnded { return requestShare() }
        // A caller that has only stopped writing, as `socat` does, has had its replies by now.
        if hasInputEnded { close() } else { updateInterest() }
    }

    private func answer(_ message: UnsafeRawBufferPointer) {
        let parsed: VarlinkCall
        do { parsed = try VarlinkCall(parsing: message) } catch { return finish(with: VarlinkError(error).json) }
        call = parsed
        do {
            let ticket = try parsed.run(on: backend, for: self)
            if call != nil { self.ticket = ticket }
        } catch {
            finish(with: error.json)
        }
    }

    private func wipe() {
        output.removeAll()
        output.wipe()
        holdsSecret = false
    }

    private func updateInterest() {
        watch?.interest = isBlocked ? .writable : call == nil && !hasInputEnded && !awaitsShare ? .readable : []
    }

    /// The router may be in the middle of an event, so the rest waits until it has returned.
    private func close() {
        guard !exchange(&isClosed, with: true) else { return }
        loop.soon { [self] in
            watch = nil
            _ = ticket.take()
            if holdsSecret { wipe() }
            onClose()
        }
    }
}

import Glibc
import KeybusAPI
import KeybusCore
import KeybusEngine
import KeybusSystem

/// One client's connection: framing, the order of calls, and bounds on what it can make us hold.
final class VarlinkConnection: Caller {
    var onClose: () -> Void = {}
    private(set) var isTakingStep: Bool = false

    private let socket: Descriptor
    private let backend: any Backend
    private let test: TestDesk?
    private let encoder: EventCache
    private let loop: EventLoop
    private let input: ByteBuffer = ByteBuffer(capacity: 4096)
    private let output: ByteBuffer = ByteBuffer(capacity: 4096)
    private var watch: EventLoop.Watch?
    /// How many items in `output` are waiting for room in the socket.
    private var unsent: Int = 0
    private let pacer: ReplyPacer = ReplyPacer()
    /// How much of `input` is known to hold no end of a message.
    private var scanned: Int = 0
    /// The call in progress. A stream or an alert occupies the connection, and later calls wait.
    private var call: (wantsMore: Bool, isOneway: Bool)?
    private var streamCall: (any StreamCall)?
    private var spellsKeysPlainly: Bool = false
    private var stream: OpenStream?
    private var hasInputEnded: Bool = false
    private var awaitsTurn: Bool = false
    private var isBlocked: Bool = false
    private var isClosed: Bool = false
    private var holdsSecret: Bool = false

    /// Its own watch keeps the connection alive until it closes.
    init(_ socket: consuming Descriptor, backend: any Backend, test: TestDesk?, encoder: EventCache, loop: EventLoop)
        throws(SystemFailure)
    {
        self.socket = socket
        self.backend = backend
        self.test = test
        self.encoder = encoder
        self.loop = loop
        watch = try loop.watch(self.socket.number, for: .readable, handle)
    }

    /// Closes the stream, since the service is stopping. The end of the connection says that an alert or a pause is over.
    func stop() {
        if stream?.outlets.first?.shape.carriesInput == true { stream?.closeAtStop() } else { stream?.close() }
        pacer.take(all: true).forEach(encode)
        isBlocked = false
        flush()
    }

    /// Lets the connection go, once the loop has stopped. Gives its stream.
    func abandon() -> OpenStream? {
        isClosed = true
        call = nil
        watch = nil
        return stream.take()
    }

    // MARK: Replies

    var backlog: Int { unsent + pacer.backlog }

    func begin(_ call: any StreamCall) {
        streamCall = call
        spellsKeysPlainly = type(of: call).spellsKeysPlainly
    }

    func reply(_ parameters: JSON) {
        holdsSecret = holdsSecret || parameters["answer"]?["text"] != nil
        finish(with: JSON(["parameters": parameters]))
    }

    func receive(_ reply: Reply) {
        let (wasPacing, isInTurn) = (pacer.backlog > 0, pacer.admit(reply))
        if isInTurn { encode(reply) } else if !wasPacing { requestPacedTurn() }
    }

    private func requestPacedTurn() {
        loop.soon { [self] in
            guard !isClosed else { return }
            pacer.take(all: false).forEach(encode)
            flush()
            if pacer.backlog > 0 { requestPacedTurn() }
        }
    }

    private func encode(_ reply: Reply) {
        switch reply.item {
        case .fired(let fired): output.append(reply: fired, watch: reply.watch)
        case .key(let event) where spellsKeysPlainly: output.append(reply: event, watch: reply.watch)
        default: return encodeAsJSON(reply)
        }
        unsent += 1
    }

    /// This allocates, so keys and chords are written without it.
    @inline(never) private func encodeAsJSON(_ reply: Reply) {
        guard let call, let streamCall, let parameters = streamCall.spell(reply) else { return }
        guard !streamCall.isLast(reply.item) else { return self.reply(parameters) }
        guard call.wantsMore, !call.isOneway else { return }
        // No subscriber's flush covers a stream of alerts.
        if case .alert = reply.item { requestTurn() }
        output.append(message: JSON(["parameters": parameters, "continues": true]))
        unsent += reply.item.weight
    }

    func receive(key event: Event) {
        guard spellsKeysPlainly, pacer.backlog == 0 else { return receive(Reply(.key(event))) }
        encoder.append(event, to: output)
        unsent += 1
    }

    func receive(fired: Fired) {
        guard pacer.backlog == 0 else { return receive(Reply(.fired(fired))) }
        output.append(reply: fired)
        unsent += 1
    }

    func flush() {
        pacer.endTurn()
        guard !output.isEmpty, !isBlocked else { return }
        guard let count = try? UnixSocket.send(output.bytes, to: socket.number) else { return close() }
        guard count < output.count else {
            if holdsSecret { output.wipeFirst(count) } else { output.removeAll() }
            holdsSecret = false
            return unsent = 0
        }
        unsent = max(1, Int(Int64(unsent) * Int64(output.count - count) / Int64(output.count)))
        output.wipeFirst(count)
        isBlocked = true
        updateInterest()
    }

    func end(_ error: KeybusError?) {
        pacer.take(all: true).forEach(encode)
        if let error, error.refusal != nil { output.append(message: VarlinkError(error).json) }
        flush()
        close()
    }

    private func finish(with message: JSON) {
        if call?.isOneway != true { output.append(message: message) }
        call = nil
        streamCall = nil
        // An alert's answer comes later than its call, and lets the calls behind it go on. The answer is sent in the
        // next turn of the loop, when the alert's grab has ended.
        guard let ended = stream else { return }
        stream = nil
        loop.soon { [self] in withExtendedLifetime(ended) { requestTurn() } }
    }

    // MARK: Calls

    private func handle(_ readiness: EventLoop.Readiness) {
        if readiness.contains(.writable) {
            isBlocked = false
            flush()
            output.shrink()
        }
        guard readiness.contains(.readable) || readiness.isDisjoint(with: .closed) else {
            // The client has hung up, but the calls that it sent before that are still served. Until their turn, the
            // hang-up must not keep the loop spinning.
            if awaitsTurn, call == nil, !isBlocked { watch?.interest = .newsOnly } else { close() }
            return
        }
        if awaitsTurn { updateInterest() } else { requestTurn() }
    }

    private func requestTurn() {
        guard !awaitsTurn else { return }
        awaitsTurn = true
        loop.takeTurn { [self] in
            awaitsTurn = false
            if !isClosed { serve() }
        }
    }

    /// One turn: a small read, and at most one call.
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
        guard (message?.count ?? input.count) <= Limit.request.value else {
            return end(Refusal.limitExceeded(.request).error)
        }
        if let message {
            answer(message)
            input.wipeFirst(message.count + 1)
            scanned = 0
            input.shrink()
            flush()
        }
        guard call == nil, !isBlocked else { return updateInterest() }
        if message != nil, !input.isEmpty || hasInputEnded { return requestTurn() }
        // A caller that has only stopped writing, as `socat` does, has had its replies by now.
        if hasInputEnded { close() } else { updateInterest() }
    }

    private func answer(_ message: UnsafeRawBufferPointer) {
        let parsed: VarlinkCall
        do { parsed = try VarlinkCall(parsing: message) } catch {
            // A reply that nobody reads would be taken for that of the next call.
            if !error.isOneway { finish(with: VarlinkError(error.refusal.error).json) }
            return
        }
        call = (parsed.wantsMore, parsed.isOneway)
        do {
            let started = try run(parsed)
            if call != nil { stream = started }
        } catch {
            finish(with: error.json)
        }
    }

    private func run(_ call: VarlinkCall) throws(VarlinkError) -> OpenStream? {
        guard let method = Interface.method(named: call.method) else {
            if let test, let step = try step(in: call) { return take(step, on: test) }
            reply(try StandardMethods.reply(to: call, isTest: test != nil))
            return nil
        }
        guard !method.needsMore || (call.wantsMore && !call.isOneway) else {
            throw VarlinkError(
                standard: "ExpectedMore", JSON(["message": "This method streams. Call it with \"more\"."]))
        }
        do { return try method.serve(call.parameters, on: backend, for: self) } catch { throw VarlinkError(error) }
    }

    private func step(in call: VarlinkCall) throws(VarlinkError) -> TestStep? {
        do { return try TestStep(call) } catch { throw VarlinkError(error.error) }
    }

    private func take(_ step: TestStep, on test: TestDesk) -> OpenStream {
        isTakingStep = true
        let ticket = test.take(step) { [unowned self] outcome in
            isTakingStep = false
            switch outcome {
            case .success(let alert): reply(JSON(["alert": alert]))
            case .failure(let error): finish(with: VarlinkError(error).json)
            }
        }
        return OpenStream(awaiting: ticket)
    }

    private func updateInterest() {
        watch?.interest = isBlocked ? .writable : call == nil && !hasInputEnded && !awaitsTurn ? .readable : []
    }

    /// The router may be in the middle of an event, so the rest waits until it has returned.
    private func close() {
        guard !isClosed else { return }
        isClosed = true
        loop.soon { [self] in
            watch = nil
            _ = stream.take()
            onClose()
        }
    }
}

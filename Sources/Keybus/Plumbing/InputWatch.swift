import KeybusAPI
import KeybusCore

/// What one sequence of chords, of lines or of both has asked for, and the way of its replies to the consumer.
struct InputWatch: Sendable {
    struct Chords: Sendable {
        /// A chord that is given as text may be misspelt, which the sequence then throws.
        let list: Result<[Chord], KeybusError>
        let devices: [String]
        let debounce: Duration?
        let inFront: Bool
    }

    /// The application's closures. The keyboard's thread only passes them on: `KeyboardSequence` runs them.
    struct Handlers: @unchecked Sendable {
        var onDrop: ((Line.Drop) -> Void)?
        var onNotice: ((KeyEvent) -> Void)?
        var onCursor: ((String) -> Void)?
    }

    var chords: Chords?
    var lines: (options: Line.Options, devices: [String])?
    var handlers: Handlers

    /// - Parameter pick: Gives the sequence's element for an input, if it has one.
    func open<Element>(
        on backend: any Backend, feeding channel: Channel<Element>, log: WarningLog,
        pick: @escaping (Input) -> Element?
    ) throws(KeybusError) -> OpenStream {
        let asked = try chords?.list.get() ?? []
        let reader = Relay(to: channel) { forward($0, among: asked, to: channel, log: log, pick: pick) }
        switch (try chordsCall(for: asked), try linesCall()) {
        case (let chords?, let lines?):
            let both = try explaining { () throws(Refusal) in try WatchBindings([.chords(chords), .lines(lines)]) }
            return try backend.open(both, for: reader)
        case (let chords?, nil): return try backend.open(chords, for: reader)
        case (nil, let lines?): return try backend.open(lines, for: reader)
        case (nil, nil): throw KeybusError(.invalidArgument, "Nothing is asked for. Give chords, lines or both.")
        }
    }

    private func chordsCall(for asked: [Chord]) throws(KeybusError) -> WatchChords? {
        guard let chords else { return nil }
        var options = ChordRequest.Options(
            asked.map(\.description), devices: chords.devices,
            debounce: chords.debounce.map(Microseconds.init(clamping:)))
        options.wantsNotices = true
        options.isOnlyInFront = chords.inFront
        return WatchChords(try ChordRequest(options))
    }

    private func linesCall() throws(KeybusError) -> WatchLines? {
        guard let lines else { return nil }
        // Beside chords, the watch of the chords gives the notices. Both would give each of them twice.
        return try WatchLines(
            LineRequest(lines.options.base, dialect: .swift), devices: lines.devices,
            wantsNotices: handlers.onNotice != nil && chords == nil, after: lines.options.cursor)
    }

    private func forward<Element>(
        _ reply: Reply, among asked: [Chord], to channel: Channel<Element>, log: WarningLog, pick: (Input) -> Element?
    ) {
        let (handlers, cursor) = (handlers, reply.cursor?.text)
        func give(_ input: Input) {
            if let element = pick(input) { return channel.send(.element(element), weight: reply.item.weight) }
            guard case .drop(let drop) = input else { return }
            channel.send(.work { handlers.onDrop?(drop) ?? log.announce(drop.description) })
        }
        switch reply.item {
        case .fired(let fired): return give(.chord(FiredChord(fired, among: asked)))
        case .line(let line):
            line.warning.map(log.add)
            give(.line(Line(line, cursor: cursor)))
        case .dropped(let drop): give(.drop(Line.Drop(drop)))
        case .ready: break
        case .notice(let event, let device) where handlers.onNotice != nil:
            return channel.send(.work { handlers.onNotice?(KeyEvent(event, info: device)) })
        case .notice(let event, _) where event.kind == .lost && chords != nil:
            return channel.send(.work { log.announce("Events were lost, so a chord may be missing.") })
        case .obstacle(let obstacle) where obstacle.code == .refused:
            return channel.end(KeybusError(.notPermitted, obstacle.message))
        default: return
        }
        if let cursor, handlers.onCursor != nil { channel.send(.work { handlers.onCursor?(cursor) }) }
    }
}

extension Keyboard {
    func sequence<Element>(
        of watch: InputWatch, home: (any Actor)?, pick: @escaping @Sendable (Input) -> Element?
    ) -> KeyboardSequence<Element> {
        KeyboardSequence(worker: worker, home: home) { [log] backend, channel throws(KeybusError) in
            try watch.open(on: backend, feeding: channel, log: log, pick: pick)
        }
    }

    func watch(_ chords: [Chord], devices: [String], debounce: Duration? = nil, inFront: Bool) -> InputWatch.Chords {
        watch(.success(chords), devices: devices, debounce: debounce, inFront: inFront)
    }

    func watch(_ texts: [some StringProtocol], devices: [String], debounce: Duration? = nil, inFront: Bool)
        -> InputWatch.Chords
    {
        let chords = Result { () throws(KeybusError) in
            try texts.map { text throws(KeybusError) in try Chord(String(text)) }
        }
        return watch(chords, devices: devices, debounce: debounce, inFront: inFront)
    }

    private func watch(_ list: Result<[Chord], KeybusError>, devices: [String], debounce: Duration?, inFront: Bool)
        -> InputWatch.Chords
    {
        InputWatch.Chords(
            list: list, devices: devices, debounce: debounce ?? (isScript ? .zero : nil), inFront: inFront)
    }
}

import KeybusCore

/// Why a stream is closed by anything other than its own last item.
package enum Closing {
    /// The reader is stopping. The reader gets only the ups that it is owed.
    case finished
    /// Another stream takes its place at once.
    case replaced
    /// The service says itself that it is going. The reader gets the same as for `interrupted`.
    case stopping
    /// The service has gone. Whatever happens until it is back will be missing, but for the lines that a cursor can fetch.
    case interrupted
    /// No cursor will fetch what is missing, so a reader of lines must not wait to be told of its loss.
    case abandoned
    /// The reader's own alert is past its timeout, and the service is well but has not said so.
    case timedOut
}

/// What a stream has opened and not yet closed. This is the one piece that closes streams, for every front end.
struct Ledger {
    /// A stream that breaks this soon after a loss of all devices was closed by a service that said so itself.
    private static var stoppingTime: Microseconds { 5 * .second }

    private let content: StreamShape.Content
    private let owedUps: [Int?]
    private var held: [DeviceKey] = []
    private var flags: Modifiers = []
    /// The chords that have fired, each by the index of the `:up` that it is owed.
    private var openChords: [(up: Int, device: UInt32)] = []
    private var devices: [DeviceInfo] = []
    private var isPaused: Bool = false
    private var isInBackground: Bool = false
    private var alert: AlertState?
    /// The time of the last loss, if that was of all devices, and no press and no new stream has followed it.
    private var lastLoss: Microseconds?

    init(_ content: StreamShape.Content) {
        self.content = content
        owedUps = if case .chords(let request) = content { request.owedUps } else { [] }
        held.reserveCapacity(8)
        openChords.reserveCapacity(8)
    }

    mutating func record(key event: Event) {
        switch event.kind {
        case .down:
            held.append(DeviceKey(of: event))
            lastLoss = nil
        case .up: if let index = held.lastIndex(of: DeviceKey(of: event)) { held.remove(at: index) }
        case .repeat: break
        default: return
        }
        flags = event.flags
    }

    mutating func record(_ fired: Fired) {
        lastLoss = nil
        guard owedUps.indices.contains(fired.index), let up = owedUps[fired.index] else { return }
        let place = openChords.firstIndex { $0.up == up && $0.device == fired.device }
        if fired.index != up, place == nil { openChords.append((up, fired.device)) }
        if fired.index == up, let place { openChords.remove(at: place) }
    }

    mutating func record(_ item: Item) {
        switch item {
        case .key(let event): record(key: event)
        case .fired(let fired): record(fired)
        case .notice(let event, let device): record(notice: event, device: device)
        case .alert(let state): alert = state
        case .answer: alert = nil
        case .ready: lastLoss = nil
        case .line, .dropped, .obstacle: break
        }
    }

    /// The items that close the stream. Recording each of them leaves the ledger empty.
    func closingItems(_ closing: Closing, at time: Microseconds) -> [Item] {
        switch closing {
        case .finished: ups(at: time)
        case .replaced: ups(at: time) + notices(at: time)
        case .stopping where isOfLines, .interrupted where isOfLines: Array(notices(at: time).dropFirst())
        case .interrupted where hasJustToldOfStop(at: time): Array(notices(at: time).dropFirst())
        case .stopping, .interrupted: ups(at: time) + notices(at: time) + lostItems(at: time)
        case .abandoned: isOfLines ? notices(at: time) + lostItems(at: time) : []
        case .timedOut: alert.map { [.answer(AlertAnswer(index: -1, reason: .timeout), to: $0)] } ?? []
        }
    }

    private mutating func record(notice event: Event, device: DeviceInfo?) {
        switch event.kind {
        case .attached: if let device { devices.append(device) }
        case .lost: lastLoss = event.device == 0 && event.count == 0 ? event.time : nil
        case .detached: devices.removeAll { $0.id == event.device }
        case .paused, .resumed: isPaused = event.kind == .paused
        case .background, .foreground: isInBackground = event.kind == .background
        default: break
        }
    }

    private func hasJustToldOfStop(at time: Microseconds) -> Bool {
        guard let lastLoss, held.isEmpty, openChords.isEmpty else { return false }
        return time - lastLoss < Self.stoppingTime
    }

    private var isOfLines: Bool { if case .lines = content { true } else { false } }

    private func ups(at time: Microseconds) -> [Item] {
        if case .chords(let request) = content {
            return openChords.map { up, device in
                .fired(Fired(request.options.chords[up], index: up, time: time, device: device, isSynthetic: true))
            }
        }
        var flags = flags
        return held.map { press in
            flags = flags.releasing(press.key).subtracting(.keypad)
            if press == held.last { flags.formIntersection(.locks) }
            return .key(.syntheticUp(of: press.key, device: press.device, flags: flags, at: time))
        }
    }

    private func notices(at time: Microseconds) -> [Item] {
        var items: [Item] = [.notice(Event(.lost, time: time), nil)]
        items += devices.map { .notice(Event(.detached, time: time, device: $0.id), $0) }
        // The next stream says so again if either of these still holds.
        if isPaused { items.append(.notice(Event(.resumed, time: time), nil)) }
        if isInBackground { items.append(.notice(Event(.foreground, time: time), nil)) }
        return items
    }

    /// How a reader that gets no notices learns that the service has gone.
    private func lostItems(at time: Microseconds) -> [Item] {
        switch content {
        case .lines: [.dropped(LineDrop(.lostEvents, device: 0, at: time))]
        case .topAlert: [.alert(nil)]
        case .events, .chords, .question, .hold: []
        }
    }
}

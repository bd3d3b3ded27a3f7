import KeybusCore
import KeybusInput

/// Passes the decoders' events to the alerts and to each subscriber's view. Every front end shares it.
package final class Hub {
    private final class Subscription {
        @exclusivity(unchecked) var view: StreamView
        /// The view's own answer, kept here because asking it copies the view.
        @exclusivity(unchecked) var needsCatchUp: Bool = false
        let sink: any EventSink

        init(view: StreamView, sink: any EventSink) { (self.view, self.sink) = (view, sink) }

        // Inlined into a loop, these would each retain the sink.
        @inline(never) func flush() { sink.flush() }

        @inline(never) func offer(_ event: Event, _ exposure: Exposure, slot: Int) {
            switch view.judge(event, exposure, slot: slot, backlog: sink.backlog) {
            case .withhold: return
            case .drop: needsCatchUp = true
            case .send: sink.receive(event, device: nil)
            case .sendAfterLoss:
                view.settleLoss(at: event.time, emit: sink.receive)
                sink.receive(event, device: nil)
            }
        }
    }

    package let timeline: Timeline
    package let alerts: AlertDesk
    /// The recording's time, while one is the source. Live events are on the timeline's own clock.
    @exclusivity(unchecked) package var recordingTime: Microseconds?

    private let seat: Seat
    /// Indexed by slot.
    private var decoders: [Decoder?] = []
    @exclusivity(unchecked) private var subscriptions: [Subscription] = []
    private var pausers: [(id: Int, client: Client)] = []
    private var lastPauser: Int = 0
    /// Typing up to this time is hidden, even if it is read only after the pause has ended.
    @exclusivity(unchecked) private var hiddenUntil: Microseconds = .min
    /// The groups of every device so far, since one that is unplugged may come back.
    private var deviceGroups: Set<UInt32> = []

    package init(keymap: Keymap, timeline: Timeline) throws(KeybusError) {
        self.timeline = timeline
        seat = try Seat(keymap)
        alerts = AlertDesk(timeline: timeline)
    }

    package var keymap: Keymap { seat.translator.keymap }
    package var devices: [DeviceInfo] { present.map(\.device) }
    package var isPaused: Bool { !pausers.isEmpty }
    package var now: Microseconds { recordingTime ?? timeline.now }

    func devices(matching patterns: [String]) -> [DeviceInfo] {
        devices.filter { $0.identity.isSelected(by: patterns) }
    }

    /// Whether any alert or subscriber is waiting for keys.
    var hasListeners: Bool {
        !alerts.isEmpty || subscriptions.contains { $0.view.filter.wantsKeys }
    }

    var largestBacklog: Int { subscriptions.reduce(0) { max($0, $1.sink.backlog) } }

    private var present: [Decoder] { decoders.compactMap { $0 }.sorted { $0.device.id < $1.device.id } }

    // MARK: Sources

    /// - Parameter ownSeat: For a dedicated device, which shares no modifiers.
    package func attach(_ device: DeviceInfo, ownSeat: Seat? = nil) throws(Refusal) -> Decoder {
        let slot = decoders.firstIndex { $0 == nil } ?? decoders.count
        try Limit.devices.check(slot + 1)
        let decoder = Decoder(device: device, slot: slot, seat: ownSeat ?? seat, hub: self)
        if slot == decoders.count { decoders.append(decoder) } else { decoders[slot] = decoder }
        if let group = device.group { deviceGroups.insert(group.id) }
        forEachView { $0.attach(device, slot: slot, at: now, backlog: $1.backlog, emit: $1.receive) }
        // A reader of typing may have been waiting for this device, only to find that it may not see it.
        for subscription in subscriptions where subscription.view.filter.asksForTyping {
            let patterns = subscription.view.filter.devices
            guard !patterns.isEmpty, devices(matching: patterns).map(\.id) == [device.id]
            else { continue }
            do { try checkTyping(for: subscription.view.client, devices: patterns) } catch {
                subscription.sink.refuse(error)
            }
        }
        return decoder
    }

    package func detach(_ decoder: Decoder) {
        decoder.releaseAllKeys(at: now)
        decoder.cancelSequence()
        decoders[decoder.slot] = nil
        forEachView { $0.detach(slot: decoder.slot, at: now, emit: $1.receive) }
    }

    /// Gives every held key its synthetic up, ahead of the source's end.
    package func releaseAllKeys() {
        for decoder in present { decoder.releaseAllKeys(at: now) }
    }

    package func end(_ error: KeybusError?) {
        flush()
        alerts.fail(with: error ?? KeybusError(.recordingEnded, "The recording ended with no answer."))
        for subscription in subscriptions { subscription.sink.end(error) }
        // Those who only follow the devices stay, for a recording that is played again.
        subscriptions.removeAll { $0.view.filter.wantsKeys }
    }

    func hides(_ decoder: Decoder, at time: Microseconds) -> Bool { time <= hiddenUntil && !decoder.device.isDedicated }

    func publish(_ event: Event, _ exposure: Exposure, from decoder: Decoder) {
        broadcast(event, exposure, slot: decoder.slot)
        // `==` on another module's enum is a generic call, where a pattern is one comparison.
        switch (event.kind, exposure, decoder.hasHiddenTyping) {
        case (.down, .nobody, _), (.down, _, true): noteDuringPause(event, exposure, from: decoder)
        default: break
        }
        if !alerts.isEmpty {
            alerts.receive(event, from: decoder.device, at: recordingTime == nil ? event.time : timeline.now)
        }
    }

    /// - Parameter decoder: Nil if the loss may be any device's.
    func publish(loss: Event, from decoder: Decoder?) {
        alerts.noteLoss(loss)
        forEachView { $0.lose(loss, slot: decoder?.slot, backlog: $1.backlog, emit: $1.receive) }
    }

    /// Sends what the sinks hold, and brings up to date those that have room again.
    package func flush() {
        for subscription in subscriptions {
            subscription.flush()
            if subscription.needsCatchUp { catchUp(subscription) }
        }
    }

    @inline(never) private func catchUp(_ subscription: Subscription) {
        guard subscription.sink.backlog <= Limit.backlog.value / 2 else { return }
        subscription.view.catchUp(isPaused: isPaused, at: now, emit: subscription.sink.receive)
        subscription.needsCatchUp = false
        subscription.sink.flush()
    }

    @inline(__always) private func broadcast(_ event: Event, _ exposure: Exposure, slot: Int) {
        for subscription in subscriptions { subscription.offer(event, exposure, slot: slot) }
    }

    private func forEachView(_ body: (inout StreamView, any EventSink) -> Void) {
        for subscription in subscriptions {
            body(&subscription.view, subscription.sink)
            subscription.needsCatchUp = subscription.view.needsCatchUp
        }
    }

    // MARK: Clients

    /// The sink gets the opening events before this returns, and is held until the ticket is released.
    package func subscribe(_ filter: EventFilter, for client: Client, sink: any EventSink) throws(Refusal) -> Ticket {
        try filter.validate()
        if filter.asksForTyping { try checkTyping(for: client, devices: filter.devices) }
        let subscription = Subscription(view: StreamView(client: client, filter: filter), sink: sink)
        for decoder in present {
            subscription.view.attach(decoder.device, slot: decoder.slot, at: now, backlog: 0, emit: sink.receive)
        }
        sink.receive(Event(.ready, time: now), device: nil)
        subscription.view.setPaused(isPaused, at: now, backlog: 0, emit: sink.receive)
        subscriptions.append(subscription)
        sink.flush()
        return Ticket { [self] in
            subscriptions.removeAll { $0 === subscription }
        }
    }

    /// Refuses a client that could see no typing on the devices that the patterns select.
    private func checkTyping(for client: Client, devices patterns: [String]) throws(Refusal) {
        let selected = devices(matching: patterns)
        if client.seesAllTyping || selected.contains(where: client.seesTyping) { return }
        // A device that is waited for may turn out to have one of the client's groups.
        if patterns.isEmpty ? !deviceGroups.isDisjoint(with: client.groups) : selected.isEmpty { return }
        let groups = Set(selected.map { $0.group?.name ?? Group.typing })
        throw .notPermitted(group: groups.count == 1 ? groups.first ?? Group.typing : Group.typing)
    }

    package func status(for client: Client) -> ServiceStatus {
        func listener(_ other: Client, isPausing: Bool, lost: Int64) -> ServiceStatus.Listener {
            let seesTyping = other.seesAllTyping || !deviceGroups.isDisjoint(with: other.groups)
            // What a stalled reader of typing has lost is a count of typing.
            let mayKnowLoss = client.seesAllTyping || !seesTyping || other.pid == client.pid
            return ServiceStatus.Listener(
                pid: Int64(other.pid), uid: Int64(other.uid), command: other.command, seesTyping: seesTyping,
                isPausing: isPausing,
                lost: mayKnowLoss ? lost : 0)
        }
        let listeners =
            subscriptions.map { listener($0.view.client, isPausing: false, lost: $0.view.totalLost) }
            + pausers.map { listener($0.client, isPausing: true, lost: 0) }
        return ServiceStatus(
            version: keybusVersion, layout: keymap.layout.description, isPaused: isPaused, alerts: Int64(alerts.count),
            listeners: listeners)
    }

    // MARK: Pauses

    /// Withholds typing from everyone until the ticket is released.
    package func pause(for client: Client) -> Ticket {
        lastPauser += 1
        pausers.append((lastPauser, client))
        if pausers.count == 1 { pauseChanged() }
        return Ticket { [self, id = lastPauser] in
            pausers.removeAll { $0.id == id }
            if !isPaused { pauseChanged() }
        }
    }

    private func pauseChanged() {
        hiddenUntil = isPaused ? .max : recordingTime == nil ? now : .min
        // A dead key from inside the pause must not show in the first letter after it.
        seat.translator.cancelSequence()
        var flags = seat.flags
        for decoder in present where isPaused && !decoder.device.isDedicated {
            for key in decoder.published where !key.isCommand {
                flags = flags.releasing(key)
                broadcast(
                    .syntheticUp(of: key, device: decoder.device.id, flags: flags, at: now), .nobody,
                    slot: decoder.slot)
            }
        }
        forEachView { $0.setPaused(isPaused, at: now, backlog: $1.backlog, emit: $1.receive) }
        for decoder in present where !isPaused { reportCutLine(of: decoder) }
        flush()
    }

    @inline(never) private func noteDuringPause(_ down: Event, _ exposure: Exposure, from decoder: Decoder) {
        if down.key.isEnter {
            decoder.hasHiddenTyping = false
        } else if exposure == .nobody {
            decoder.hasHiddenTyping = !down.text.endsLine
        }
        guard !isPaused else { return }
        decoder.cancelSequence()
        reportCutLine(of: decoder)
    }

    /// Tells readers of lines that the next line lacks its start. They can't tell that from the keys that they see.
    private func reportCutLine(of decoder: Decoder) {
        guard decoder.hasHiddenTyping else { return }
        decoder.hasHiddenTyping = false
        let loss = Event(.lost, time: now, device: decoder.device.id)
        forEachView {
            if $0.filter.isForLines { $0.lose(loss, slot: decoder.slot, backlog: $1.backlog, emit: $1.receive) }
        }
    }
}

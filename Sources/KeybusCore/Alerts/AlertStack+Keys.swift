extension AlertStack {
    /// Takes a key while no alert is open, since typing that began earlier must not answer one. It allocates nothing.
    /// - Parameter now: When the key moved, on the clock of the other calls.
    package mutating func overhear(_ event: Event, at now: Microseconds) {
        guard let place = trails.firstIndex(where: { $0.device == event.device }) else { return }
        trails[place].record(event, at: now)
    }

    /// - Parameters:
    ///   - isScanned: Whether the key is a part of a scan, or of a scan's suffix.
    ///   - now: When the key moved, on the clock of the other calls.
    package mutating func receive(_ event: Event, from device: DeviceInfo, isScanned: Bool, at now: Microseconds)
        -> AlertUse
    {
        guard event.kind.isKey, let trail = trails.first(where: { $0.device == device.id }) else { return .none }
        // What was due before this key comes first, even if its timer has not fired yet.
        if let choice = choices.ripe(before: event) { make(choice, at: now) }
        if !event.isSynthetic, event.kind == .up, event.key.cancels || !choices.isEmpty { expire(at: now) }
        // Holding Esc counts on any device, since the only keyboard may be dedicated.
        if event.key.cancels { hatch.follow(event) }
        if !alerts.isEmpty, event.key.cancels || clearances[device.id] != nil { hasNews = true }
        startField(at: now)

        var use = AlertUse.none
        if event.kind == .up {
            release(event, at: now)
        } else {
            use = take(AlertPress(event, on: device, isScanned: isScanned, behind: trail), at: now)
        }
        // The alert's own character keys are no typing.
        if use != .choosing { overhear(event, at: now) }
        return use
    }

    package mutating func lose(_ loss: Event) {
        choices.forget(across: loss)
        if let top, loss.device == 0 || grabs.contains(loss.device) { alerts[top].field?.doubt() }
    }

    /// No more keys will come, so a character key has had its silence.
    package mutating func endInput(at now: Microseconds) {
        if let choice = choices.ripe(at: .max - 1) { make(choice, at: now) }
    }

    mutating func make(_ choice: Choices.Choice, at now: Microseconds) {
        guard let top else { return choices = Choices() }
        choose(choice.index ?? alerts[top].focus.index, of: top, reason: choice.reason, at: now)
    }

    /// Lets each device into the top prompt once its keys count. One that is in the middle of a line by then gives only
    /// the rest of that line.
    mutating func startField(at now: Microseconds) {
        guard let top, let live = alerts[top].field?.liveDevices, now >= armedAt else { return }
        for trail in trails where grabs.contains(trail.device) && !live.contains(trail.device) {
            guard scene.claims[trail.device]?.claim == .held else { continue }
            alerts[top].field?.liveDevices.insert(trail.device)
            if let typed = trail.openLine, now - typed < KeyTrail.restTime { alerts[top].field?.doubt() }
        }
    }

    private mutating func release(_ up: Event, at now: Microseconds) {
        // The device was suspended or unplugged, so the field may lack a character.
        if up.isSynthetic, let top, alerts[top].field?.typists.contains(up.device) == true {
            alerts[top].field?.doubt()
        }
        let choice = choices.release(up, at: now)
        if let choice { make(choice, at: now) }
    }

    private mutating func take(_ given: AlertPress, at now: Microseconds) -> AlertUse {
        guard let top else { return .none }
        var press = given
        let event = press.event
        if endsGrab(press, of: alerts[top].request) {
            if event.kind == .down, !press.isBounce { choices.add(alerts[top].escape(by: event)) }
            return press.isAmidTyping ? .none : .steering
        }
        if event.kind == .down { alerts[top].focus.undoMoves(ifScanBeginsWith: press) }
        let sequel = choices.follow(press)
        if press.device.isDedicated, clearances[event.device] == nil {
            watchForLoneEscape(press, of: top)
            return .none
        }
        guard sequel != .absorbed else { return event.isCharacter ? .choosing : .steering }
        press.followsOwnCharacter = sequel == .typing
        if press.followsOwnCharacter { alerts[top].field?.doubt() }

        guard let clearance = clearance(for: event, of: alerts[top].request, at: now) else {
            let isMissed = event.kind == .down && event.isCharacter
            if isMissed, alerts[top].field?.liveDevices.contains(event.device) == true { alerts[top].field?.doubt() }
            return .none
        }
        press.event = clearance.censor(event)
        if event.kind == .down { alerts[top].prolong(at: now) }
        let effect = alerts[top].take(press)
        if let choice = effect.choice { choices.add(choice) }
        return effect.use
    }

    /// Esc on any shared keyboard ends a grab, whatever is held and whichever devices the alert listens to.
    private func endsGrab(_ press: AlertPress, of request: AlertRequest) -> Bool {
        let key = press.event.key
        return request.grabs && key.cancels && (key == .escape || request.keys[key] == nil)
            && (!press.device.isDedicated || clearances[press.device.id] != nil)
    }

    /// The only keyboard may be a dedicated one that the alert doesn't name. A scanner can send Esc too, so there it ends
    /// a grab only with no typing around it.
    private mutating func watchForLoneEscape(_ press: AlertPress, of top: Int) {
        guard alerts[top].request.grabs, press.event.key == .escape, press.event.kind == .down else { return }
        guard !press.isScanned, !press.isAmidTyping, !press.isBounce else { return }
        var choice = alerts[top].escape(by: press.event)
        choice.needsSilence = true
        choices.add(choice)
    }

    /// What the top alert's owner may see of the press. Nil if the press doesn't count for the alert.
    private func clearance(for event: Event, of request: AlertRequest, at now: Microseconds) -> Clearance? {
        guard now >= armedAt, let clearance = clearances[event.device], clearance.allows(event) else { return nil }
        let isUnderGrab = scene.claims[event.device].map { $0.claim == .held && $0.since <= event.time } == true
        return isUnderGrab || !request.grabs ? clearance : nil
    }
}

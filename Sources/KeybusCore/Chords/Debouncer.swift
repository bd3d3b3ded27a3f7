/// Takes out the bounce of a contact, and the echo of one press on a second node. It allocates nothing once it has room.
///
/// Where a release matters it is held back, to see whether its key comes down again. Later events wait behind it, so the
/// order is kept.
package struct Debouncer {
    /// A press that is under way, or that ended so lately that the next down may be its bounce or its echo.
    private struct Press {
        let key: DeviceKey
        let start: Microseconds
        var end: Microseconds?
        /// True for an echo or a bounce, none of whose events pass.
        let isVoid: Bool
    }

    private let plan: DebouncePlan
    private let devices: KnownDevices
    private let waiting: WaitingEvents
    private var queue: [WaitingEvents.Place] = []
    private var presses: [Press] = []

    package init(_ plan: DebouncePlan, devices: KnownDevices, waiting: WaitingEvents) {
        self.plan = plan
        self.devices = devices
        self.waiting = waiting
    }

    /// The time of the release that is held back. Later stages must not treat any time after it as past.
    package var waitingSince: Microseconds? { queue.first.map { waiting[$0].time } }
    package var deadline: Microseconds? { waitingSince.map { $0 + plan.span } }

    package mutating func reserveRoom() {
        waiting.reserveRoom()
        queue.reserveCapacity(16)
        presses.reserveCapacity(16)
    }

    /// Goes on with the presses that another debouncer has seen, or with none.
    package mutating func takeOver(from earlier: Debouncer?) {
        queue.forEach(waiting.letGo)
        queue.empty()
        presses.empty()
        guard let earlier else { return }
        for place in earlier.queue { queue.append(waiting.hold(earlier.waiting[place])) }
        for press in earlier.presses { presses.append(press) }
    }

    package mutating func receive(_ event: Event, emit: (Event) -> Void) {
        guard !queue.isEmpty || mustWait(event, at: event.time) else { return pass(event, emit: emit) }
        enqueue(event)
        advance(to: queue.count > Limit.backlog.value ? .max : event.time, emit: emit)
    }

    @inline(never) package mutating func advance(to time: Microseconds, emit: (Event) -> Void) {
        let count = queue.firstIndex { mustWait(waiting[$0], at: time) } ?? queue.count
        for index in 0..<count {
            pass(waiting[queue[index]], emit: emit)
            waiting.letGo(queue[index])
        }
        queue.removeFirst(count)
    }

    @inline(never) private mutating func enqueue(_ event: Event) {
        guard let index = releaseThatBounces(into: event) else { return queue.append(waiting.hold(event)) }
        waiting.letGo(queue.remove(at: index))
    }

    /// The place in the queue of a release that this down takes back.
    private func releaseThatBounces(into down: Event) -> Int? {
        guard down.kind == .down,
            let index = queue.lastIndex(where: { DeviceKey(of: waiting[$0]) == DeviceKey(of: down) })
        else { return nil }
        let last = waiting[queue[index]]
        return mustWait(last, at: down.time) && last.time != down.time ? index : nil
    }

    private func mustWait(_ event: Event, at time: Microseconds) -> Bool {
        event.kind == .up && !event.isSynthetic && time < event.time + plan.span && plan[event.key] == .holdsRelease
    }

    private mutating func pass(_ event: Event, emit: (Event) -> Void) {
        guard event.kind.isKey else { return emit(event) }
        let key = DeviceKey(of: event)
        if event.kind == .down {
            guard let care = plan[event.key] else { return emit(event) }
            let isVoid = presses.contains { isEcho(event, of: $0) || (care == .ignoresDown && isBounce(event, of: $0)) }
            remember(Press(key: key, start: event.time, end: nil, isVoid: isVoid))
            if !isVoid { emit(event) }
        } else if let index = presses.firstIndex(where: { $0.key == key && $0.end == nil }) {
            if !presses[index].isVoid { emit(event) }
            guard event.kind == .up else { return }
            if event.isSynthetic { presses.remove(at: index) } else { presses[index].end = event.time }
        } else {
            emit(event)
        }
    }

    /// It takes the place of its key's last press, or else of one that is too old to matter.
    private mutating func remember(_ press: Press) {
        let memory = max(plan.span, DebouncePlan.usualSpan)
        let place =
            presses.firstIndex { $0.key == press.key }
            ?? presses.firstIndex { abs(press.start - ($0.end ?? press.start)) >= memory }
        if let place { presses[place] = press } else { presses.append(press) }
    }

    /// A remote puts the up and the down of a quick second press into one frame, which no contact does.
    private func isBounce(_ down: Event, of press: Press) -> Bool {
        guard press.key == DeviceKey(of: down), let end = press.end else { return false }
        return down.time > end && down.time < end + plan.span
    }

    @inline(never) private func isEcho(_ down: Event, of press: Press) -> Bool {
        guard press.key.key == down.key, press.key.device != down.device, !press.isVoid else { return false }
        let distance = abs(down.time - press.start)
        return (plan.joinsAnyDevices && distance < plan.span)
            || (distance < DebouncePlan.usualSpan && devices.mayEcho(press.key.device, down.device))
    }
}

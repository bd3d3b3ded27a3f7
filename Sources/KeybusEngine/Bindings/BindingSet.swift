import KeybusAPI
import KeybusCore
import KeybusSystem

/// The stages of one `WatchBindings`.
///
/// They open over several turns of the loop, and say nothing meanwhile. Then the stream goes live in one step, in which
/// it takes over from the earlier stream of its series. So each press and each scan is on exactly one of the two.
final class BindingSet {
    /// A user's streams of one name.
    struct Series: Hashable {
        let user: UInt32
        let name: String
    }

    /// The watches of chords with these settings share one stage.
    private struct ChordScope: Hashable {
        let devices: [String]
        let isOnlyInFront: Bool
    }

    private struct ChordGroup {
        let feed: Feed
        let outlet: Outlet
        let rule: ChordRule
        var chords: Set<Chord> = []
        var stage: Stage?
        var ticket: Ticket?
    }

    private struct LineWatch {
        let index: Int
        let filter: EventFilter
        let options: LineOptions
        let feed: Feed
        /// Shared with the next stream, if that has the same watch.
        let stream: LineStream
    }

    private enum Phase { case waiting, opening, live, retired, closed }

    /// A longer silence ends a scan, unless a watch's settings allow more.
    private static var usualSilence: Microseconds { 250 * .millisecond }

    /// How long a reload waits for the stream that it replaces.
    private static var patience: Microseconds { 5 * .second }

    /// A reload looks less and less often whether the earlier stream has been read.
    private static var retryDelays: ClosedRange<Microseconds> { (5 * .millisecond)...(200 * .millisecond) }

    /// Each watch of lines keeps its own state for each device that it reads.
    private static var readings: Limit {
        Limit("devices in all watches of lines together", 2048, advice: "Name the devices of each watch of lines.")
    }

    let outbox: BindingOutbox
    private let engine: Engine
    private let backend: LocalBackend
    private let client: Client
    private let call: WatchBindings.Options
    private let series: Series?
    private var phase: Phase = .opening
    private var search: ObstacleSearch
    private var groups: [ChordScope: ChordGroup] = [:]
    private var unopened: [ChordScope] = []
    private var lines: [LineWatch] = []
    private var openLineCount: Int = 0
    private var readingCount: Int = 0
    /// What the stages have said while opening.
    private var early: [Reply] = []
    /// For each device, its place at the latest line or drop.
    private var lineEnds: [UInt32: Microseconds] = [:]
    /// The reloads that began and ended this stream's time.
    private var start: ScanHandover?
    private var finish: ScanHandover?
    /// What ended it before `open` returned.
    private var failure: KeybusError?
    private var isInOpen: Bool = false
    private lazy var timer: Timeline.Timer = router.timeline.timer { [unowned self] in
        switch phase {
        case .waiting: takeSteps()
        case .opening: goLive()
        default: lookAtScans()
        }
    }
    /// It waits for a client to read, which takes real time whatever the clock of the keys is.
    private lazy var retryTimer: Timeline.Timer = engine.loop.timeline.timer { [unowned self] in goLive() }
    private var retryDelay: Microseconds = 0

    init(_ call: WatchBindings.Options, for client: Client, on engine: Engine, to outlets: [Outlet]) {
        self.call = call
        self.client = client
        self.engine = engine
        backend = engine.backend(for: client)
        series = call.series.map { Series(user: client.uid, name: $0) }
        search = ObstacleSearch(on: backend)
        outbox = BindingOutbox(outlets)
    }

    private var router: Router { engine.router }
    private var rival: BindingSet? { series.flatMap { engine.liveBindings[$0] } }
    private var predecessor: BindingSet? { call.isAgain ? nil : rival }

    // MARK: Opening

    func open() throws(KeybusError) -> Ticket {
        try engine.source.prepareForListener()
        if !client.seesAllTyping { engine.refreshAnnouncedDevices() }
        if let series, call.number > 0, !call.isAgain, rival == nil {
            // The service has restarted during a reload. Only the earlier stream has the cursors, so that must be back first.
            phase = .waiting
            engine.waitingBindings[series] = self
            timer.set(after: Self.patience)
        } else {
            isInOpen = true
            takeSteps()
            isInOpen = false
        }
        if let failure { throw failure }
        return Ticket { [self] in close() }
    }

    private func takeSteps() {
        stopWaiting()
        phase = .opening
        engine.loop.spread { [self] in
            guard phase == .opening else { return false }
            do throws(KeybusError) { return try takeStep() } catch {
                if isInOpen { failure = error } else { outbox.end(error, at: router.now) }
                close()
                return false
            }
        }
    }

    private func stopWaiting() {
        timer.deadline = nil
        retryTimer.deadline = nil
        if let series, engine.waitingBindings[series] === self { engine.waitingBindings[series] = nil }
    }

    /// False after the last step.
    private func takeStep() throws(KeybusError) -> Bool {
        let hasMore = try search.step(through: call.watches, use: add)
        try explaining { () throws(Refusal) in try Self.readings.check(readingCount) }
        guard !hasMore else { return true }
        if openLineCount < lines.count {
            let isOpening = lines[openLineCount].stream.step()
            if !isOpening { openLineCount += 1 }
            return true
        }
        guard let scope = unopened.last else {
            goLive()
            return false
        }
        unopened.removeLast()
        openGroup(scope)
        return true
    }

    private func add(_ watch: WatchBindings.Watch, at index: Int) {
        switch watch {
        case .chords(let call): add(call.request, passesKeys: false, at: index)
        case .keys(let call): add(call.request, passesKeys: true, at: index)
        case .lines(let call): add(call, through: watch.filter, shape: watch.shape, at: index)
        }
    }

    /// A watch that the earlier stream has too keeps its stage, with its half-read lines and all that it remembers.
    private func add(_ call: WatchLines, through filter: EventFilter, shape: StreamShape, at index: Int) {
        readingCount += router.devices.count { filter.selects($0) }
        let known = predecessor?.lines.first { earlier in
            earlier.filter.devices == filter.devices && earlier.options == call.options.lines
                && !lines.contains { $0.feed === earlier.feed }
        }
        let feed = known?.feed ?? Feed(for: self, watch: index, hasNotices: shape.hasNotices, makesLines: true)
        let stream =
            known?.stream
            ?? engine.cursors.watchLines(
                call.request, through: filter, after: call.options.after, for: client, to: Outlet(shape, for: feed))
        lines.append(LineWatch(index: index, filter: filter, options: call.options.lines, feed: feed, stream: stream))
    }

    private func add(_ request: ChordRequest, passesKeys: Bool, at index: Int) {
        let scope = ChordScope(devices: request.options.devices, isOnlyInFront: request.options.isOnlyInFront)
        if groups[scope] == nil {
            let feed = Feed(for: self, watch: index, hasNotices: false, makesLines: false)
            let outlet = Outlet(StreamShape(.events), for: feed)
            let rule = ChordRule(namesDevices: !scope.devices.isEmpty, outlet: outlet)
            groups[scope] = ChordGroup(feed: feed, outlet: outlet, rule: rule)
            unopened.append(scope)
        }
        groups[scope]?.chords.formUnion(request.chords.map(\.base))
        guard let group = groups[scope] else { return }
        group.rule.add(request, passesKeys: passesKeys, at: index)
        if !group.feed.hasNotices, passesKeys || request.options.wantsNotices {
            group.feed.hasNotices = true
            group.feed.watch = index
        }
    }

    private func openGroup(_ scope: ChordScope) {
        guard let group = groups[scope] else { return }
        var filter = EventFilter(devices: scope.devices)
        filter.chords = Array(group.chords)
        filter.passesOtherKeys = true
        filter.isOnlyInFront = scope.isOnlyInFront
        filter.toleratesRefusal = true
        backend.openDevices(for: filter)
        let ticket = router.add(filter, for: client, rule: group.rule, outlet: group.outlet)
        groups[scope]?.ticket = ticket
        groups[scope]?.stage = router.subscribers.stages.last
        groups[scope]?.chords = []
    }

    // MARK: Going live

    private func goLive() {
        if let rival, rival.call.number > call.number { return handOver() }
        let earlier = predecessor
        // The client must be able to read all of the earlier stream by the time that this one is ready.
        earlier?.outbox.flush()
        if let earlier, earlier.outbox.backlog > 0 {
            retryDelay = min(max(2 * retryDelay, Self.retryDelays.lowerBound), Self.retryDelays.upperBound)
            return retryTimer.set(after: retryDelay)
        }
        if earlier?.start?.borders.isSettled == false { return timer.set(after: 5 * .millisecond) }
        if let earlier { takeOver(from: earlier) } else { rival?.handOver() }
        phase = .live
        if let series { engine.liveBindings[series] = self }
        // A cursor says that the reader has had all before it, so `ready` has the one from ahead of the lines that follow.
        let skipsLines = earlier?.lines.isEmpty == false
        let cursors = lines.map { ($0.index, skipsLines ? $0.feed.cursor : $0.feed.firstCursor) }
        let cursorOfWatch = Dictionary(uniqueKeysWithValues: cursors)
        for index in 0..<call.watches.count {
            outbox.send(Reply(.ready(at: router.now), watch: index, cursor: cursorOfWatch[index] ?? nil))
        }
        for (watch, obstacle) in search.found {
            outbox.send(Reply(.obstacle(obstacle), watch: watch, cursor: cursorOfWatch[watch] ?? nil))
        }
        for reply in exchange(&early, with: []) { outbox.send(reply) }
        earlier?.retire()
        outbox.flush()
        if let series { engine.waitingBindings[series]?.takeSteps() }
    }

    /// Keeps an item for when the stream goes live, unless it is the earlier stream's to give.
    private func hold(_ reply: Reply, from feed: Feed) {
        let scope = feed.makesLines || predecessor == nil ? nil : groups.first { $0.value.feed === feed }?.key
        guard predecessor?.covers(reply.item, in: scope) != true else { return }
        guard feed.makesLines, early.count >= Limit.backlog.value else { return early.append(reply) }
        // Many watches can each bring a backlog's worth of lines from their cursors.
        guard early.last?.watch != reply.watch || early.count == Limit.backlog.value else { return }
        let missed = LineDrop(.missed, device: 0, at: router.now)
        early.append(Reply(.dropped(missed), watch: reply.watch, cursor: reply.cursor))
    }

    private func covers(_ item: Item, in scope: ChordScope?) -> Bool {
        switch item {
        case .fired(let fired) where fired.isInitial:
            return scope.flatMap { groups[$0] }?.rule.watches.contains { $0.watch.names.contains(fired.chord) } == true
        case .notice(let event, _): return event.kind == .lost
        case .dropped(let drop): return !lines.isEmpty && drop.doubt != .missed
        case .line: return !lines.isEmpty
        default: return true
        }
    }

    private func takeOver(from earlier: BindingSet) {
        for (scope, group) in groups {
            group.rule.takeOver(from: earlier.groups[scope]?.rule, at: router.now)
            group.stage?.takeOverHeldKeys(of: earlier.groups[scope]?.stage)
        }
        start = ScanHandover(scanning: earlier.scansUnderWay)
        earlier.finish = start
        for line in lines {
            if line.feed.stream === self { line.feed.start = start }
            line.feed.stream = self
            line.feed.watch = line.index
        }
    }

    // MARK: Items

    func receive(_ reply: Reply, from feed: Feed) {
        switch reply.item {
        case .ready: return
        case .notice(let event, _) where !feed.hasNotices && event.kind != .lost: return
        case .line(let line): return receive(reply, of: line.device.id, from: feed)
        case .dropped(let drop) where drop.device != 0: return receive(reply, of: drop.device, from: feed)
        default: break
        }
        let news = feed.makesLines ? reply : outbox.once(reply)
        guard let news else { return }
        if phase == .opening { hold(news, from: feed) } else if phase == .live { outbox.send(news) }
    }

    private func receive(_ reply: Reply, of device: UInt32, from feed: Feed) {
        guard phase != .opening else { return hold(reply, from: feed) }
        guard series != nil else { return outbox.send(reply) }
        let place = router.latestPress(on: device) ?? .max
        lineEnds[device] = place == .max ? nil : place
        guard feed.start?.borders.isEarlier(device, at: place) != true else { return }
        let border = phase == .live ? start : finish
        guard phase == .live || border?.borders.isEarlier(device, at: place) == true else { return }
        outbox.send(reply)
        if border?.borders.isSettled == false {
            border?.borders.endScan(of: device, at: place)
            if border?.borders.isSettled == true { border?.onSettled() }
        }
    }

    func end(_ error: KeybusError?) {
        guard phase != .closed else { return }
        outbox.end(error, at: router.now)
        close()
    }

    // MARK: Handing over

    /// How long a scan may be silent, and yet end in a line.
    private var longestSilence: Microseconds {
        let settings = lines.map(\.options) + router.devices.map(\.setup.lines)
        return (settings.compactMap { $0.gap ?? $0.stall }.max() ?? 0) + Self.usualSilence
    }

    /// The place of each device that may be amid one of this stream's lines.
    private var scansUnderWay: [UInt32: Microseconds] {
        let since = router.now - longestSilence
        var places: [UInt32: Microseconds] = [:]
        for device in router.devices {
            guard let place = router.latestPress(on: device.id), place > max(since, lineEnds[device.id] ?? .min),
                lines.contains(where: { $0.filter.selects(device) })
            else { continue }
            places[device.id] = place
        }
        return places
    }

    private func retire() {
        phase = .retired
        finish?.onSettled = { [weak self] in self?.timer.set(after: 0) }
        if finish?.borders.isSettled == false { timer.set(after: longestSilence) } else { handOver() }
    }

    private func lookAtScans() {
        finish?.borders.look(at: router.latestPress)
        retire()
    }

    private func handOver() {
        outbox.send(Reply(.obstacle(.handover), watch: 0))
        outbox.flush()
        close()
    }

    private func close() {
        guard phase != .closed else { return }
        phase = .closed
        stopWaiting()
        finish?.borders.endAll(at: router.latestPress)
        if let series, engine.liveBindings[series] === self { engine.liveBindings[series] = nil }
        for feed in lines.map(\.feed) + groups.values.map(\.feed) where feed.stream === self { feed.stream = nil }
        var stages: [Any] = exchange(&lines, with: []) + Array(exchange(&groups, with: [:]).values)
        engine.loop.spread { stages.popLast() != nil }
    }
}

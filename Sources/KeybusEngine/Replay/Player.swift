import Glibc
import KeybusCore
import KeybusInput
import KeybusRecording
import KeybusSystem

/// Plays recordings into a hub, as fast as they are read or at a pace.
package final class Player {
    package struct Options {
        /// Nil plays without waiting.
        package var speed: Double?
        package var selection: [String] = []
        package var dedicated: [String] = []
        /// False where a layout was asked for, which then applies to keybus records too.
        package var keepsStoredMeaning: Bool = true
        /// A service plays on whoever listens, and its timeouts run in real time.
        /// A command has the recording's clock, and waits for its listeners so that it never loses events.
        package var isService: Bool = false

        package init() {}
    }

    /// The recording's clock for timers. It never runs back, even where the file's times do.
    private final class Clock {
        @exclusivity(unchecked) var now: Microseconds = 0
    }

    /// A service leaves its devices attached this long after the last event, so that clients see a silence and no unplug.
    private static var linger: Microseconds { 2 * .second }
    /// Few enough that what they give fits in what is left of a backlog.
    private static var itemsBetweenChecks: Int { 512 }

    package let hub: Hub
    package private(set) var hasEnded: Bool = false
    /// Runs after the hub has been told, or in a service only on damage.
    package var onFailure: (KeybusError) -> Void = { _ in }

    private let loop: EventLoop
    private let options: Options
    private let inputs: [RecordingInput]
    private let warn: (String) -> Void
    private let clock: Clock
    private let devices: RecordedDevices
    private var files: RecordingFiles
    @exclusivity(unchecked) private var position: Int = 0
    /// Added to the times of a file that starts before the one ahead of it ended.
    @exclusivity(unchecked) private var shift: Microseconds = 0
    @exclusivity(unchecked) private var isAtFileStart: Bool = false
    /// The time of the latest event, and where it lies on `clock`.
    @exclusivity(unchecked) private var latest: (event: Microseconds, clock: Microseconds) = (0, 0)
    /// A moment in real time and on `clock`, from which the pace is kept.
    private var anchor: (real: Microseconds, clock: Microseconds)?
    private var isPlaying: Bool = false
    private var inputWatch: EventLoop.Watch?
    private lazy var timer: Timeline.Timer = loop.timeline.timer { [unowned self] in play() }

    /// Reads up to the first event, so that the devices are there and a file that is no recording fails at once.
    package init(
        _ inputs: [RecordingInput], keymap: Keymap, loop: EventLoop, options: Options, warn: @escaping (String) -> Void
    ) throws(KeybusError) {
        (self.inputs, self.loop, self.options, self.warn) = (inputs, loop, options, warn)
        let clock = Clock()
        self.clock = clock
        hub = try Hub(keymap: keymap, timeline: options.isService ? loop.timeline : Timeline { clock.now })
        devices = RecordedDevices(hub: hub, options: options)
        files = try RecordingFiles(inputs, warn: warn)
        try cue()
    }

    package func start() {
        guard !isPlaying, !hasEnded else { return }
        isPlaying = true
        timer.set(after: 0)
    }

    /// Makes a recording that has ended ready to play again. What came from a pipe is gone.
    package func rewind() throws(KeybusError) {
        guard !inputs.contains(.file("-")) else {
            throw KeybusError(.recordingEnded, "The recording on standard input has ended.")
        }
        (files, position, shift) = (try RecordingFiles(inputs, warn: warn), 0, 0)
        try cue()
        hasEnded = false
    }

    /// Keeps the pace from now on, where a listener has held it up on purpose.
    package func resetPace() { anchor = nil }

    private func cue() throws(KeybusError) {
        hub.recordingTime = 0
        var descriptions: [(item: RecordingBatch.Item, device: RecordedDevice?)] = []
        var first: RecordingBatch.Item?
        while first == nil {
            if position < files.batch.items.count {
                let item = files.batch.items[position]
                if time(of: item) != nil {
                    first = item
                } else {
                    if case .describe(let index) = item {
                        descriptions.append((item, files.batch.devices[index]))
                    } else {
                        descriptions.append((item, nil))
                    }
                    position += 1
                }
                continue
            }
            let progress = try files.advance()
            if case .ended = progress { break }
            if case .waiting(let descriptor) = progress {
                _ = isReady(descriptor, for: POLLIN, within: .latest)
            } else {
                position = 0
            }
        }
        let start = first.flatMap(time) ?? 0
        clock.now = max(clock.now, start)
        (latest, hub.recordingTime) = ((start, clock.now), start)
        for (item, device) in descriptions {
            if let device { devices.describe(device) } else { apply(item) }
        }
        if case .stored(let index) = first, files.batch.stored[index].device != 0 {
            devices.introduce(storedDevice: files.batch.stored[index].device)
        } else if case .input = first {
            devices.introduceUndescribed()
        }
    }

    private func play() {
        defer { hub.flush() }
        guard !hasEnded else { return devices.detachAll() }
        let items = files.batch.items
        // An alert must leave the keys after its answer to the next one.
        let stopsAtAnswer = !options.isService && !hub.alerts.isEmpty
        var untilCheck = 0
        while position < items.count {
            if untilCheck == 0 || (stopsAtAnswer && hub.alerts.isEmpty) {
                if options.isService { hub.flush() }
                guard isWanted else { return (isPlaying, anchor) = (false, nil) }
                untilCheck = Self.itemsBetweenChecks
            }
            untilCheck -= 1
            let item = items[position]
            if let time = time(of: item), time + shift != latest.event || isAtFileStart {
                guard reach(time) else { return }
                if stopsAtAnswer, hub.alerts.isEmpty, !isWanted { continue }
            }
            position += 1
            apply(item)
        }
        _ = consume items
        // The end, too, must wait for someone to hear it.
        guard isWanted else { return (isPlaying, anchor) = (false, nil) }
        refill()
    }

    private var isWanted: Bool {
        options.isService || (hub.hasListeners && hub.largestBacklog < Limit.backlog.value / 4)
    }

    @inline(__always) private func time(of item: RecordingBatch.Item) -> Microseconds? {
        switch item {
        case .input(let event): event.time
        case .stored(let index): files.batch.stored[index].time
        default: nil
        }
    }

    @inline(__always) private func apply(_ item: RecordingBatch.Item) {
        switch item {
        case .input(var event):
            event.time = latest.event
            devices.accept(event)
        case .stored(let index):
            var event = files.batch.stored[index]
            event.time = latest.event
            devices.accept(stored: event)
        case .select(let index): devices.select(index)
        case .describe(let index): devices.describe(files.batch.devices[index])
        case .omission: devices.noteOmission()
        }
    }

    /// Moves the clocks to an event's time, and fires the timers on the way. False if the pace says to wait.
    private func reach(_ fileTime: Microseconds) -> Bool {
        if isAtFileStart {
            // Where the times run on, the files may be the pieces of one recording.
            if fileTime + shift < latest.event { hub.releaseAllKeys() }
            (shift, isAtFileStart) = (max(0, latest.event - fileTime), false)
        }
        let time = min(fileTime + shift, .latest)
        let target = min(latest.clock + max(0, time - latest.event), 2 * .latest)
        while !options.isService, let deadline = hub.timeline.nextDeadline, deadline <= target {
            guard keepPace(until: deadline) else { return false }
            clock.now = max(clock.now, deadline)
            _ = hub.timeline.fireNext(dueBy: deadline)
        }
        guard keepPace(until: target) else { return false }
        (clock.now, latest, hub.recordingTime) = (target, (time, target), time)
        return true
    }

    @inline(__always) private func keepPace(until target: Microseconds) -> Bool {
        guard let speed = options.speed else { return true }
        let now = monotonicNow()
        let anchor = anchor ?? (now, clock.now)
        self.anchor = anchor
        let due = anchor.real + Microseconds(min(Double(target - anchor.clock) / speed, Double(Microseconds.latest)))
        guard due > now else { return true }
        clock.now = max(clock.now, anchor.clock + Microseconds(Double(now - anchor.real) * speed))
        // In a long silence the clock still moves, for whoever shows the time left.
        timer.deadline = options.isService ? due : min(due, now + 250 * .millisecond)
        return false
    }

    private func refill() {
        do {
            switch try files.advance() {
            case .ended: finish(nil)
            case .read(let startsFile):
                position = 0
                if startsFile {
                    devices.endFrames()
                    devices.select(0)
                    isAtFileStart = true
                }
                // A turn of the loop between batches lets signals and clients in.
                timer.set(after: 0)
            case .waiting(let descriptor):
                inputWatch = try attempting("wait for the recording") { () throws(SystemFailure) in
                    try loop.watch(descriptor, for: .readable) { [unowned self] _ in
                        inputWatch = nil
                        timer.set(after: 0)
                    }
                }
            }
        } catch {
            finish(error)
        }
    }

    private func finish(_ error: KeybusError?) {
        (hasEnded, isPlaying, anchor) = (true, false, nil)
        devices.endFrames()
        hub.releaseAllKeys()
        if options.isService, error == nil { return timer.set(after: Self.linger) }
        // Silence follows a whole recording, which ends a line with a gap and lets timeouts pass.
        while error == nil, !files.batch.isCutOff, let deadline = hub.timeline.nextDeadline {
            clock.now = max(clock.now, deadline)
            _ = hub.timeline.fireNext(dueBy: deadline)
        }
        devices.detachAll()
        hub.end(error)
        if let error { onFailure(error) }
    }
}

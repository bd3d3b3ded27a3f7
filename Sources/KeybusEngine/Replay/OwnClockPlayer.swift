import KeybusCore
import KeybusInput
import KeybusSystem

/// Plays a recording on its own clock, for a command or a test. It plays once, and only while an alert is open or
/// every subscriber waits. So it loses nothing.
package final class OwnClockPlayer: KeySource {
    private final class Clock { var now: Microseconds = 0 }

    package let router: Router

    private let loop: EventLoop
    private let playback: Playback
    private let clock: Clock
    /// The pace to play at. Nil plays as fast as it can.
    private var pace: Pace?
    private var isPlaying: Bool = false
    private var hasEnded: Bool = false
    private lazy var timer: Timeline.Timer = loop.timeline.timer { [unowned self] in advance() }

    package init(_ options: PlaybackOptions, keymap: Keymap, speed: Double?, loop: EventLoop) throws(KeybusError) {
        let clock = Clock()
        router = Router(classes: keymap.classes, timeline: Timeline { clock.now })
        playback = try Playback(options, keymap: keymap, router: router)
        self.clock = clock
        self.loop = loop
        pace = speed.map(Pace.init)
        clock.now = playback.clock
    }

    package func prepareForListener() throws(KeybusError) {
        guard hasEnded else { return }
        throw KeybusError(.recordingEnded, "The recording has ended. Open it again to play it from the start.")
    }

    package func follow(_ demand: Demand) { playback.devices.follow(demand) }
    package var keepsTypingPrivate: Bool { false }
    package var waitsForReaders: Bool { true }
    package var decoders: [Decoder] { playback.devices.all }
    package var skippedNodes: [NodeReport] { playback.devices.skippedNodes }

    package func dormantDevices() -> [DeviceInfo] {
        playback.devices.showControls()
        return []
    }

    package func play() {
        guard !isPlaying, !hasEnded, isWanted else { return }
        isPlaying = true
        loop.soon { [unowned self] in advance() }
    }

    package func resetPace() { pace?.reset() }

    private func advance() {
        guard isPlaying, goOnIfWanted() else { return }
        // A whole batch is played at once only if every subscriber takes that. Otherwise they are asked before each
        // frame, so that none overflows and none takes keys that are meant for the next.
        let isFree = pace == nil && router.subscribers.takeWholeBatches && !router.alerts.isListening
        let (timeline, clock) = (router.timeline, clock)
        let isThrough = playback.play { time, isLoss in
            guard isFree, timeline.nextDeadline == nil else { return reach(time, isLoss: isLoss) }
            clock.now = max(clock.now, time)
            return true
        }
        guard isThrough, goOnIfWanted() else { return }
        do {
            if try !playback.refill(on: loop, then: { [unowned self] in advance() }) { finish(nil) }
        } catch {
            finish(error)
        }
    }

    /// A stream may open over several turns of the loop, and must miss no key meanwhile.
    private var isWanted: Bool { (router.subscribers.isWaiting || router.alerts.isListening) && !loop.hasClientWork }

    /// Stops until the next `play` unless the next key is wanted.
    private func goOnIfWanted() -> Bool {
        isPlaying = isWanted
        if !isPlaying { resetPace() }
        return isPlaying
    }

    /// Moves the clock to a frame's time, and fires the timers on the way. If the frame is a loss, the timers wait
    /// until it has been told, since keys may have been pressed in that time.
    private func reach(_ time: Microseconds, isLoss: Bool) -> Bool {
        while goOnIfWanted() {
            let next = isLoss ? time : min(router.timeline.nextDeadline ?? time, time)
            guard pace == nil || keepPace(until: next) else { return false }
            clock.now = max(clock.now, next)
            if isLoss || !router.timeline.fireNext(dueBy: next) { return true }
        }
        return false
    }

    private func keepPace(until target: Microseconds) -> Bool {
        let now = monotonicNow()
        guard let due = pace?.due(target, from: clock.now, now: now), due > now else { return true }
        clock.now = max(clock.now, pace?.clock(at: now) ?? 0)
        // In a long silence the clock still moves, for whoever shows the time left.
        timer.deadline = min(due, now + 250 * .millisecond)
        return false
    }

    private func finish(_ error: KeybusError?) {
        hasEnded = true
        isPlaying = false
        resetPace()
        playback.devices.releaseAllKeys()
        // A complete recording is followed by silence. That ends a line that has a gap, and lets timeouts pass.
        while error == nil, !playback.isCutOff, let deadline = router.timeline.nextDeadline {
            clock.now = max(clock.now, deadline)
            _ = router.timeline.fireNext(dueBy: deadline)
        }
        playback.devices.detachAll()
        router.end(error)
    }
}

import KeybusCore
import KeybusInput
import KeybusSystem

/// Plays a recording as if it were a keyboard, for a service. It waits for nobody, and timeouts run in real time.
package final class RealTimePlayer: KeySource {
    /// The devices stay attached this long after the last event, so that clients see a silence and no unplug.
    private static var linger: Microseconds { 2 * .second }
    /// How many frames are played in one turn of the loop. Their events must fit in what is left of a subscriber's
    /// backlog.
    private static var framesPerTurn: Int { 256 }

    package let router: Router

    private let loop: EventLoop
    private let playback: Playback
    private let onDamage: (KeybusError) -> Void
    private var pace: Pace
    private var hasStarted: Bool = false
    private var hasEnded: Bool = false
    private lazy var timer: Timeline.Timer = loop.timeline.timer { [unowned self] in
        if hasEnded { playback.devices.detachAll() } else { advance() }
    }

    package init(
        _ options: PlaybackOptions, keymap: Keymap, speed: Double, loop: EventLoop,
        onDamage: @escaping (KeybusError) -> Void
    ) throws(KeybusError) {
        router = Router(classes: keymap.classes, timeline: loop.timeline)
        playback = try Playback(options, keymap: keymap, router: router)
        pace = Pace(speed: speed)
        self.loop = loop
        self.onDamage = onDamage
    }

    package func prepareForListener() {}
    package func follow(_ demand: Demand) { playback.devices.follow(demand) }
    package var decoders: [Decoder] { playback.devices.all }
    package var skippedNodes: [NodeReport] { playback.devices.skippedNodes }

    package func dormantDevices() -> [DeviceInfo] {
        playback.devices.showControls()
        return []
    }

    package func play() {
        guard !hasStarted else { return }
        hasStarted = true
        timer.set(after: 0)
    }

    private func advance() {
        guard !hasEnded else { return }
        var frames = 0
        let (start, now) = (playback.clock, monotonicNow())
        let isThrough = playback.play { time, _ in
            frames += 1
            let due = pace.due(time, from: start, now: now)
            if due <= now, frames <= Self.framesPerTurn { return true }
            timer.deadline = due
            return false
        }
        guard isThrough else { return }
        do {
            if try playback.refill(on: loop, then: { [unowned self] in advance() }) { return }
            hasEnded = true
            playback.devices.releaseAllKeys()
            timer.set(after: Self.linger)
        } catch {
            hasEnded = true
            playback.devices.detachAll()
            router.end(error)
            onDamage(error)
        }
    }
}

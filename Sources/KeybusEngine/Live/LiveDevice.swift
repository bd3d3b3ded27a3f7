import Glibc
import KeybusCore
import KeybusInput
import KeybusSystem

/// An open device, and the events that have been read from it but not yet decoded.
final class LiveDevice {
    private static var capacity: Int { 512 }
    /// The kernel changes a key's state a moment before it queues the frame that says so.
    private static var frameGrace: Microseconds { 20 * .millisecond }

    let evdev: EvdevDevice
    let decoder: Decoder
    var watch: EventLoop.Watch?
    /// Under our own grab no release can be missed.
    @exclusivity(unchecked) var isGrabbed: Bool = false
    @exclusivity(unchecked) var wantsGrab: Bool = false
    @exclusivity(unchecked) var isQueued: Bool = false
    @exclusivity(unchecked) var isHolding: Bool = false
    @exclusivity(unchecked) private(set) var isGone: Bool = false

    private let events: UnsafeMutablePointer<InputEvent> = .allocate(capacity: capacity)
    @exclusivity(unchecked) private var start: Int = 0
    @exclusivity(unchecked) private var end: Int = 0
    @exclusivity(unchecked) private var hasOverflowed: Bool = false

    init(evdev: EvdevDevice, decoder: Decoder) { (self.evdev, self.decoder) = (evdev, decoder) }

    deinit {
        watch = nil
        events.deallocate()
    }

    var hasEvents: Bool { start < end }
    var nextTime: Microseconds { events[start].time }

    var nextFrameHasPress: Bool {
        for index in start..<end {
            if events[index].endsFrame { break }
            if events[index].isKeyOrButton, events[index].value == 1 { return true }
        }
        return false
    }

    /// Reads to the end of a frame and no further, so that a key goes out before the read that finds nothing.
    @discardableResult func readFrame() -> Bool {
        let before = end
        while end < Self.capacity, !hasOverflowed, !isGone {
            switch evdev.next() {
            case .empty: return end > before
            case .gone: isGone = true
            case .event(let event):
                events[end] = event
                end += 1
                if event.endsFrame { return true }
                hasOverflowed = event.isOverflow
            }
        }
        return end > before
    }

    func decodeFrame() {
        while start < end {
            let event = events[start]
            start += 1
            if event.isOverflow { recover(at: event.time) } else { decoder.accept(event) }
            if event.endsFrame { break }
        }
        if start == end { (start, end) = (0, 0) }
    }

    /// Ends the keys that were released while another program held a grab, which sends us nothing at all.
    func releaseStaleKeys(at time: Microseconds) {
        guard !isGrabbed, let actual = evdev.probeKeys() else { return }
        var stale = decoder.held.subtracting(actual)
        guard !stale.isEmpty else { return }
        // The probe is ahead of the queue, so the release may only be waiting its turn.
        let deadline = monotonicNow() + Self.frameGrace
        repeat {
            while readFrame() {}
            guard end < Self.capacity, !hasOverflowed, !isGone else { return }
            for key in stale where isReleaseQueued(key) { stale[key] = false }
        } while !stale.isEmpty && monotonicNow() < deadline
            && isReady(evdev.number, for: POLLIN, within: Self.frameGrace)
        decoder.release(stale, at: time)
    }

    private func isReleaseQueued(_ key: KeyCode) -> Bool {
        for index in start..<end where events[index].isKeyOrButton && events[index].key == key {
            return events[index].keyKind != .down
        }
        return false
    }

    @inline(never) private func recover(at time: Microseconds) {
        hasOverflowed = false
        evdev.resynchronize()
        for (lock, isOn) in evdev.leds { decoder.follow(lock, isOn: isOn) }
        decoder.lose(at: time, stillHeld: evdev.heldKeys)
    }
}

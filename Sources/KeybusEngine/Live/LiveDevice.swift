import Glibc
import KeybusCore
import KeybusInput
import KeybusSystem

/// An open device, and the events that have been read from it but not yet decoded.
final class LiveDevice: FrameQueue {
    /// The kernel changes a key's state a moment before it queues the frame that says so.
    private static var frameGrace: Microseconds { 20 * .millisecond }

    let node: InputNode
    /// The node's inode, which tells this device from a later one at the same path.
    let inode: UInt64
    let evdev: EvdevDevice
    let decoder: Decoder
    var watch: EventLoop.Watch?
    var grab: Grab = .released { didSet { isGrabSettled = grab.isSettled } }
    /// Whether the grab has nothing more to do. It is cached here, since every key asks.
    private var isGrabSettled: Bool = true
    /// When its grab was taken.
    var grabTime: Microseconds = 0
    /// The filter's virtual copy of it.
    var twin: Twin? { didSet { setMask() } }
    /// From this time on, the desktop gets its events through the twin.
    var filteredSince: Microseconds?
    var isQueued: Bool = false
    var hold: Decoder.Hold = .none
    private(set) var isGone: Bool = false
    private(set) var controls: KeySet = KeySet()

    private let buffer: UnsafeMutableBufferPointer<InputEvent> = .allocate(capacity: 512)
    private var unread: Range<Int> = 0..<0

    init(node: InputNode, inode: UInt64, evdev: EvdevDevice, decoder: Decoder) {
        self.node = node
        self.inode = inode
        self.evdev = evdev
        self.decoder = decoder
    }

    deinit { buffer.deallocate() }

    /// An overflow sorts ahead of every other frame. The kernel stamps it when the queue is full, but the events that it
    /// replaced were older, and no silence may be counted across them.
    var nextTime: Microseconds? { unread.first.map { buffer[$0].isOverflow ? 0 : buffer[$0].time } }
    /// Under our own grab no release can be missed.
    var isGrabbed: Bool { grab.isInPlace }

    var isGrabbedForGood: Bool { isWantedForGood && isGrabbed }
    var isWantedForGood: Bool { decoder.device.isDedicated || twin != nil }

    var nextFrameHasPress: Bool {
        buffer[unread].first { $0.endsFrame || ($0.isKeyOrButton && $0.value == 1) }?.isKeyOrButton == true
    }

    /// Whether it has exactly one frame unread, and its owner need not hear when that has been decoded.
    var hasOneFrame: Bool {
        !isGone && isGrabSettled && unread.count < buffer.count / 2
            && unread.first { buffer[$0].endsFrame } == unread.upperBound - 1
    }

    func leave() -> Bool {
        isQueued = false
        return isGone || !isGrabSettled
    }

    /// Reads these controls from now on, and no others.
    func listen(to wanted: KeySet) {
        guard wanted != controls else { return }
        let earlier = exchange(&controls, with: wanted)
        setMask()
        decoder.release(decoder.held.intersection(earlier).subtracting(wanted), at: monotonicNow())
        tellSwitches(wanted.subtracting(earlier))
    }

    private func setMask() {
        if twin == nil { evdev.listen(to: controls) } else { evdev.listenToEverything() }
    }

    private func tellSwitches(_ switches: KeySet) {
        if !switches.isEmpty, let on = evdev.probeSwitches() { decoder.tell(switches: switches, on: on) }
    }

    func read() {
        let (start, end) = (unread.lowerBound, unread.upperBound)
        guard end < buffer.count else { return }
        guard let count = evdev.read(into: UnsafeMutableBufferPointer(rebasing: buffer[end...])) else {
            return isGone = true
        }
        unread = start..<end + count
    }

    func decodeFrame() {
        var rest = unread
        while let index = rest.popFirst() {
            if buffer[index].isOverflow { return recover() }
            decoder.accept(buffer[index])
            if let filteredSince, buffer[index].time >= filteredSince { twin?.handOn(buffer[index]) }
            if buffer[index].endsFrame { break }
        }
        unread = rest.isEmpty ? 0..<0 : rest
        // The buffer is used up, but the kernel may hold more. That is read now, so that other devices' frames don't
        // overtake it.
        if rest.lowerBound == buffer.count { read() }
    }

    /// Ends the keys that were released while another program held a grab, which sends us nothing at all.
    func releaseStaleKeys(at time: Microseconds) {
        guard !isGrabbed, let actual = evdev.probeKeys() else { return }
        var stale = decoder.held.subtracting(actual)
        guard !stale.isEmpty else { return }
        // The probe shows the state now, and the queue lags behind it. So the release may simply not have been read
        // yet.
        let deadline = monotonicNow() + Self.frameGrace
        repeat {
            read()
            guard unread.upperBound < buffer.count, !isGone, !buffer[unread].contains(where: { $0.isOverflow }) else {
                return
            }
            for key in stale where isReleaseQueued(key) { stale[key] = false }
        } while !stale.isEmpty && monotonicNow() < deadline
            && isReady(evdev.number, for: POLLIN, within: Self.frameGrace)
        decoder.release(stale, at: time)
    }

    private func isReleaseQueued(_ key: KeyCode) -> Bool {
        buffer[unread].first { $0.isKeyOrButton && $0.key == key }.map { $0.keyKind != .down } ?? false
    }

    /// Recovers from an overflow. The frames that are queued behind it are discarded too, since nobody knows which
    /// modifiers were held for them. So the loss lasts until now.
    private func recover() {
        var discarded = LastKey()
        discarded.note(buffer[exchange(&unread, with: 0..<0)])
        let lastKey = evdev.resynchronize(behind: discarded)
        let now = monotonicNow()
        for (lock, isOn) in evdev.leds { decoder.follow(lock, isOn: isOn) }
        decoder.lose(at: now, stillHeld: evdev.heldKeys)
        decoder.note(.overflow, lastKey: lastKey, at: now)
        tellSwitches(controls)
        if filteredSince != nil { twin?.follow(evdev) }
    }
}

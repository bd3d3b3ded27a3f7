import KeybusCore
import KeybusSystem

/// Reads the open devices and decodes their frames in the order in which they happened. This is the hot path.
final class DeviceReader {
    /// How soon a release under another program's grab is noticed, if no key comes first.
    private static var checkInterval: Microseconds { .second }

    var onGone: (LiveDevice) -> Void = { _ in }
    /// Runs when a device that waits for its grab has nothing more to read.
    var onQuiet: (LiveDevice) -> Void = { _ in }

    private let hub: Hub
    private let loop: EventLoop
    /// The devices that have something to decode, or have gone.
    @exclusivity(unchecked) private var queued: [LiveDevice] = []
    @exclusivity(unchecked) private var devices: [LiveDevice] = []
    /// How many of them have a key down.
    @exclusivity(unchecked) private var holdingCount: Int = 0
    /// Every event up to this time was there when the loop last polled, so no device can hide an earlier one.
    @exclusivity(unchecked) private var horizon: Microseconds = 0
    @exclusivity(unchecked) private var hasDecodedSincePoll: Bool = false
    @exclusivity(unchecked) private var checkTimer: Timeline.Timer?
    @exclusivity(unchecked) private var isCheckSet: Bool = false

    init(hub: Hub, loop: EventLoop) {
        (self.hub, self.loop) = (hub, loop)
        queued.reserveCapacity(Limit.devices.value)
        checkTimer = loop.timeline.timer { [unowned self] in checkHeldKeys() }
        loop.afterBatch = { [unowned self] in drain() }
    }

    /// The owner must call this. The watches hold the reader strongly, since `unowned` costs every key.
    func stop() {
        for device in devices { remove(device) }
        loop.afterBatch = nil
    }

    func add(_ device: LiveDevice) throws(SystemFailure) {
        device.watch = try loop.watch(device.evdev.number, for: .readable) { [self] _ in read(device) }
        devices.append(device)
        noteHolding(device, at: monotonicNow())
    }

    func remove(_ device: LiveDevice) {
        device.watch = nil
        queued.removeAll { $0 === device }
        devices.removeAll { $0 === device }
        if exchange(&device.isHolding, with: false) { holdingCount -= 1 }
        if holdingCount == 0 { setCheck(nil) }
    }

    private func read(_ device: LiveDevice) {
        guard !device.isQueued else { return }
        // Nearly always there is no other frame to be put in order with, and this one goes out at once.
        if device.readFrame(), loop.hasOneReady, queued.isEmpty, !device.wantsGrab, !needsCheck(before: device) {
            let time = device.nextTime
            device.decodeFrame()
            hub.flush()
            noteHolding(device, at: time)
            hasDecodedSincePoll = device.readFrame()
        }
        enqueue(device)
    }

    private func enqueue(_ device: LiveDevice) {
        guard !device.isQueued, device.hasEvents || device.isGone else { return }
        device.isQueued = true
        queued.append(device)
        loop.requestAfterBatch()
    }

    /// Says whether frames are left, which must wait for the next poll.
    @inline(never) private func drain() -> Bool {
        var decodedCount = exchange(&hasDecodedSincePoll, with: false) ? 1 : 0
        while let device = earliest() {
            guard device.hasEvents else {
                retire(device)
                continue
            }
            let time = device.nextTime
            if decodedCount > 0, time > horizon {
                horizon = max(time, monotonicNow())
                break
            }
            if needsCheck(before: device) { releaseStaleKeys(at: time) }
            device.decodeFrame()
            decodedCount += 1
            if decodedCount == 1 { hub.flush() }
            noteHolding(device, at: time)
            if !device.hasEvents, !device.readFrame() { retire(device) }
        }
        if decodedCount > 1 { hub.flush() }
        return !queued.isEmpty
    }

    /// A press must not get the flags of a key that was released under another program's grab.
    private func needsCheck(before device: LiveDevice) -> Bool { holdingCount > 0 && device.nextFrameHasPress }

    @inline(__always) private func earliest() -> LiveDevice? {
        guard queued.count > 1 else { return queued.first }
        // A device that has gone comes last: its modifiers were still held for the keys that others have queued.
        return queued.min { ($0.hasEvents ? $0.nextTime : .max) < ($1.hasEvents ? $1.nextTime : .max) }
    }

    private func retire(_ device: LiveDevice) {
        device.isQueued = false
        if let index = queued.firstIndex(where: { $0 === device }) { queued.remove(at: index) }
        if device.isGone { onGone(device) } else if device.wantsGrab { onQuiet(device) }
    }

    @inline(never) private func releaseStaleKeys(at time: Microseconds) {
        for device in devices where device.isHolding {
            device.releaseStaleKeys(at: time)
            enqueue(device)
            noteHolding(device, at: time)
        }
    }

    private func checkHeldKeys() {
        isCheckSet = false
        releaseStaleKeys(at: monotonicNow())
        hub.flush()
    }

    private func noteHolding(_ device: LiveDevice, at time: Microseconds) {
        // Only a key that owes an up is worth waking for. One that was found held may be stuck for good.
        let owesUp = !device.decoder.published.isEmpty
        let isHolding = owesUp || !device.decoder.held.isEmpty
        if device.isHolding != isHolding {
            (device.isHolding, holdingCount) = (isHolding, holdingCount + (isHolding ? 1 : -1))
        }
        if holdingCount == 0 {
            setCheck(nil)
        } else if owesUp, !isCheckSet, !device.isGrabbed {
            setCheck(time + Self.checkInterval)
        }
    }

    private func setCheck(_ deadline: Microseconds?) {
        checkTimer?.deadline = deadline
        isCheckSet = deadline != nil
    }
}

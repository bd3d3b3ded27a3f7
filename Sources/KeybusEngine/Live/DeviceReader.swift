private import CKeybusPrefetch
import KeybusCore
import KeybusSystem

/// Reads the open devices and decodes their frames in the order in which they happened. This is the hot path.
final class DeviceReader {
    private let loop: EventLoop
    private let saved: SavedState?
    private var devices: [LiveDevice] = []
    private var order: FrameOrder<LiveDevice> = FrameOrder()
    /// False while `order` is empty.
    private var hasQueued: Bool = false
    /// How many devices have a key down, and how many of those could be released unseen, under another program's grab.
    private var holdingCount: Int = 0
    private var watchedCount: Int = 0
    private var nextCheck: Microseconds = 0
    /// The time of the last frame in this turn of the loop, which saves reading the clock.
    private var latestFrame: Microseconds?

    init(loop: EventLoop, saved: SavedState) {
        self.loop = loop
        self.saved = saved.isKept ? saved : nil
    }

    /// The watch holds the reader and the device until `remove`.
    func add(_ device: LiveDevice) throws(SystemFailure) {
        // A short read empties the queue, and behind a full buffer the device reads on by itself. So news is enough.
        device.watch = try loop.watch(device.evdev.number, for: [.readable, .newsOnly]) { [self] _ in
            // The way to the desktop is held to a count of instructions, which leaves no room for this.
            if device.filteredSince == nil { keybus_prefetch_key_path() }
            device.read()
            if needsNoOrder(device) { decodeFrame(of: device) } else { enqueue(device) }
            loop.markInput()
        }
        let info = device.decoder.device
        if !info.isDedicated, info.codes.hasCharacterKeys { device.sharedState = saved }
        devices.append(device)
        count(device.decoder.hold, of: device, at: monotonicNow())
        // The last process may have left it events that were read and not decoded.
        if device.nextTime != nil { enqueue(device) }
    }

    func remove(_ device: LiveDevice) {
        device.watch = nil
        order.remove { $0 === device }
        devices.removeAll { $0 === device }
        count(.none, of: device, at: 0)
    }

    /// Decodes what has been read.
    /// - Parameter settle: Gets each device that has gone or waits for a grab, once no frame is left.
    func decode(settle: (LiveDevice) -> Void) -> EventLoop.InputState {
        if hasQueued { decodeInOrder(settle: settle) }
        guard !hasQueued else { return .waiting }
        saved?.endSharedRead()
        let time = latestFrame
        latestFrame = nil
        guard watchedCount > 0 else { return .none }
        let now = time ?? monotonicNow()
        guard now >= nextCheck else { return .watched }
        releaseStaleKeys(at: now)
        return .waiting
    }

    /// Decodes the queued frames, up to the first that must wait for another poll.
    @inline(never) private func decodeInOrder(settle: (LiveDevice) -> Void) {
        while hasQueued {
            switch order.next(now: monotonicNow) {
            case .decode(let device): decodeFrame(of: device)
            case .retire(let device): settle(device)
            case .pollAgain: return
            case .done: hasQueued = false
            }
        }
    }

    /// Most keys come alone: one frame of one device, with no other frame that it could overtake.
    private func needsNoOrder(_ device: LiveDevice) -> Bool {
        !hasQueued && loop.hasOneReady && device.hasOneFrame && (holdingCount == 0 || !device.nextFrameHasPress)
    }

    private func decodeFrame(of device: LiveDevice) {
        let time = device.nextStamp ?? monotonicNow()
        // Another program's grab may have hidden a release. So the held keys are checked first, or this press could get
        // their flags.
        if holdingCount > 0, device.nextFrameHasPress { releaseStaleKeys(at: time) }
        device.decodeFrame()
        count(device.decoder.hold, of: device, at: time)
        latestFrame = time
    }

    private func enqueue(_ device: LiveDevice) {
        if !device.isQueued { order.add(device) }
        device.isQueued = true
        hasQueued = true
        loop.markInput()
    }

    @inline(never) private func releaseStaleKeys(at time: Microseconds) {
        nextCheck = time + EventLoop.watchInterval
        for device in devices where device.hold != .none {
            device.releaseStaleKeys(at: time)
            enqueue(device)
            count(device.decoder.hold, of: device, at: time)
        }
    }

    /// Keeps the counts of devices with a key down. Only a key whose up is owed makes us wake to check: a key that was
    /// found held may be stuck for good.
    private func count(_ state: Decoder.Hold, of device: LiveDevice, at time: Microseconds) {
        let (old, new) = (device.hold, state == .owingUp && device.isGrabbedForGood ? .silent : state)
        if watchedCount == 0 { nextCheck = time + EventLoop.watchInterval }
        holdingCount += (new == .none ? 0 : 1) - (old == .none ? 0 : 1)
        watchedCount += (new == .owingUp ? 1 : 0) - (old == .owingUp ? 1 : 0)
        device.hold = new
    }
}

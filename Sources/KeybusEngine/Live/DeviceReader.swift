import KeybusCore
import KeybusSystem

/// Reads the open devices and decodes their frames in the order in which they happened. This is the hot path.
final class DeviceReader {
    /// How soon a release under another program's grab is noticed, if no key comes first.
    private static var checkInterval: Microseconds { .second }

    private let loop: EventLoop
    /// The devices that have been read from since they were last settled.
    private var queued: [LiveDevice] = []
    /// The devices that have a key down.
    private var holding: [LiveDevice] = []
    private var order: FrameOrder = FrameOrder()
    private lazy var checkTimer: Timeline.Timer = loop.timeline.timer { [unowned self] in
        releaseStaleKeys(at: monotonicNow())
    }

    init(loop: EventLoop) {
        self.loop = loop
        queued.reserveCapacity(Limit.devices.value)
        holding.reserveCapacity(Limit.devices.value)
    }

    /// The watch holds the reader and the device until `remove`.
    func add(_ device: LiveDevice) throws(SystemFailure) {
        device.watch = try loop.watch(device.evdev.number, for: .readable) { [self] _ in
            device.read()
            enqueue(device)
        }
        noteHolding(device, at: monotonicNow())
    }

    func remove(_ device: LiveDevice) {
        device.watch = nil
        queued.removeAll { $0 === device }
        holding.removeAll { $0 === device }
        if holding.isEmpty { checkTimer.deadline = nil }
    }

    /// Decodes what has been read, and says whether frames are left for the next poll.
    /// - Parameter settle: Gets each device that has gone or waits for a grab, once no frame is left.
    func decode(settle: (LiveDevice) -> Void) -> Bool {
        order.notePoll()
        while let device = order.next(among: queued, time: { $0.nextTime }, now: monotonicNow) {
            let time = device.nextTime ?? 0
            // A press must not get the flags of a key that was released under another program's grab.
            if !holding.isEmpty, device.nextFrameHasPress { releaseStaleKeys(at: time) }
            device.decodeFrame()
            noteHolding(device, at: time)
        }
        // A device that has gone comes last: its modifiers were still held for the keys that others have queued.
        guard queued.allSatisfy({ $0.nextTime == nil }) else { return true }
        while let device = queued.popLast() { if device.needsSettling { settle(device) } }
        return false
    }

    private func enqueue(_ device: LiveDevice) {
        if !queued.contains(where: { $0 === device }) { queued.append(device) }
        loop.noteInput()
    }

    private func releaseStaleKeys(at time: Microseconds) {
        for index in holding.indices.reversed() {
            let device = holding[index]
            device.releaseStaleKeys(at: time)
            enqueue(device)
            noteHolding(device, at: time)
        }
    }

    private func noteHolding(_ device: LiveDevice, at time: Microseconds) {
        let index = holding.firstIndex { $0 === device }
        if device.decoder.held.isEmpty {
            if let index { holding.remove(at: index) }
            if holding.isEmpty { checkTimer.deadline = nil }
            return
        }
        if index == nil { holding.append(device) }
        // Only a key that owes an up is worth waking for. One that was found held may be stuck for good.
        if checkTimer.deadline == nil, !device.isGrabbed, !device.decoder.published.isEmpty {
            checkTimer.deadline = time + Self.checkInterval
        }
    }
}

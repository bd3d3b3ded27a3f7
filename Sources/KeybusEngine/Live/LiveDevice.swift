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

    private let buffer: UnsafeMutableBufferPointer<InputEvent> = .allocate(capacity: SavedDevice.eventCapacity)
    private var unread: Range<Int> = 0..<0
    /// True for a dedicated device, whose frames have more to do.
    private let isDedicated: Bool
    private var leds: LockLEDs = LockLEDs()
    /// Where the next process finds how far this device has been read. Nil unless it is dedicated, and systemd keeps it.
    private var saved: SavedDevice?
    /// Where a shared device that can scan notes that it is being read, since its events themselves must not be kept.
    var sharedState: SavedState?

    init(node: InputNode, inode: UInt64, evdev: EvdevDevice, decoder: Decoder) {
        isDedicated = decoder.device.isDedicated
        self.node = node
        self.inode = inode
        self.evdev = evdev
        self.decoder = decoder
        if let host = decoder.host, evdev.isWritable, evdev.hasCapsLockLED {
            host.showLocks = { [unowned self] in showLocks() }
            decoder.capsLockLED = CapsLockLED(isLit: evdev.showsCapsLock)
        }
        setMask()
    }

    deinit { buffer.deallocate() }

    /// An overflow sorts ahead of every other frame. The kernel stamps it when the queue is full, but the events that it
    /// replaced were older, and no silence may be counted across them.
    var nextTime: Microseconds? { unread.isEmpty ? nil : nextStamp ?? 0 }
    /// When the next frame happened. Nil if there is none, or if that is not known.
    var nextStamp: Microseconds? { unread.first.flatMap { buffer[$0].isOverflow ? nil : buffer[$0].time } }
    /// Under our own grab no release can be missed.
    var isGrabbed: Bool { grab.isInPlace }

    var candidate: FilterScope.Candidate { node.candidate(decoder.device.identity, codes: evdev.codes) }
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
    /// - Parameter scanCodes: Whether a client asks for them. A shared device gives them in any case.
    func listen(to wanted: KeySet, scanCodes: Bool) {
        let givesScanCodes = scanCodes || !isDedicated
        guard wanted != controls || givesScanCodes != decoder.givesScanCodes else { return }
        decoder.givesScanCodes = givesScanCodes
        let earlier = exchange(&controls, with: wanted)
        setMask()
        release(decoder.held.intersection(earlier).subtracting(wanted), at: monotonicNow())
        tellSwitches(wanted.subtracting(earlier))
    }

    private func setMask() {
        if twin == nil {
            evdev.listen(to: controls, scanCodes: decoder.givesScanCodes)
        } else {
            evdev.listenToEverything()
        }
    }

    private func tellSwitches(_ switches: KeySet) {
        if !switches.isEmpty, let on = evdev.probeSwitches() { decoder.tell(switches: switches, on: on) }
    }

    func read() {
        let (start, end) = (unread.lowerBound, unread.upperBound)
        guard end < buffer.count else { return }
        let journal = isDedicated ? saved?.events.baseAddress.map { $0 + end * SavedDevice.wordsOfEvent } : nil
        sharedState?.beginSharedRead()
        let room = UnsafeMutableBufferPointer(rebasing: buffer[end...])
        let found = evdev.read(into: room, through: journal)
        guard let count = found else { return isGone = true }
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
        let frame = unread.lowerBound..<rest.lowerBound
        unread = rest.isEmpty ? 0..<0 : rest
        if isDedicated { finishFrame(frame) }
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
        release(stale, at: time)
    }

    /// No frame brings these ups, so the checkpoint has to be saved for them.
    private func release(_ keys: KeySet, at time: Microseconds) {
        decoder.release(keys, at: time)
        saveCheckpoint()
    }

    private func isReleaseQueued(_ key: KeyCode) -> Bool {
        buffer[unread].first { $0.isKeyOrButton && $0.key == key }.map { $0.keyKind != .down } ?? false
    }

    /// Recovers from an overflow. The frames that are queued behind it are discarded too, since nobody knows which
    /// modifiers were held for them. So the loss lasts until now.
    @inline(never) private func recover() {
        let batch = exchange(&unread, with: 0..<0)
        var discarded = LastKey()
        discarded.follow(buffer[batch])
        let lastKey = evdev.resynchronize(behind: discarded).key
        let now = monotonicNow()
        for (lock, isOn) in evdev.leds { decoder.follow(lock, isOn: isOn) }
        decoder.lose(at: now, stillHeld: evdev.heldKeys)
        decoder.tell(.overflow, lastKey: lastKey, at: now)
        tellSwitches(controls)
        if filteredSince != nil { twin?.follow(evdev) }
        if isDedicated { finishFrame(batch.upperBound..<batch.upperBound) }
        // An unplug that came while the buffer was full is not announced again.
        if batch.upperBound == buffer.count { read() }
    }

    // MARK: Dedicated devices

    /// Whether it uses Caps Lock, and has an LED for that which the service may not set.
    var lacksLEDRight: Bool {
        guard let host = decoder.host, !evdev.isWritable, evdev.hasCapsLockLED else { return false }
        return host.hasPressedCapsLock || evdev.showsCapsLock
    }

    /// Makes the LEDs show the device's own locks, once the console no longer sets them.
    ///
    /// It waits until all that has been read is decoded. A scanner would take a state from before its last key for the answer.
    func showLocks() {
        guard let host = decoder.host, evdev.isWritable, isGrabbed, unread.isEmpty else { return }
        leds.show(host.locks, on: evdev)
        decoder.capsLockLED?.set(isLit: host.locks.contains(.capsLock), at: monotonicNow())
    }

    /// Saves how far it has been read from now on.
    /// - Parameter inheritance: What the last process had read of it, if this one goes on there.
    func beginSaving(in state: SavedState, behind inheritance: SavedState.Inheritance?) {
        guard let slot = inheritance?.slot ?? state.freeSlot() else { return }
        saved = slot
        if let inheritance, inheritance.checkpoint.taken < inheritance.batch.count {
            _ = buffer.update(fromContentsOf: inheritance.batch)
            unread = inheritance.checkpoint.taken..<inheritance.batch.count
        } else {
            slot.clearEvents()
        }
        saveCheckpoint()
    }

    func stopSaving() {
        saved?.erase()
        saved = nil
    }

    func saveCheckpoint(taken: Int? = nil) {
        guard let saved else { return }
        var checkpoint = decoder.checkpoint(inode: inode)
        checkpoint.taken = taken ?? unread.lowerBound
        saved.save(checkpoint)
    }

    @inline(never) private func finishFrame(_ frame: Range<Int>) {
        saveCheckpoint(taken: frame.upperBound)
        if unread.isEmpty {
            saved?.clearEvents(count: frame.upperBound)
            saveCheckpoint()
        }
        for index in frame { leds.follow(buffer[index]) }
        showLocks()
    }
}

import KeybusCore

/// Turns one device's kernel events into a balanced stream of key events. Live devices and recordings share it.
package final class Decoder {
    private struct Stroke {
        let time: Microseconds
        let scan: UInt32
        let key: KeyCode
        let kind: EventKind
    }

    /// More than the kernel puts in a frame. A recording with no frame ends is decoded in pieces of this size.
    private static var frameCapacity: Int { 256 }

    package let device: DeviceInfo
    let slot: Int
    /// The keys that are down. Those that we never saw pressed count in the flags, and publish nothing.
    @exclusivity(unchecked) package private(set) var held: KeySet = KeySet()
    /// The held keys whose down was published, and whose up is therefore owed.
    @exclusivity(unchecked) private(set) var published: KeySet = KeySet()
    /// True if a pause hid typing that no end of line has followed.
    @exclusivity(unchecked) var hasHiddenTyping: Bool = false

    // The hub holds its decoders, and sources let go of theirs before the hub.
    private unowned(unsafe) let hub: Hub
    private let seat: Seat
    private let strokes: UnsafeMutablePointer<Stroke> = .allocate(capacity: frameCapacity)
    @exclusivity(unchecked) private var strokeCount: Int = 0
    @exclusivity(unchecked) private var nextScan: UInt32 = 0
    @exclusivity(unchecked) private var frameHasScan: Bool = false
    @exclusivity(unchecked) private var isSkippingFrame: Bool = false
    @exclusivity(unchecked) private var shortcutKeyCount: Int = 0

    init(device: DeviceInfo, slot: Int, seat: Seat, hub: Hub) {
        (self.device, self.slot, self.seat) = (device, slot, seat)
        self.hub = hub
    }

    deinit { strokes.deallocate() }

    /// Keys wait for the end of their frame, because only that shows whether a release is real.
    package func accept(_ input: InputEvent) {
        if input.endsFrame {
            // At unplug, suspend and inhibit the kernel releases keys itself: with no scan code, and the value 1.
            endFrame(releasesAreSynthetic: input.value == 1 && !frameHasScan)
        } else if isSkippingFrame {
            return
        } else if input.isKeyOrButton {
            defer { nextScan = 0 }
            guard input.key.isKey else { return }
            if strokeCount == Self.frameCapacity { endFrame() }
            strokes[strokeCount] = Stroke(time: input.time, scan: nextScan, key: input.key, kind: input.keyKind)
            strokeCount += 1
        } else if input.isScan {
            (nextScan, frameHasScan) = (UInt32(bitPattern: input.value), true)
        } else if let lock = input.lock {
            // A key ahead of the LED in this frame toggles the lock first, or it would undo the LED.
            if strokeCount > 0 { endFrame() }
            follow(lock, isOn: input.value != 0)
        } else if input.isOverflow {
            // A recording can't be asked what is still held. What follows, up to the frame's end, is incomplete.
            lose(at: input.time, stillHeld: KeySet())
            isSkippingFrame = true
        }
    }

    /// Takes an event from a file of records.
    /// - Parameter keepsMeaning: Keeps its flags and text, which came from a layout and keys that the file doesn't have.
    func accept(stored: Event, keepsMeaning: Bool) {
        guard stored.key.isKey else { return }
        let stroke = Stroke(time: stored.time, scan: stored.scan, key: stored.key, kind: stored.kind)
        decode(stroke, isSynthetic: stored.isSynthetic, meaning: keepsMeaning ? stored : nil)
    }

    package func endFrame(releasesAreSynthetic: Bool = false) {
        let count = strokeCount
        (strokeCount, nextScan, frameHasScan, isSkippingFrame) = (0, 0, false, false)
        for index in 0..<count { decode(strokes[index], isSynthetic: releasesAreSynthetic, meaning: nil) }
    }

    /// Reports that events are missing, and takes the state that the device has now.
    package func lose(at time: Microseconds, stillHeld: KeySet) {
        endFrame()
        cancelSequence()
        hub.publish(loss: Event(.lost, time: time, device: device.id), from: self)
        release(held.subtracting(stillHeld), at: time)
        adopt(held: stillHeld)
    }

    /// Ends keys whose real release can't be had.
    package func release(_ keys: KeySet, at time: Microseconds) {
        for key in keys { decode(Stroke(time: time, scan: 0, key: key, kind: .up), isSynthetic: true, meaning: nil) }
    }

    func releaseAllKeys(at time: Microseconds) {
        endFrame()
        release(held, at: time)
    }

    /// Notes keys that are down though we saw no press.
    package func adopt(held keys: KeySet) {
        for key in keys.subtracting(held) where key.isKey { hold(key, isPress: false) }
    }

    package func follow(_ lock: Modifiers, isOn: Bool) {
        if !device.isDedicated { seat.translator.set(lock, isOn: isOn) }
    }

    func cancelSequence() { seat.translator.cancelSequence() }

    @inline(__always) private func decode(_ stroke: Stroke, isSynthetic: Bool, meaning: Event?) {
        let key = stroke.key
        var text = KeyText()
        var exposure = Exposure.nobody
        switch stroke.kind {
        case .down:
            if held[key] { releaseAgain(key, at: stroke.time) }
            exposure = Exposure(of: key, inShortcut: shortcutKeyCount > 0, isPaused: hub.hides(self, at: stroke.time))
            if key.isCommand || shortcutKeyCount > 0 {
                // Everyone may see this key, so its text must not depend on a dead key that they may not.
                text = seat.translator.text(of: key)
                if !text.isEmpty { cancelSequence() }
            } else {
                text = seat.translator.composedText(of: key)
            }
            hold(key, isPress: true)
            published[key] = true
        case .up:
            guard held[key] else { return }
            held[key] = false
            if makesShortcut(key) { shortcutKeyCount -= 1 }
            seat.release(key)
            guard published[key] else { return }
            published[key] = false
        default:
            guard published[key] else { return }
            text = seat.translator.text(of: key)
        }
        var event = Event(
            stroke.kind, time: stroke.time, device: device.id, key: key, flags: meaning?.flags ?? seat.flags)
        event.scan = stroke.scan
        event.isSynthetic = isSynthetic && stroke.kind == .up
        event.text = meaning?.text ?? text
        hub.publish(event, exposure, from: self)
    }

    /// A second down shows that a release was missed.
    @inline(never) private func releaseAgain(_ key: KeyCode, at time: Microseconds) {
        release(KeySet(CollectionOfOne(key)), at: time)
    }

    private func hold(_ key: KeyCode, isPress: Bool) {
        held[key] = true
        if makesShortcut(key) { shortcutKeyCount += 1 }
        seat.hold(key, isPress: isPress)
    }

    private func makesShortcut(_ key: KeyCode) -> Bool { key.makesShortcut(as: seat.translator.role(of: key)) }
}

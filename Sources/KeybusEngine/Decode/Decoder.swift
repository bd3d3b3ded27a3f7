import KeybusCore
import KeybusInput

/// Turns one device's kernel events into a balanced stream of key events. Live devices and recordings share it.
package final class Decoder {
    private struct Stroke {
        let time: Microseconds
        let scan: UInt32
        let key: KeyCode
        let kind: EventKind
        var value: Int32 = 0
    }

    /// More than the kernel puts in a frame. A recording with no frame ends is decoded in pieces of this size.
    private static var frameCapacity: Int { 256 }

    typealias Hold = HeldKeys.Summary

    /// The frame that is being gathered.
    private struct Frame {
        var count: Int = 0
        /// A scan code that waits for its key.
        var nextScan: (code: UInt32, time: Microseconds)?
        var hasScan: Bool = false
        var isSkipped: Bool = false
    }

    package let device: DeviceInfo
    private var keys: HeldKeys = HeldKeys()
    private let router: Router
    private let slot: Int
    let modifiers: SharedModifiers
    private let translator: KeyTranslator
    private let strokes: UnsafeMutablePointer<Stroke>
    private var frame: Frame = Frame()
    private(set) var claim: Claim?
    private var capsLockStep: CapsLockStep = CapsLockStep()
    /// The device's own settings for lines.
    private let lines: LineRequest
    /// Nil for a shared device.
    package let host: ScannerHost?
    /// A dedicated device's events have scan codes only while a client asks for them.
    var givesScanCodes: Bool

    /// Attaches the device to the router.
    /// - Parameter checkpoint: For a dedicated device that the last process has read, where that one stopped.
    package init(
        _ device: DeviceInfo, modifiers: SharedModifiers, router: Router,
        resuming checkpoint: SavedDevice.Checkpoint? = nil
    ) throws(Refusal) {
        slot = try router.attach(device, resumingWith: checkpoint?.held)
        self.device = device
        self.modifiers = modifiers
        self.router = router
        translator = modifiers.translator
        lines = LineRequest.plain.applying(device.setup.lines)
        let timeline = router.isLive ? router.timeline : nil
        host =
            device.isDedicated ? ScannerHost(of: device, under: lines, translator: translator, timeline: timeline) : nil
        givesScanCodes = !device.isDedicated
        strokes = .allocate(capacity: Self.frameCapacity)
        guard let checkpoint else { return }
        // The downs of these keys are in the history, so their ups must follow.
        for key in checkpoint.held {
            hold = keys.move(key, .down).summary
            if translator.isModifier(key), key != .capsLock, key != .numLock {
                modifiers.hold(key, isPress: false)
            } else {
                modifiers.count(key)
            }
        }
        host?.resume(from: checkpoint)
    }

    deinit { strokes.deallocate() }

    /// For a dedicated device whose Caps Lock is answered with its LED.
    package var capsLockLED: CapsLockLED? {
        get { host?.led }
        set { host?.led = newValue }
    }

    var held: KeySet { keys.held }
    /// Which keys are held, as of the end of the last frame or the last synthetic release.
    private(set) var hold: Hold = .none

    /// How a dedicated device stands between two frames.
    package func checkpoint(inode: UInt64) -> SavedDevice.Checkpoint {
        var checkpoint = SavedDevice.Checkpoint(device: device.id, inode: inode)
        checkpoint.historyCount = router.saved.history.count
        checkpoint.mayResume = claim == nil && frame.count == 0
        checkpoint.held = held
        host?.fill(&checkpoint)
        return checkpoint
    }

    package func detach() {
        releaseAllKeys()
        translator.cancelSequence()
        if claim == .held, !device.isDedicated { modifiers.setGrabbed(isOn: false) }
        router.detach(slot: slot)
    }

    /// Keys wait for the end of their frame, because only that shows whether a release is real.
    package func accept(_ input: InputEvent) {
        if input.endsFrame {
            // At unplug, suspend and inhibit the kernel releases keys itself: with no scan code, and the value 1.
            // It also gives the value 1 where it splits a long frame, which four keys with their masked scan codes fill.
            let mayBeSplit = !givesScanCodes && frame.count >= 4
            endFrame(releasesAreSynthetic: input.value == 1 && !frame.hasScan && !mayBeSplit)
        } else if frame.isSkipped {
            return
        } else if input.isScan {
            addLoneScan()
            frame.nextScan = (UInt32(bitPattern: input.value), input.time)
            frame.hasScan = true
        } else if let stroke = stroke(of: input) {
            add(stroke)
        } else if let lock = input.lock {
            // Keys that came before the LED in this frame are decoded first. A Caps Lock among them would otherwise
            // undo what the LED says.
            if frame.count > 0 { endFrame() }
            follow(lock, isOn: input.value != 0)
        } else if input.isOverflow {
            // After an overflow in a recording, nothing can tell which keys are still held. The rest of this frame is
            // incomplete.
            lose(at: input.time, stillHeld: KeySet())
            frame.isSkipped = true
        }
    }

    /// Takes an event from a file of records.
    /// - Parameter keepsMeaning: Keeps its flags and text, which came from a layout and keys that the file doesn't have.
    func accept(stored: Event, keepsMeaning: Bool) {
        guard stored.kind != .lost else {
            return router.lose(Event(.lost, time: stored.time, device: device.id, count: stored.count), slot: slot)
        }
        guard KeySet.everything[stored.key] || stored.kind == .scan else { return }
        let stroke = Stroke(
            time: stored.time, scan: stored.scan, key: stored.key, kind: stored.kind, value: stored.value)
        decode(stroke, isSynthetic: stored.isSynthetic, meaning: keepsMeaning || stored.kind.hasValue ? stored : nil)
    }

    package func endFrame(releasesAreSynthetic: Bool = false) {
        addLoneScan()
        let count = frame.count
        frame = Frame()
        for index in 0..<count { decode(strokes[index], isSynthetic: releasesAreSynthetic, meaning: nil) }
    }

    /// Reports that events are missing, and takes the state that the device has now.
    @inline(never) package func lose(at time: Microseconds, stillHeld: KeySet) {
        endFrame()
        translator.cancelSequence()
        modifiers.lose(eventsOf: device.id)
        router.lose(Event(.lost, time: time, device: device.id), slot: slot)
        release(held.subtracting(stillHeld), at: time)
        adopt(held: stillHeld)
        host?.lose(endingWith: nil, at: time)
    }

    /// Tells the readers of lines that keys were missed, and which key was the last of them, where that is known.
    package func tell(_ cause: Unseen.Cause, lastKey: KeyCode?, at time: Microseconds) {
        if cause == .overflow || lastKey != nil {
            host?.lose(endingWith: lastKey, at: time)
        } else {
            host?.mayHaveMissedKeys(until: time)
        }
        if case .sleep = cause { modifiers.disownCapsLock() }
        if cause == .opening { capsLockStep.open(at: time) }
        let press = lastKey.map { Event(.down, time: time, device: device.id, key: $0) }
        router.tell(Unseen(cause, device: device.id, lastPress: press, at: time), slot: slot)
    }

    /// Gives the state of these switches.
    package func tell(switches: KeySet, on: KeySet) {
        for key in switches where key.isSwitch {
            route(.state(of: key, isOn: on[key], device: device.id, at: router.now))
        }
    }

    /// Tells the router how an alert's grab of this device stands.
    package func setClaim(_ new: Claim?, at time: Microseconds) {
        guard new != claim else { return }
        if !device.isDedicated, new == .held || claim == .held {
            modifiers.setGrabbed(isOn: new == .held)
            if new == .held { capsLockStep.beginGrab() }
            // A press that is still held has not turned the lock off yet, and now never will.
            if claim == .held, capsLockStep.endGrab(at: time) { modifiers.disownCapsLock() }
        }
        claim = new
        router.setClaim(new, on: device, at: time)
    }

    /// For a device that no other program reads, such as a recording's. Every grab of it succeeds at once.
    func follow(_ demand: Demand, at time: Microseconds) {
        givesScanCodes = host == nil || demand.wantsScanCodes(of: device.identity)
        setClaim(demand.grabs.contains(device.id) ? .held : nil, at: time)
    }

    /// Ends keys whose real release can't be had.
    @inline(never) package func release(_ stale: KeySet, at time: Microseconds) {
        for key in stale { decode(Stroke(time: time, scan: 0, key: key, kind: .up), isSynthetic: true, meaning: nil) }
    }

    func releaseAllKeys() {
        endFrame()
        release(held, at: router.now)
    }

    /// Notes keys that are down though we saw no press.
    package func adopt(held found: KeySet) {
        for key in found.subtracting(held) where key.isKey {
            hold = keys.adopt(key)
            modifiers.hold(key, isPress: false)
        }
    }

    @inline(never) package func follow(_ lock: Modifiers, isOn: Bool) {
        if !device.isDedicated, translator.keymap.lockLEDs.contains(lock) {
            modifiers.follow(lock, isOn: isOn)
        }
    }

    private func add(_ stroke: Stroke) {
        if frame.count == Self.frameCapacity { endFrame() }
        strokes[frame.count] = stroke
        frame.count += 1
    }

    /// A remote sends the scan code alone for a button that has no key.
    private func addLoneScan() {
        guard let (code, time) = frame.nextScan else { return }
        frame.nextScan = nil
        add(Stroke(time: time, scan: code, key: KeyCode(rawValue: 0), kind: .scan))
    }

    /// Nil for what is never read.
    private func stroke(of input: InputEvent) -> Stroke? {
        let scan = input.isKeyOrButton ? (frame.nextScan.take()?.code ?? 0) : 0
        guard let key = KeyCode(type: input.type, code: input.code) else { return nil }
        guard !input.isKeyOrButton else { return Stroke(time: input.time, scan: scan, key: key, kind: input.keyKind) }
        guard key.isSwitch || (input.value != 0 && device.codes[key]) else { return nil }
        return Stroke(
            time: input.time, scan: 0, key: key, kind: key.isSwitch ? .switch : .turn,
            value: key.isSwitch && input.value != 0 ? 1 : input.value)
    }

    private func decode(_ stroke: Stroke, isSynthetic: Bool, meaning: Event?) {
        let key = stroke.key
        var event = Event(stroke.kind, time: stroke.time, device: device.id, key: key)
        let (earlier, summary) = keys.move(key, stroke.kind)
        let hadCapsLock = translator.flags.contains(.capsLock)
        hold = summary
        switch (stroke.kind, earlier) {
        case (.switch, _), (.turn, _):
            event.value = stroke.value
            event.isInitial = meaning?.isInitial == true
        case (.down, .up):
            host?.prepareForPress(of: key, at: stroke.time)
            event.keyClass = classify(key, meaning: meaning)
            translator.spell(&event)
            event.borrowsModifier = modifiers.isAnyHeld(besides: held)
            event.ownModifiers = modifiers.hold(key, isPress: true)
        // A second down shows that a release was missed.
        case (.down, _):
            release(KeySet(CollectionOfOne(key)), at: stroke.time)
            return decode(stroke, isSynthetic: isSynthetic, meaning: meaning)
        case (.up, .published):
            modifiers.release(key)
            event.isSynthetic = isSynthetic
            // The device was suspended or inhibited, and what it typed then is gone.
            if isSynthetic, key.isKey { host?.lose(endingWith: key, at: stroke.time) }
        case (.up, .found): return modifiers.release(key)
        case (.repeat, .published):
            event.keyClass = classify(key, meaning: meaning)
            event.text = translator.text(of: key)
        case (.scan, _): break
        default: return
        }
        event.flags.formUnion(meaning?.flags ?? modifiers.flags)
        if givesScanCodes || stroke.kind == .scan { event.scan = stroke.scan }
        if let meaning { event.takeMeaning(of: meaning) }
        if case .down = event.kind {
            if lines.ends(event) { event.marks.insert(.endsLine) }
            if key.isKey { host?.follow(&event) }
            if host == nil { event.marks.insert(capsLockMarks(of: event, wasOn: hadCapsLock)) }
        }
        route(event)
    }

    private func capsLockMarks(of down: Event, wasOn: Bool) -> Event.Marks {
        let step = capsLockStep.standing
        let isQuiet = step.isKept && down.key != .capsLock && down.key != .numLock
        return modifiers.capsLockMarks(of: down, wasOn: wasOn, step: isQuiet ? step : followLocks(down)) {
            router.trail(slot: slot)
        }
    }

    @inline(never) private func followLocks(_ down: Event) -> CapsLockStep.Standing {
        if claim != .held { modifiers.follow(ungrabbed: down.key) }
        capsLockStep.follow(down)
        return capsLockStep.standing
    }

    private func route(_ event: Event) {
        if host != nil { router.route(scanned: event, slot: slot) } else { router.route(event, slot: slot) }
    }

    private func classify(_ key: KeyCode, meaning: Event?) -> KeyClass {
        translator.classify(key, acting: translator.flags.intersection(meaning?.flags ?? translator.flags)) {
            held
        }
    }
}

extension Event {
    @inline(never) fileprivate mutating func takeMeaning(of stored: Event) {
        text = stored.text
        sequence = nil
        isDead = false
        thirdLevel = 0
        ownModifiers = stored.flags.subtracting(stored.flags.releasing(key)).union(ownModifiers).intersection(.chord)
        // The stored event may come from a layout in which this key types. It must then count as typing here too.
        if keyClass == .command, text.isPrintable { keyClass = .typing }
    }
}

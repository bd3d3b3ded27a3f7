internal import CKeybusEvdev
import Glibc
import KeybusCore
import KeybusSystem

/// An open event node.
package final class EvdevDevice {
    /// The keys and controls that it had when it was opened. hwdb may give it other keys later.
    package let codes: KeySet
    /// What was in the queue that opening has discarded. Only a descriptor that was open before has anything there.
    package private(set) var discarded: LastKey = LastKey()
    /// Whether LEDs can be set, and keys released.
    package let isWritable: Bool
    /// The descriptor that has the queue, and any grab.
    package let number: Int32

    /// `EVIOCGKEY` discards the key events queued on its descriptor, so libevdev has one of its own that gets no events.
    /// Writes go through it too, since a descriptor from an earlier run keeps the rights that it was opened with.
    private let probe: Int32
    private let handle: OpaquePointer
    private let path: String
    private let raw: UnsafeMutableBufferPointer<input_event>
    private var endOfGrab: SlowCall?

    /// - Parameter wantsToWrite: Opens it for writing too, where that is allowed.
    package convenience init(path: String, wantsToWrite: Bool = false) throws(SystemFailure) {
        try self.init(Descriptor(opening: path, O_RDONLY | O_NONBLOCK), path: path, wantsToWrite: wantsToWrite)
    }

    /// - Parameter keepsQueue: Leaves what the kernel has queued to be read. Otherwise that is discarded.
    package init(_ descriptor: consuming Descriptor, path: String, wantsToWrite: Bool, keepsQueue: Bool = false)
        throws(SystemFailure)
    {
        // The second descriptor is opened through /proc, so it is the same device even if another has taken the path
        // since.
        let source = Files.mayExist("/proc/self/fd") ? "/proc/self/fd/\(descriptor.number)" : path
        let writable = wantsToWrite ? (try? checked { open(source, O_RDWR | O_NONBLOCK | O_CLOEXEC) }) : nil
        let probe =
            if let writable { Descriptor(adopting: writable) } else {
                try Descriptor(opening: source, O_RDONLY | O_NONBLOCK)
            }
        isWritable = writable != nil
        Self.mask(probe.number, type: EV_SYN, to: [])
        var created: OpaquePointer?
        try checkedNegated(libevdev_new_from_fd(probe.number, &created))
        guard let created else { throw SystemFailure(code: ENOMEM) }
        libevdev_change_fd(created, descriptor.number)
        let result = libevdev_set_clock_id(created, CLOCK_MONOTONIC)
        libevdev_change_fd(created, probe.number)
        guard result == 0 else {
            libevdev_free(created)
            throw SystemFailure(code: -result)
        }
        codes = KeySet(
            KeySet.everything.filter {
                libevdev_has_event_code(created, UInt32($0.eventType), UInt32($0.eventCode)) == 1
            })
        // libevdev keeps no state for a code that the device lacks.
        for key in KeySet.keys { libevdev_enable_event_code(created, UInt32(EV_KEY), UInt32(key.rawValue), nil) }
        number = descriptor.giveUp()
        self.probe = probe.giveUp()
        handle = created
        self.path = path
        raw = .allocate(capacity: 128)
        if !keepsQueue { discarded = resynchronize(behind: LastKey()) }
    }

    deinit {
        endOfGrab?.waitForEnd()
        libevdev_free(handle)
        raw.deallocate()
        closeInBackground(number)
        closeInBackground(probe)
    }

    package var identity: DeviceIdentity {
        func text(_ bytes: UnsafePointer<CChar>?) -> String? {
            bytes.flatMap { $0.pointee == 0 ? nil : String(cString: $0) }
        }
        var identity = DeviceIdentity(name: text(libevdev_get_name(handle)) ?? "", path: path)
        identity.bus = UInt16(truncatingIfNeeded: libevdev_get_id_bustype(handle))
        identity.vendor = UInt16(truncatingIfNeeded: libevdev_get_id_vendor(handle))
        identity.product = UInt16(truncatingIfNeeded: libevdev_get_id_product(handle))
        identity.version = UInt16(truncatingIfNeeded: libevdev_get_id_version(handle))
        identity.phys = text(libevdev_get_phys(handle))
        identity.uniq = text(libevdev_get_uniq(handle))
        return identity
    }

    /// The keys and buttons that were down at the last `resynchronize`.
    package var heldKeys: KeySet {
        KeySet(
            KeySet.everything.filter {
                $0.eventType == EV_KEY && libevdev_get_event_value(handle, UInt32(EV_KEY), UInt32($0.rawValue)) != 0
            })
    }

    /// The state of each lock that has an LED, as of the same moment.
    package var leds: [(lock: Modifiers, isOn: Bool)] {
        [(Modifiers.capsLock, LED_CAPSL), (.numLock, LED_NUML)].compactMap { lock, led in
            var value: Int32 = 0
            return libevdev_fetch_event_value(handle, UInt32(EV_LED), UInt32(led), &value) == 1
                ? (lock, value != 0) : nil
        }
    }

    /// The keys and buttons that are down right now, even under another program's grab. Nil if the device is gone.
    package func probeKeys() -> KeySet? { ask(ioctl_get_keys, type: EV_KEY) }
    /// The switches that are on right now.
    package func probeSwitches() -> KeySet? { ask(ioctl_get_switches, type: EV_SW) }

    /// Has the kernel queue the keys and these controls alone, so that nothing else wakes us. Old kernels refuse, harmlessly.
    /// - Parameter scanCodes: These take a third of the queue's room.
    package func listen(to controls: KeySet, scanCodes: Bool) {
        Self.mask(number, type: EV_SYN, to: [EV_KEY, EV_MSC, EV_LED, EV_REL, EV_SW])
        // A mouse sends a scan code with each click, wanted or not.
        Self.mask(number, type: EV_MSC, to: scanCodes && codes.hasKeys ? [MSC_SCAN] : [])
        for type in [EV_KEY, EV_REL, EV_SW] {
            let wanted = controls.union(.keys).filter { $0.eventType == type }
            Self.mask(number, type: type, to: wanted.map { Int32($0.eventCode) })
        }
    }

    /// Has the kernel queue all that the device sends, for a twin to hand on.
    package func listenToEverything() {
        for type in [EV_SYN, EV_KEY, EV_MSC, EV_REL, EV_SW] {
            Self.mask(number, type: type, to: Array(0..<Int32(KeyCode.count)))
        }
    }

    /// Writes one frame to the device. Any descriptor of the node that is open for writing can, under a grab too.
    package func send(_ events: [InputEvent], isMadeUp: Bool = false) {
        guard !events.isEmpty else { return }
        let raw = (events + [.frameEnd(at: 0, isMadeUp: isMadeUp)]).map(input_event.init)
        _ = write(probe, raw, raw.count * MemoryLayout<input_event>.stride)
    }

    package struct LEDs: Equatable {
        package let locks: Modifiers
        package let hasScrollLock: Bool

        package init(locks: Modifiers, hasScrollLock: Bool) {
            self.locks = locks
            self.hasScrollLock = hasScrollLock
        }
    }

    /// Sets the LEDs, and allocates nothing. No frame's end follows, which could cut one of the device's own frames in two.
    package func show(_ leds: LEDs) {
        func event(_ led: Int32, isOn: Bool) -> input_event {
            input_event(InputEvent(time: 0, type: UInt16(EV_LED), code: UInt16(led), value: isOn ? 1 : 0))
        }
        let events: InlineArray<3, input_event> = [
            event(LED_CAPSL, isOn: leds.locks.contains(.capsLock)),
            event(LED_NUML, isOn: leds.locks.contains(.numLock)),
            event(LED_SCROLLL, isOn: leds.hasScrollLock),
        ]
        withUnsafeBytes(of: events) { _ = write(probe, $0.baseAddress, $0.count) }
    }

    package var hasCapsLockLED: Bool { libevdev_has_event_code(handle, UInt32(EV_LED), UInt32(LED_CAPSL)) == 1 }

    /// A description of the device as the kernel has it now. The caller frees it.
    func describe() throws(SystemFailure) -> OpaquePointer {
        var created: OpaquePointer?
        try checkedNegated(libevdev_new_from_fd(probe, &created))
        guard let created else { throw SystemFailure(code: ENOMEM) }
        return created
    }

    /// The touch that the next events are about, as of the last `resynchronize`.
    var currentSlot: Int32 { libevdev_get_current_slot(handle) }

    /// Whether its Caps Lock LED is lit right now.
    package var showsCapsLock: Bool {
        var leds: UInt64 = 0
        return ioctl(probe, ioctl_get_leds, &leds) >= 0 && leds >> UInt64(LED_CAPSL) & 1 != 0
    }

    /// Reads what the kernel has queued, and gives the count. Nil if the device is gone.
    ///
    /// This doesn't go through libevdev, which finds the end of the queue by a second read. A short read tells us the
    /// same.
    /// - Parameter journal: Room for the kernel's own form of as many events, where they are to stay.
    package func read(
        into events: UnsafeMutableBufferPointer<InputEvent>, through journal: UnsafeMutableRawPointer? = nil
    ) -> Int? {
        let raw =
            journal.map {
                UnsafeMutableBufferPointer(start: $0.assumingMemoryBound(to: input_event.self), count: events.count)
            } ?? raw
        let (stride, room) = (MemoryLayout<input_event>.stride, min(events.count, raw.count))
        let size = Glibc.read(number, raw.baseAddress, room * stride)
        guard size >= 0 else { return errno == EAGAIN || errno == EINTR ? 0 : nil }
        for index in 0..<size / stride {
            let time = input_event_seconds(&raw[index]) &* .second &+ input_event_microseconds(&raw[index])
            events[index] = InputEvent(
                time: time, type: raw[index].type, code: raw[index].code, value: raw[index].value)
        }
        guard size == room * stride, room < events.count else { return size / stride }
        return room + (read(into: UnsafeMutableBufferPointer(rebasing: events[room...])) ?? 0)
    }

    /// Discards the queue, and brings `heldKeys` and `leds` up to date. libevdev's sync events are state and no presses.
    ///
    /// The sync runs on the probe's descriptor. On the queue's own, it would discard keys that nobody has looked at.
    /// - Parameter discarded: What the caller has read, and is discarding too.
    /// - Returns: What is known of all that was discarded.
    package func resynchronize(behind discarded: LastKey) -> LastKey {
        var last = discarded
        var events = [InputEvent](repeating: .frameEnd(at: 0), count: 1024)
        var event = input_event()
        for _ in 0..<8 {
            let count = events.withUnsafeMutableBufferPointer { read(into: $0) } ?? 0
            last.follow(events[..<count])
            libevdev_next_event(handle, LIBEVDEV_READ_FLAG_FORCE_SYNC.rawValue, &event)
            while libevdev_next_event(handle, LIBEVDEV_READ_FLAG_SYNC.rawValue, &event) >= 0 {}
            // If more has come, the state may be ahead of the queue.
            guard !isReady(number, for: POLLIN, within: 0) else { continue }
            last.follow(held: heldKeys)
            return last
        }
        last.follow(CollectionOfOne(.overflow(at: 0)))
        return last
    }

    package func grab() throws(SystemFailure) {
        endOfGrab?.waitForEnd()
        try checked { ioctl(number, ioctl_grab, 1) }
    }

    package func ungrabInBackground() {
        endOfGrab = SlowCall(on: number) { argument in
            _ = ioctl(SlowCall.descriptor(in: argument), ioctl_grab, 0)
            return nil
        }
    }

    package func ungrab() { _ = ioctl(number, ioctl_grab, 0) }

    /// libevdev would not release a grab that it did not take itself.
    package static func ungrab(_ descriptor: borrowing Descriptor) { _ = ioctl(descriptor.number, ioctl_grab, 0) }

    private func ask(_ request: UInt, type: Int32) -> KeySet? {
        // The kernel's bitmap is an array of longs.
        var words = InlineArray<24, UInt>(repeating: 0)
        guard withUnsafeMutablePointer(to: &words, { ioctl(probe, request, UnsafeMutableRawPointer($0)) }) >= 0
        else { return nil }
        var found = KeySet()
        for index in 0..<KeyCode.count / UInt.bitWidth {
            while words[index] != 0 {
                let code = UInt16(index * UInt.bitWidth + words[index].trailingZeroBitCount)
                if let key = KeyCode(type: UInt16(type), code: code) { found[key] = true }
                words[index] &= words[index] - 1
            }
        }
        return found
    }

    /// With the type `EV_SYN`, the codes are event types.
    private static func mask(_ descriptor: Int32, type: Int32, to codes: [Int32]) {
        var words = [UInt](repeating: 0, count: KeyCode.count / UInt.bitWidth)
        for code in codes { words[Int(code) / UInt.bitWidth] |= 1 << (Int(code) % UInt.bitWidth) }
        words.withUnsafeBytes { bytes in
            var mask = input_mask(
                type: UInt32(type), codes_size: UInt32(bytes.count),
                codes_ptr: UInt64(UInt(bitPattern: bytes.baseAddress)))
            _ = ioctl(descriptor, ioctl_set_mask, &mask)
        }
    }
}

extension EvdevDevice: Grabbable {
    package var hasKeysDown: Bool { probeKeys()?.isEmpty == false }

    /// Every reader gets these ups, and nobody gets the real releases later. To us they are synthetic.
    package func releaseKeys() {
        send((probeKeys() ?? KeySet()).map { InputEvent(time: 0, key: $0, kind: .up) }, isMadeUp: true)
    }

    package func tryToGrab() -> Int32? {
        do { try grab() } catch { return error.code }
        return nil
    }
}

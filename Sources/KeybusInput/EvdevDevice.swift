private import CEvdev
import Glibc
import KeybusCore
import KeybusSystem

/// An open event node.
package final class EvdevDevice {
    private let descriptor: Descriptor
    /// `EVIOCGKEY` discards the key events queued on its descriptor, so it has one of its own that gets no events.
    private let probe: Descriptor
    private let handle: OpaquePointer
    private let path: String
    private let raw: UnsafeMutableBufferPointer<input_event> = .allocate(capacity: 128)

    package init(path: String) throws(SystemFailure) {
        let descriptor = try Descriptor(opening: path, O_RDONLY | O_NONBLOCK)
        // Through /proc it is the same device even if another has taken the path since.
        let probe = try Descriptor(
            opening: Files.mayExist("/proc/self/fd") ? "/proc/self/fd/\(descriptor.number)" : path,
            O_RDONLY | O_NONBLOCK)
        // The kernel then doesn't wake us for the motion of a mouse on the same node. Old kernels refuse, harmlessly.
        Self.mask(descriptor.number, type: EV_SYN, to: [EV_KEY, EV_MSC, EV_LED])
        Self.mask(descriptor.number, type: EV_MSC, to: [MSC_SCAN])
        Self.mask(descriptor.number, type: EV_KEY, to: KeyCode.all.map { Int32($0.rawValue) })
        Self.mask(probe.number, type: EV_SYN, to: [])
        var created: OpaquePointer?
        try checkedNegated(libevdev_new_from_fd(descriptor.number, &created))
        guard let created else { throw SystemFailure(code: ENOMEM) }
        let result = libevdev_set_clock_id(created, CLOCK_MONOTONIC)
        guard result == 0 else {
            libevdev_free(created)
            throw SystemFailure(code: -result)
        }
        self.descriptor = descriptor
        self.probe = probe
        (handle, self.path) = (created, path)
    }

    deinit {
        libevdev_free(handle)
        raw.deallocate()
    }

    package var number: Int32 { descriptor.number }

    package var identity: DeviceIdentity {
        func text(_ bytes: UnsafePointer<CChar>?) -> String? {
            bytes.flatMap { $0.pointee == 0 ? nil : String(cString: $0) }
        }
        var identity = DeviceIdentity(name: text(libevdev_get_name(handle)) ?? "", path: path)
        identity.bus = UInt16(truncatingIfNeeded: libevdev_get_id_bustype(handle))
        identity.vendor = UInt16(truncatingIfNeeded: libevdev_get_id_vendor(handle))
        identity.product = UInt16(truncatingIfNeeded: libevdev_get_id_product(handle))
        identity.version = UInt16(truncatingIfNeeded: libevdev_get_id_version(handle))
        (identity.phys, identity.uniq) = (text(libevdev_get_phys(handle)), text(libevdev_get_uniq(handle)))
        return identity
    }

    package var hasKeys: Bool {
        KeyCode.all.contains { libevdev_has_event_code(handle, UInt32(EV_KEY), UInt32($0.rawValue)) == 1 }
    }

    /// The keys that were down at the opening, or at the last `resynchronize`.
    package var heldKeys: KeySet {
        KeySet(KeyCode.all.filter { libevdev_get_event_value(handle, UInt32(EV_KEY), UInt32($0.rawValue)) != 0 })
    }

    /// The state of each lock that has an LED, as of the same moment.
    package var leds: [(lock: Modifiers, isOn: Bool)] {
        [(Modifiers.capsLock, LED_CAPSL), (.numLock, LED_NUML)].compactMap { lock, led in
            var value: Int32 = 0
            return libevdev_fetch_event_value(handle, UInt32(EV_LED), UInt32(led), &value) == 1
                ? (lock, value != 0) : nil
        }
    }

    /// The keys that are down right now, even under another program's grab. Nil if the device is gone.
    package func probeKeys() -> KeySet? {
        // The kernel's bitmap is an array of longs.
        var words = InlineArray<24, UInt>(repeating: 0)
        guard
            withUnsafeMutablePointer(to: &words, { ioctl(probe.number, ioctl_get_keys, UnsafeMutableRawPointer($0)) })
                >= 0
        else { return nil }
        var keys = KeySet()
        for index in 0..<KeyCode.count / UInt.bitWidth {
            while words[index] != 0 {
                let key = KeyCode(rawValue: UInt16(index * UInt.bitWidth + words[index].trailingZeroBitCount))
                keys[key] = key.isKey
                words[index] &= words[index] - 1
            }
        }
        return keys
    }

    /// Reads what the kernel has queued, and gives the count. Nil if the device is gone.
    ///
    /// libevdev can tell that its queue is empty only by a second read that finds nothing, where a short read says so.
    package func read(into events: UnsafeMutableBufferPointer<InputEvent>) -> Int? {
        let (stride, room) = (MemoryLayout<input_event>.stride, min(events.count, raw.count))
        let size = Glibc.read(descriptor.number, raw.baseAddress, room * stride)
        guard size >= 0 else { return errno == EAGAIN || errno == EINTR ? 0 : nil }
        for index in 0..<size / stride {
            let time = input_event_seconds(&raw[index]) &* .second &+ input_event_microseconds(&raw[index])
            events[index] = InputEvent(time: time, type: raw[index].type, code: raw[index].code, value: raw[index].value)
        }
        guard size == room * stride, room < events.count else { return size / stride }
        return room + (read(into: UnsafeMutableBufferPointer(rebasing: events[room...])) ?? 0)
    }

    /// Discards the queue, and brings `heldKeys` and `leds` up to date. The sync events are state and no presses.
    package func resynchronize() {
        var event = input_event()
        libevdev_next_event(handle, LIBEVDEV_READ_FLAG_FORCE_SYNC.rawValue, &event)
        while libevdev_next_event(handle, LIBEVDEV_READ_FLAG_SYNC.rawValue, &event) >= 0 {}
    }

    package func grab() throws(SystemFailure) { try checkedNegated(libevdev_grab(handle, LIBEVDEV_GRAB)) }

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

private import CEvdev
import Glibc
import KeybusCore
import KeybusSystem

/// An open event node.
package final class EvdevDevice {
    package enum Reading {
        case event(InputEvent)
        case empty
        case gone
    }

    private let descriptor: Descriptor
    /// `EVIOCGKEY` discards the key events queued on its descriptor, so it has one of its own that gets no events.
    private let probe: Descriptor
    private let handle: OpaquePointer
    private let path: String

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

    deinit { libevdev_free(handle) }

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

    /// The keys that are down as of the last event read.
    package var heldKeys: KeySet {
        KeySet(KeyCode.all.filter { libevdev_get_event_value(handle, UInt32(EV_KEY), UInt32($0.rawValue)) != 0 })
    }

    /// The state of each lock that has an LED, as of the last event read.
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

    /// After an overflow event, call `resynchronize` before reading on.
    package func next() -> Reading {
        var raw = input_event()
        let status = libevdev_next_event(handle, LIBEVDEV_READ_FLAG_NORMAL.rawValue, &raw)
        guard status >= 0 else { return status == -EAGAIN || status == -EINTR ? .empty : .gone }
        let time = input_event_seconds(&raw) &* .second &+ input_event_microseconds(&raw)
        return .event(InputEvent(time: time, type: raw.type, code: raw.code, value: raw.value))
    }

    /// Brings `heldKeys` and `leds` up to date. libevdev's sync events are state and no presses, so none is passed on.
    package func resynchronize() {
        var raw = input_event()
        while libevdev_next_event(handle, LIBEVDEV_READ_FLAG_SYNC.rawValue, &raw) >= 0 {}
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

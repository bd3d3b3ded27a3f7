internal import CKeybusEvdev
import Glibc
import KeybusCore
import KeybusSystem

/// A device made through uinput. When it goes, the kernel releases whatever it still holds.
package final class VirtualKeyboard {
    private let handle: OpaquePointer

    /// - Parameter extraCodes: What it can send besides the keys and `MSC_SCAN`.
    package init(_ identity: DeviceIdentity, keys: [KeyCode], extraCodes: [(type: UInt16, code: UInt16)] = [])
        throws(SystemFailure)
    {
        guard let template = libevdev_new() else { throw SystemFailure(code: ENOMEM) }
        defer { libevdev_free(template) }
        libevdev_set_name(template, identity.name.isEmpty ? "keybus" : identity.name)
        libevdev_set_id_bustype(template, Int32(identity.bus))
        libevdev_set_id_vendor(template, Int32(identity.vendor))
        libevdev_set_id_product(template, Int32(identity.product))
        libevdev_set_id_version(template, Int32(identity.version))
        for (type, code) in keys.map({ ($0.eventType, $0.eventCode) }) + [(UInt16(EV_MSC), UInt16(MSC_SCAN))]
            + extraCodes
        {
            libevdev_enable_event_code(template, UInt32(type), UInt32(code), nil)
        }
        var created: OpaquePointer?
        try checkedNegated(
            libevdev_uinput_create_from_device(template, LIBEVDEV_UINPUT_OPEN_MANAGED.rawValue, &created))
        guard let created else { throw SystemFailure(code: ENOMEM) }
        handle = created
    }

    deinit { libevdev_uinput_destroy(handle) }

    package var path: String? { libevdev_uinput_get_devnode(handle).map { String(cString: $0) } }

    /// The kernel gives the events its own times.
    package func send(_ events: [InputEvent]) throws(SystemFailure) {
        let raw = events.map(input_event.init)
        try checked { write(libevdev_uinput_get_fd(handle), raw, raw.count * MemoryLayout<input_event>.stride) }
    }
}

extension input_event {
    /// The kernel gives the event its own time.
    init(_ event: InputEvent) {
        self.init()
        type = event.type
        code = event.code
        value = event.value
    }
}

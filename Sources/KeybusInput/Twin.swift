internal import CKeybusEvdev
import Glibc
import KeybusCore
import KeybusSystem

/// The virtual copy of a filtered device, through which the desktop gets what passes.
///
/// It lasts until its last descriptor is closed, and systemd may hold one. The kernel then releases its keys.
package final class Twin {
    /// The start of a twin's `phys`. Without udevd, nothing else tells it from a device.
    package static var mark: String { "keybus-twin/" }
    private static var capacity: Int { 256 }

    /// It is readable when the desktop has set an LED.
    package let number: Int32
    private let slotCount: Int32
    private let pending: UnsafeMutablePointer<input_event> = .allocate(capacity: capacity + 1)
    private var pendingCount: Int = 0
    /// The scan code that waits to see whether a button follows it. A key's own comes with the key.
    private var scan: InputEvent?
    /// The buttons and touches that it has down.
    private var buttons: KeySet = KeySet()

    /// - Parameters:
    ///   - modifiers: It gets these keys too, since another device's modifiers go out with its own keys.
    ///   - inherited: The twin that the service's last run has made for this device.
    package init(of device: EvdevDevice, addingKeys modifiers: KeySet, inheriting inherited: consuming Descriptor?)
        throws(SystemFailure)
    {
        let template = try device.describe()
        defer { libevdev_free(template) }
        slotCount = libevdev_get_num_slots(template)
        if let file = consume inherited {
            number = file.giveUp()
        } else {
            number = try Self.create(from: template, of: device.identity, addingKeys: modifiers).giveUp()
        }
        releaseKeys()
        follow(device)
    }

    /// The kernel takes long to destroy a device.
    deinit {
        closeInBackground(number)
        pending.deallocate()
    }

    /// What keeps this process from making twins. A shortage passes, and a client can bring one about, so it doesn't count.
    package static func findObstacle() -> SystemFailure? {
        do { _ = try openUinput() } catch { return error.isShortage ? nil : error }
        return nil
    }

    /// Releases what a service that has ended has left down on its twins.
    package static func releaseKeysOfAll() {
        for name in Files.names(in: InputNode.folder) where name.hasPrefix("event") {
            let node = InputNode(name: name)
            if node.identity.isTwin { try? EvdevDevice(path: node.path, wantsToWrite: true).releaseKeys() }
        }
    }

    private static func openUinput() throws(SystemFailure) -> Descriptor {
        try Descriptor(opening: "/dev/uinput", O_RDWR | O_NONBLOCK)
    }

    private static func create(from template: OpaquePointer, of device: DeviceIdentity, addingKeys keys: KeySet)
        throws(SystemFailure) -> Descriptor
    {
        // The device's own repeats are handed on. The twin could serve neither force feedback nor a beep.
        for type in [EV_REP, EV_FF, EV_SND] { libevdev_disable_event_type(template, UInt32(type)) }
        libevdev_disable_event_code(template, UInt32(EV_MSC), UInt32(MSC_RAW))
        // The kernel has smoothed the device's motion already, and must not do it twice.
        for axis in 0...UInt32(ABS_MAX) { libevdev_set_abs_fuzz(template, axis, 0) }
        for key in keys { libevdev_enable_event_code(template, UInt32(EV_KEY), UInt32(key.rawValue), nil) }
        // uinput refuses a device with no name.
        if device.name.isEmpty { libevdev_set_name(template, "keybus twin") }
        let file = try openUinput()
        let original = device.path?.split(separator: "/").last ?? ""
        var phys = Array("\(mark)\(original)/\(device.phys ?? "")".utf8CString)
        try checked { ioctl(file.number, ioctl_set_phys, &phys) }
        // libevdev frees its handle only by destroying the device. So it gets a descriptor of its own, which stands for
        // /dev/null by then.
        let null = try Descriptor(opening: "/dev/null", O_RDONLY)
        let lent = try Descriptor { fcntl(file.number, F_DUPFD_CLOEXEC, 0) }
        var created: OpaquePointer?
        try checkedNegated(libevdev_uinput_create_from_device(template, lent.number, &created))
        try checked { dup2(null.number, lent.number) }
        libevdev_uinput_destroy(created)
        _ = consume lent
        return file
    }

    /// Sends a key that has passed the filter. Its frame also has the motion that came with it.
    package func send(_ key: Event, endsFrame: Bool) {
        if key.scan != 0 { add(InputEvent(time: 0, scan: key.scan)) }
        add(InputEvent(time: 0, key: key.key, kind: key.kind))
        if endsFrame { endFrame() }
    }

    /// The kernel passes over the up of a key that isn't down.
    package func releaseKeys() {
        for key in KeySet.everything where key.eventType == EV_KEY { add(InputEvent(time: 0, key: key, kind: .up)) }
        endFrame()
    }

    /// Takes each of the device's events, and hands on all but its keys and LEDs.
    package func handOn(_ event: InputEvent) {
        if event.isScan { return scan = event }
        if event.endsFrame {
            scan = nil
            return endFrame()
        }
        guard event.isKeyOrButton else { return event.type == EV_LED || event.type == EV_REP ? () : add(event) }
        let code = scan.take()
        guard !event.key.isKey else { return }
        if let code { add(code) }
        buttons[event.key] = event.value != 0
        add(event)
    }

    /// Ends every button and touch, since their releases may have been lost, and takes over how the switches stand.
    package func follow(_ device: EvdevDevice) {
        func put(_ type: Int32, _ code: some BinaryInteger, _ value: Int32) {
            add(InputEvent(time: 0, type: UInt16(type), code: UInt16(code), value: value))
        }
        for button in buttons { put(EV_KEY, button.rawValue, 0) }
        buttons = KeySet()
        for slot in 0..<max(0, slotCount) {
            put(EV_ABS, ABS_MT_SLOT, slot)
            put(EV_ABS, ABS_MT_TRACKING_ID, -1)
        }
        if slotCount > 0 { put(EV_ABS, ABS_MT_SLOT, device.currentSlot) }
        let on = device.probeSwitches() ?? KeySet()
        for key in device.codes where key.isSwitch { put(EV_SW, key.eventCode, on[key] ? 1 : 0) }
        endFrame()
    }

    /// Gives the LEDs that the desktop has set since the last call.
    package func readLEDs() -> [InputEvent] {
        var events = [input_event](repeating: input_event(), count: 32)
        let size = read(number, &events, events.count * MemoryLayout<input_event>.stride)
        return events.prefix(max(0, size) / MemoryLayout<input_event>.stride).filter { $0.type == EV_LED }
            .map { InputEvent(time: 0, type: $0.type, code: $0.code, value: $0.value) }
    }

    private func add(_ event: InputEvent) {
        if pendingCount == Self.capacity { write() }
        pending[pendingCount] = input_event(event)
        pendingCount += 1
    }

    private func endFrame() {
        guard pendingCount > 0 else { return }
        pending[pendingCount] = input_event(.frameEnd(at: 0))
        pendingCount += 1
        write()
    }

    /// uinput never makes its writer wait, and fails only once the twin is gone.
    private func write() {
        _ = Glibc.write(number, pending, pendingCount * MemoryLayout<input_event>.stride)
        pendingCount = 0
    }
}

extension DeviceIdentity {
    package var isTwin: Bool { phys?.hasPrefix(Twin.mark) == true }

    /// For a twin, the name of its device's node, such as `event3`.
    package var originalOfTwin: String? {
        isTwin ? phys?.dropFirst(Twin.mark.count).split(separator: "/").first.map(String.init) : nil
    }
}

import KeybusCore

/// One item of the stream: a key, a device that came or went, or news of the stream itself.
///
/// The stream is balanced: `repeat` and `up` come only after their `down`, and every `down` gets an `up`.
public struct KeyEvent: Sendable {
    /// What an event is about. Later versions may add kinds.
    public struct Kind: Hashable, Sendable, CustomStringConvertible {
        let base: EventKind

        /// A key was pressed.
        public static let down: Kind = Kind(base: .down)
        /// A key was released, or its release can't be had.
        public static let up: Kind = Kind(base: .up)
        /// A held key repeated.
        public static let `repeat`: Kind = Kind(base: .repeat)
        /// A device is present.
        public static let attached: Kind = Kind(base: .attached)
        /// A device has gone.
        public static let detached: Kind = Kind(base: .detached)
        /// Every device that was present at the start has been reported.
        public static let ready: Kind = Kind(base: .ready)
        /// Events are missing here.
        public static let lost: Kind = Kind(base: .lost)
        /// Typing is withheld from everyone.
        public static let paused: Kind = Kind(base: .paused)
        /// The pause has ended.
        public static let resumed: Kind = Kind(base: .resumed)

        /// Another user's session is in front, so typing on the shared devices is withheld.
        public static let background: Kind = Kind(base: .background)
        /// This user's session is in front again.
        public static let foreground: Kind = Kind(base: .foreground)

        /// The kind's name on the bus, such as `down`.
        public var description: String { base.name.description }
    }

    let base: Event
    let info: DeviceInfo?

    /// What the event is about.
    public var kind: Kind { Kind(base: base.kind) }
    /// When it happened: on `CLOCK_MONOTONIC`, or on the recording's clock.
    public var time: Duration { .microseconds(base.time) }
    /// The device that it concerns, if it concerns one.
    public var deviceID: Device.ID? { base.device == 0 ? nil : base.device }
    /// The device's description, with `attached` and `detached`.
    public var device: Device? { info.map(Device.init) }
    /// The physical key, with `down`, `up` and `repeat`.
    public var key: KeyCode? { base.kind.isKey ? base.key : nil }
    /// The modifiers after a key event.
    public var flags: Modifiers { base.flags }
    /// What the layout makes of a `down` or a `repeat`.
    public var text: String? { base.text.isEmpty ? nil : base.text.description }
    /// The `MSC_SCAN` value that came with the key.
    public var scanCode: UInt32? { base.scan == 0 ? nil : base.scan }
    /// True for an `up` that stands in for a release that could not be had.
    public var isSynthetic: Bool { base.isSynthetic }
    /// With `lost`, how many events are missing, where that is known.
    public var lostCount: Int? { base.count == 0 ? nil : Int(clamping: base.count) }

    /// The 64 bytes of the raw record, for a key event or `lost`.
    public var record: [UInt8]? {
        var bytes = [UInt8](repeating: 0, count: Record.size)
        let hasRecord = bytes.withUnsafeMutableBytes { $0.baseAddress.map { Record.encode(base, into: $0) } }
        return hasRecord == true ? bytes : nil
    }
}

/// An event node with at least one key. One keyboard is often several.
public struct Device: Identifiable, Hashable, Sendable {
    /// A number that a running service never gives to another device.
    public let id: UInt32
    /// The name that the device gives itself, which can hold any characters.
    public let name: String
    /// The event node. A recording has none.
    public let path: String?
    /// The kernel's number for the bus, such as 3 for USB.
    public let bus: UInt16
    /// The vendor id.
    public let vendor: UInt16
    /// The product id.
    public let product: UInt16
    /// Where it is plugged in, which tells identical devices apart.
    public let location: String?
    /// The serial number, where it has one.
    public let serialNumber: String?
    /// True for a device that is grabbed, and has modifiers of its own.
    public let isDedicated: Bool

    init(_ info: DeviceInfo) {
        let identity = info.identity
        (id, name, path, isDedicated) = (info.id, identity.name, identity.path, info.isDedicated)
        (bus, vendor, product, location, serialNumber) = (
            identity.bus, identity.vendor, identity.product, identity.phys, identity.uniq
        )
    }
}

/// What one device typed, up to the end of a line.
public struct Line: Hashable, Sendable {
    /// The text, without the end of the line.
    public let text: String
    /// The device that typed it.
    public let deviceID: Device.ID
    /// The time of its last key.
    public let time: Duration
}

import KeybusCore

/// One item of the stream: a key, a device that came or went, or news of the stream itself.
///
/// The stream is balanced: `repeat` and `up` come only after their `down`, and every `down` gets an `up`.
public struct KeyEvent: Hashable, Sendable, CustomStringConvertible {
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
        /// A switch has changed, or with `isInitial` says how it stands.
        public static let `switch`: Kind = Kind(base: .switch)
        /// A dial has turned.
        public static let turn: Kind = Kind(base: .turn)
        /// A scan code has come with no key.
        public static let scan: Kind = Kind(base: .scan)

        /// The kind's name on the bus, such as `down`.
        public var description: String { base.name.description }
    }

    private let base: Event
    /// The device's description, with `attached` and `detached`.
    public let device: Device?

    /// Creates an event, as a test would. Each parameter sets the property of its name.
    public init(
        _ kind: Kind, key: KeyCode? = nil, flags: Modifiers = [], text: String? = nil, time: Duration = .zero,
        deviceID: Device.ID? = nil, device: Device? = nil, scanCode: UInt32? = nil, isSynthetic: Bool = false,
        lostCount: Int? = nil, value: Int? = nil, isInitial: Bool = false
    ) {
        var base = Event(
            kind.base, time: Microseconds(clamping: time), device: deviceID ?? device?.id ?? 0,
            key: key ?? KeyCode(rawValue: 0),
            flags: flags, count: UInt32(clamping: lostCount ?? 0))
        base.text = KeyText(text ?? "")
        base.scan = scanCode ?? 0
        base.isSynthetic = isSynthetic
        base.value = Int32(clamping: value ?? 0)
        base.isInitial = isInitial
        self.base = base
        self.device = device
    }

    init(_ event: Event, info: DeviceInfo?) {
        base = event.published
        device = info.map(Device.init)
    }

    /// What the event is about.
    public var kind: Kind { Kind(base: base.kind) }
    /// When it happened: on `CLOCK_MONOTONIC`, or on the recording's clock.
    public var time: Duration { .microseconds(base.time) }
    /// The device that it concerns, if it concerns one.
    public var deviceID: Device.ID? { base.device == 0 ? nil : base.device }
    /// The physical key or control, with `down`, `up`, `repeat`, `switch` and `turn`.
    public var key: KeyCode? { base.kind.isKey || base.kind.hasValue ? base.key : nil }
    /// The modifiers after a key event, with their sides and the locks.
    public var flags: Modifiers { base.flags }
    /// Those of Ctrl, Alt, Shift and Meta that are held, as in a chord: `event.modifiers == [.control, .shift]`.
    public var modifiers: Modifiers { base.flags.intersection(.chord) }
    /// What the layout makes of a `down` or a `repeat`.
    public var text: String? { base.text.isEmpty ? nil : base.text.description }
    /// The `MSC_SCAN` value that came with the key.
    public var scanCode: UInt32? { base.scan == 0 && base.kind != .scan ? nil : base.scan }
    /// True for an `up` that stands in for a release that could not be had.
    public var isSynthetic: Bool { base.isSynthetic }
    /// With `lost`, how many events are missing, where that is known.
    public var lostCount: Int? { base.count == 0 ? nil : Int(clamping: base.count) }
    /// With `switch` 0 or 1, and with `turn` the signed steps.
    public var value: Int? { base.kind.hasValue ? Int(base.value) : nil }
    /// True for a `switch` that gives the state and no change.
    public var isInitial: Bool { base.isInitial }

    /// The event in a few words, such as `down KEY_A shift "A"`.
    public var description: String {
        let parts = [
            kind.description, key?.description, flags.names.isEmpty ? nil : flags.names.joined(separator: "+"),
            (text ?? device?.name).map { "\"\($0.visible)\"" }, (value ?? lostCount).map(String.init),
            isSynthetic ? "(synthetic)" : isInitial ? "(initial)" : nil,
        ]
        return parts.compactMap { $0 }.joined(separator: " ")
    }

    /// Hashes what tells most events apart.
    public func hash(into hasher: inout Hasher) {
        hasher.combine(base.time)
        hasher.combine(base.key)
    }

    /// The 64 bytes of the raw record, for a key, a control or `lost`.
    public var record: [UInt8]? {
        var bytes = [UInt8](repeating: 0, count: Record.size)
        let hasRecord = bytes.withUnsafeMutableBytes { $0.baseAddress.map { Record.encode(base, into: $0) } }
        return hasRecord == true ? bytes : nil
    }
}

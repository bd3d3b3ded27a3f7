/// An event node with keys or controls. One keyboard is often several.
public struct Device: Identifiable, Hashable, Sendable, CustomStringConvertible {
    /// A number that a running service never gives to another device.
    public package(set) var id: UInt32
    package var identity: DeviceIdentity
    /// True for a device that is grabbed, and has modifiers of its own.
    public package(set) var isDedicated: Bool
    /// False for a device that lacks the keys of a full keyboard, such as a pedal. It plays no part in equality.
    public var isFullKeyboard: Bool = true
    /// The group whose members may see what it types.
    public var group: String?
    /// The layout that it has in place of the system's.
    public var layout: String?

    /// Creates a device, as a test would. Each parameter sets the property of its name.
    public init(
        id: UInt32, name: String, path: String? = nil, bus: UInt16 = 0, vendor: UInt16 = 0, product: UInt16 = 0,
        location: String? = nil, serialNumber: String? = nil, isDedicated: Bool = false
    ) {
        self.id = id
        self.isDedicated = isDedicated
        identity = DeviceIdentity(name: name, path: path)
        identity.bus = bus
        identity.vendor = vendor
        identity.product = product
        identity.phys = location
        identity.uniq = serialNumber
    }

    package init(_ info: DeviceInfo) {
        id = info.id
        identity = info.identity
        // A client of the service gets neither of these, and a device is the same value on every source.
        identity.links = []
        identity.version = 0
        isDedicated = info.isDedicated
        isFullKeyboard = info.isFullKeyboard
        group = info.group?.name
        layout = info.setup.layout
    }

    /// The name that the device gives itself, which can hold any characters.
    public var name: String { identity.name }
    /// The event node. A recording has none.
    public var path: String? { identity.path }
    /// The kernel's number for the bus, such as 3 for USB.
    public var bus: UInt16 { identity.bus }
    /// The vendor id.
    public var vendor: UInt16 { identity.vendor }
    /// The product id.
    public var product: UInt16 { identity.product }
    /// Where it is plugged in, which tells identical devices apart.
    public var location: String? { identity.phys }
    /// The serial number, where it has one.
    public var serialNumber: String? { identity.uniq }
    /// Its name, with its vendor and product ids.
    public var description: String { "\(name.visible) (\(identity.vendorAndProduct))" }

    /// Whether the two are the same device, set up in the same way.
    public static func == (left: Device, right: Device) -> Bool {
        (left.id, left.identity, left.isDedicated, left.group, left.layout)
            == (right.id, right.identity, right.isDedicated, right.group, right.layout)
    }

    /// Hashes the id.
    public func hash(into hasher: inout Hasher) { hasher.combine(id) }
}

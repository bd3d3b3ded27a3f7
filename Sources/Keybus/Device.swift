import KeybusCore

/// An event node with keys or controls. One keyboard is often several.
public struct Device: Identifiable, Hashable, Sendable, CustomStringConvertible {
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
        self.name = name
        self.path = path
        self.isDedicated = isDedicated
        self.bus = bus
        self.vendor = vendor
        self.product = product
        self.location = location
        self.serialNumber = serialNumber
    }

    init(_ info: DeviceInfo) {
        let identity = info.identity
        self.init(
            id: info.id, name: identity.name, path: identity.path, bus: identity.bus, vendor: identity.vendor,
            product: identity.product, location: identity.phys, serialNumber: identity.uniq,
            isDedicated: info.isDedicated)
        group = info.group?.name
        layout = info.setup.layout
    }

    /// Its name, with its vendor and product ids.
    public var description: String { "\(name.visible) (\(vendor.hex(4)):\(product.hex(4)))" }
}

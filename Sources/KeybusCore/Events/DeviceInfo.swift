private import Glibc

/// What a device says of itself, and where it is.
package struct DeviceIdentity: Equatable, Sendable {
    package var name: String
    /// The event node. A recording has none.
    package var path: String?
    package var links: [String] = []
    package var bus: UInt16 = 0
    package var vendor: UInt16 = 0
    package var product: UInt16 = 0
    package var version: UInt16 = 0
    package var phys: String?
    package var uniq: String?

    package init(name: String, path: String? = nil) {
        self.name = name
        self.path = path
    }

    package var vendorAndProduct: String { vendor.hex(4) + ":" + product.hex(4) }

    /// Whether one of the globs names this device.
    package func matches(_ patterns: [String]) -> Bool {
        guard !patterns.isEmpty else { return false }
        let spellings = Set(
            [name, name.trimmed, vendorAndProduct, vendorAndProduct.uppercased()] + links
                + [path, uniq].compactMap { $0 })
        // Equality comes first, so that a name with brackets can be pasted as it is.
        return patterns.contains { pattern in
            spellings.contains(pattern) || (Self.isGlob(pattern) && spellings.contains { fnmatch(pattern, $0, 0) == 0 })
        }
    }

    package static func isGlob(_ pattern: String) -> Bool { strpbrk(pattern, "*?[\\") != nil }

    /// Like `matches`, but no pattern at all selects every device.
    package func isSelected(by patterns: [String]) -> Bool { patterns.isEmpty || matches(patterns) }
}

/// A device in the stream.
package final class DeviceInfo: Sendable {
    package let id: UInt32
    package let identity: DeviceIdentity
    package let isDedicated: Bool
    /// Clients in this group see all that the device types.
    package let group: Group?
    /// Its keys and controls, as far as they are known.
    package let codes: KeySet

    package init(
        id: UInt32, identity: DeviceIdentity, isDedicated: Bool = false, group: Group? = nil, codes: KeySet = .keys
    ) {
        self.id = id
        self.identity = identity
        self.isDedicated = isDedicated
        self.group = group
        self.codes = codes
    }
}

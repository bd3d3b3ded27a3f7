private import Glibc

/// What a device says of itself, and where it is.
package struct DeviceIdentity: Hashable, Sendable {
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

    /// Reads `05e0:1200`.
    package init?(vendorAndProduct text: String) {
        let ids = text.split(separator: ":").compactMap {
            $0.count(where: \.isHexDigit) == 4 ? UInt16($0, radix: 16) : nil
        }
        guard ids.count == 2, text.utf8.count == 9 else { return nil }
        self.init(name: "")
        vendor = ids[0]
        product = ids[1]
    }

    /// True for a device on any bus but USB (3), Bluetooth (5) and the virtual one (6). 0 means that the bus is unknown.
    package var isBuiltIn: Bool { ![0, 3, 5, 6].contains(bus) }

    package var vendorAndProduct: String { vendor.hex(4) + ":" + product.hex(4) }

    /// Whether one of the globs names this device.
    package func matches(_ patterns: [String]) -> Bool {
        !patterns.isEmpty && spellings.match(DeviceSpellings.Patterns(patterns))
    }

    package var spellings: DeviceSpellings {
        let ids = vendorAndProduct
        return DeviceSpellings([name, name.trimmed, ids, ids.uppercased()] + links + [path, uniq].compactMap(\.self))
    }

    package static func isGlob(_ pattern: String) -> Bool { strpbrk(pattern, "*?[\\") != nil }

    /// Like `matches`, but no pattern at all selects every device.
    package func isSelected(by patterns: [String]) -> Bool { patterns.isEmpty || matches(patterns) }
}

/// A device in the stream.
package final class DeviceInfo: Sendable {
    /// What its udev rule, or its source, has set.
    package struct Setup: Sendable {
        package var isDedicated: Bool = false
        /// Clients in this group see all that the device types.
        package var group: Group?
        /// The layout that it has in place of the system's.
        package var layout: String?
        /// Holds for each option that a reader of its lines doesn't give.
        package var lines: LineOptions = LineOptions()
        /// True for the keyboard of a Swift script.
        package var isScripted: Bool = false
        /// True for the test keyboard, which has no node and yet knows how its switches stand.
        package var isOfTest: Bool = false

        package init(isDedicated: Bool = false, group: Group? = nil) {
            self.isDedicated = isDedicated
            self.group = group
        }
    }

    package let id: UInt32
    package let identity: DeviceIdentity
    package let spellings: DeviceSpellings
    package let setup: Setup
    /// Its keys and controls, as far as they are known.
    package let codes: KeySet
    /// Whether it has the keys to type at a console with. Most scanners claim to have them too.
    package let isFullKeyboard: Bool

    package init(
        id: UInt32, identity: DeviceIdentity, setup: Setup = Setup(), codes: KeySet = .keys, isFullKeyboard: Bool? = nil
    ) {
        self.id = id
        self.identity = identity
        spellings = identity.spellings
        self.setup = setup
        self.codes = codes
        self.isFullKeyboard = isFullKeyboard ?? [.q, .a, .z, .enter, .space].allSatisfy { codes[$0] }
    }

    package var isDedicated: Bool { setup.isDedicated }
    package var group: Group? { setup.group }
}

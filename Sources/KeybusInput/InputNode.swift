private import CKeybusUdev
import KeybusCore
import KeybusSystem

/// An event node, and what can be known of it without opening it.
package struct InputNode {
    /// What udev's rules say of a node.
    package struct Settings: Equatable {
        package var isDedicated: Bool = false
        /// Its keys reach no client.
        package var isIgnored: Bool = false
        /// It is ignored only for its vendor, so the filter still takes it.
        package var isIgnoredByDefault: Bool = false
        package var layout: String?
        package var group: String?
        package var lines: String?
        package var seat: String?
    }

    package static var folder: String { "/dev/input" }

    package let path: String
    /// Unlike the path, this is never used again for another device.
    package let sysfsPath: String?
    package private(set) var settings: Settings = Settings()
    package private(set) var links: [String] = []
    /// What udev takes it for. Nil where there is no udevd.
    private var isTouchScreen: Bool?

    /// A node on a machine with no udevd.
    init(name: String) {
        path = Self.folder + "/" + name
        sysfsPath = Files.mayExist("/sys/class/input/" + name) ? "/sys/class/input/" + name : nil
        let inode = Files.inode(of: path)
        links = ["by-id", "by-path"].map { Self.folder + "/" + $0 }
            .flatMap { folder in Files.names(in: folder).map { folder + "/" + $0 } }.filter {
                Files.inode(of: $0) == inode
            }
        // Without udevd no rule runs. This does the work of the shipped rule, which keeps a YubiKey's one-time
        // passwords off the bus.
        settings.isIgnored = description?.identity.vendor == 0x1050
        settings.isIgnoredByDefault = settings.isIgnored
    }

    /// Nil for the other things in udev's input subsystem.
    init?(udev device: OpaquePointer) {
        self.init { udev_device_get_property_value(device, $0).map { String(cString: $0) } }
    }

    package init?(properties: [String: String]) { self.init { properties[$0] } }

    private init?(lookUp: (String) -> String?) {
        func property(_ name: String) -> String? { lookUp(name).flatMap { $0.isEmpty ? nil : $0 } }
        func value(of known: DeviceProperty) -> String? { property(known.name) }
        guard let node = property("DEVNAME"), node.hasPrefix(Self.folder + "/event") else { return nil }
        path = node
        sysfsPath = property("DEVPATH").map { "/sys" + $0 }
        links = property("DEVLINKS")?.split(separator: " ").map(String.init).sorted() ?? []
        isTouchScreen = property("ID_INPUT_TOUCHSCREEN") == "1"
        settings = Settings(
            isDedicated: value(of: .dedicated)?.meansYes == true, isIgnored: value(of: .ignore)?.meansYes == true,
            isIgnoredByDefault: property("IGNORED_BY_DEFAULT") != nil, layout: value(of: .layout),
            group: value(of: .group), lines: value(of: .lines), seat: property("ID_SEAT"))
    }

    package var isDedicatedByRule: Bool { settings.isDedicated && !settings.isIgnored }
    package var isOfOtherSeat: Bool { (settings.seat ?? "seat0") != "seat0" }

    /// What the filter goes by. Nil where sysfs is not mounted.
    package var candidate: FilterScope.Candidate? { description.map { candidate($0.identity, codes: $0.codes) } }

    package func candidate(_ identity: DeviceIdentity, codes: KeySet) -> FilterScope.Candidate {
        var candidate = FilterScope.Candidate(identity, codes: codes)
        // INPUT_PROP_DIRECT.
        candidate.isTouchScreen = isTouchScreen ?? (lowBits(of: "properties") & 2 != 0)
        candidate.isIgnored = settings.isIgnored && !settings.isIgnoredByDefault
        candidate.isOfOtherSeat = isOfOtherSeat
        return candidate
    }

    /// From sysfs, which anyone may read. Nil where that is not mounted.
    package var description: (identity: DeviceIdentity, codes: KeySet)? {
        func attribute(_ name: String) -> String? { sysfsPath.flatMap { Files.text(at: "\($0)/device/\(name)") } }
        func id(_ name: String) -> UInt16 { attribute("id/" + name).flatMap { UInt16($0, radix: 16) } ?? 0 }
        guard let name = attribute("name") else { return nil }
        var identity = DeviceIdentity(name: name, path: path)
        identity.bus = id("bustype")
        identity.vendor = id("vendor")
        identity.product = id("product")
        identity.version = id("version")
        identity.phys = attribute("phys").flatMap { $0.isEmpty ? nil : $0 }
        identity.uniq = attribute("uniq").flatMap { $0.isEmpty ? nil : $0 }
        identity.links = links
        // sysfs writes each bitmap as words of the reading process's own width, the highest word first.
        let bitmaps = ["", "key", "rel", "", "", "sw"].map { kind in
            (kind.isEmpty ? "" : attribute("capabilities/" + kind) ?? "").split(separator: " ").reversed().map {
                UInt($0, radix: 16) ?? 0
            }
        }
        let codes = KeySet.everything.filter { key in
            let (words, (word, bit)) = (
                bitmaps[Int(key.eventType)], Int(key.eventCode).quotientAndRemainder(dividingBy: UInt.bitWidth)
            )
            return word < words.count && words[word] >> bit & 1 != 0
        }
        return (identity, KeySet(codes))
    }

    /// Whether it has a stick, a hat or an encoder that reports a position. A touch screen and a tablet are none of these.
    package var hasAbsoluteControls: Bool {
        // ABS_X to ABS_HAT3Y, and the properties of a pointer, of a touch screen and of an accelerometer.
        lowBits(of: "capabilities/abs") & 0xFF_FFFF != 0 && lowBits(of: "properties") & 0x43 == 0
    }

    private func lowBits(of bitmap: String) -> UInt64 {
        let words = sysfsPath.flatMap { Files.text(at: "\($0)/device/\(bitmap)") }?.split(separator: " ")
        return words?.last.flatMap { UInt64($0, radix: 16) } ?? 0
    }

    package var identity: DeviceIdentity { description?.identity ?? DeviceIdentity(name: "", path: path) }

    /// `event3`.
    package var name: String { String(path.dropFirst(Self.folder.count + 1)) }
}

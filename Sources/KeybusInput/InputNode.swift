private import CKeybusUdev
import KeybusCore
import KeybusSystem

/// An event node, and what can be known of it without opening it.
package struct InputNode {
    /// What udev's rules say of a node.
    package struct Settings: Equatable {
        package var isDedicated: Bool = false
        package var isIgnored: Bool = false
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
    }

    /// Nil for the other things in udev's input subsystem.
    init?(udev device: OpaquePointer) {
        func property(_ name: String) -> String? {
            udev_device_get_property_value(device, name).map { String(cString: $0) }.flatMap { $0.isEmpty ? nil : $0 }
        }
        func value(of known: DeviceProperty) -> String? { property(known.name) }
        guard let node = property("DEVNAME"), node.hasPrefix(Self.folder + "/event") else { return nil }
        path = node
        sysfsPath = udev_device_get_syspath(device).map { String(cString: $0) }
        links = property("DEVLINKS")?.split(separator: " ").map(String.init).sorted() ?? []
        settings = Settings(
            isDedicated: value(of: .dedicated)?.meansYes == true, isIgnored: value(of: .ignore)?.meansYes == true,
            layout: value(of: .layout),
            group: value(of: .group), lines: value(of: .lines), seat: property("ID_SEAT"))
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
        func bits(_ name: String) -> UInt64 {
            sysfsPath.flatMap { Files.text(at: "\($0)/device/\(name)") }?.split(separator: " ").last.flatMap {
                UInt64($0, radix: 16)
            } ?? 0
        }
        // ABS_X to ABS_HAT3Y, and the properties of a pointer, of a touch screen and of an accelerometer.
        return bits("capabilities/abs") & 0xFF_FFFF != 0 && bits("properties") & 0x43 == 0
    }

    package var identity: DeviceIdentity { description?.identity ?? DeviceIdentity(name: "", path: path) }

    /// `event3`.
    package var name: String { String(path.dropFirst(Self.folder.count + 1)) }
}

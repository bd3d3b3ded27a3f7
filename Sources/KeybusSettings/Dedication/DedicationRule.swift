import KeybusCore

/// The udev rule that dedicates one device, with all of its nodes and no other device.
package struct DedicationRule {
    /// What the kernel's HID driver adds to a device's name for each of its nodes.
    private static var suffixes: [String] {
        [
            " Keyboard", " Consumer Control", " System Control", " Keypad", " Mouse", " Touchpad", " Touchscreen",
            " Stylus", " Pen", " Pad", " Wireless Radio Control", " System Multi Axis", " UNKNOWN",
        ]
    }

    /// How much a rule takes, from the least to the most.
    enum Scope: Comparable {
        /// What has a serial number, or is in a port.
        case oneDevice
        /// Every device with these ids and names.
        case names
        case ids
    }

    /// Fits the path of every file that `keybus dedicate` has written. The package's purge goes by this pattern too.
    static var pathPattern: String { "/etc/udev/rules.d/90-keybus-????-????-????????.rules" }
    /// Every line starts with these.
    private static var eventNodeConditions: [String] {
        [#"ACTION!="remove""#, #"SUBSYSTEM=="input""#, #"KERNEL=="event*""#]
    }

    /// The known nodes that the rule applies to.
    package let nodes: [DeviceIdentity]
    /// What the user should know of an identical device.
    package let caveat: String?
    package let path: String
    let device: DeviceIdentity
    let scope: Scope
    /// Whether the rule is meant for spares too, and doesn't just lack a way to tell them apart.
    let takesModel: Bool
    /// The rule's conditions, one for each of the device's names.
    private let conditions: [String]

    /// - Parameters:
    ///   - all: Every node, with the device's own.
    ///   - takesModel: Leaves the serial number and the port out, so that a spare fits too.
    package init(for device: DeviceIdentity, among all: [DeviceIdentity], takesModel: Bool = false) {
        let siblings = all.filter { Self.isOneDevice($0, device) }
        var names = [device.name] + siblings.map(\.name)
        // A recording has only the node that typed.
        if device.path == nil { names += ([""] + Self.suffixes.prefix(3)).map { Self.stem(of: device.name) + $0 } }
        // udev takes the blanks off a serial number only where the pattern isn't empty, so one of blanks can't be matched.
        let serial = takesModel || device.uniq?.trimmed.isEmpty != false ? nil : device.uniq
        let alike = all.filter { other in
            other.vendorAndProduct == device.vendorAndProduct && names.contains(other.name)
                && (serial == nil || other.uniq == serial)
        }
        let port = !takesModel && alike.count > siblings.count ? Self.port(of: device) : nil
        let covered = alike.filter { port == nil || Self.port(of: $0) == port }
        let twins = covered.filter { $0.name == device.name && ($0.phys == device.phys || !siblings.contains($0)) }
        caveat =
            if twins.count > 1, !takesModel {
                "An identical device is plugged in, and neither a serial number nor a port tells them apart. The rule takes both."
            } else if port != nil {
                "An identical device is plugged in, and no serial number tells them apart. The rule holds only while this one stays in its port."
            } else { nil }
        var common = [Self.condition(forIDsOf: device)]
        if let serial { common.append(#"ATTRS{uniq}=="\#(Self.pattern(for: serial))""#) }
        if let port {
            common.append(#"ATTRS{phys}=="\#(Self.pattern(for: port))\#(port == device.phys ? "" : "/input*")""#)
        }
        conditions = Set(names.map(Self.pattern)).sorted().map {
            (common + [#"ATTRS{name}=="\#($0)""#]).joined(separator: ", ")
        }
        self.device = device
        self.takesModel = takesModel
        nodes = covered
        scope = serial == nil && port == nil ? .names : .oneDevice
        path = Self.path(for: device, conditions: conditions)
    }

    /// The rule for every device with these ids, whatever its name.
    package init(model: DeviceIdentity, among all: [DeviceIdentity]) {
        device = model
        nodes = all.filter { $0.vendorAndProduct == model.vendorAndProduct }
        caveat = nil
        conditions = [Self.condition(forIDsOf: model)]
        scope = .ids
        takesModel = true
        path = Self.path(for: model, conditions: conditions)
    }

    /// The rule that is installed for the device, in its own file.
    init(keeping installed: InstalledRule, for device: DeviceIdentity, among all: [DeviceIdentity]) {
        let written = Settings.writtenProperties.map { "ENV{\($0.name)}" }
        conditions = installed.lines.map { tokens in
            tokens.filter {
                !Self.eventNodeConditions.contains($0.text) && ($0.isCondition || !written.contains($0.name))
            }
            .map(\.text).joined(separator: ", ")
        }
        self.device = device
        nodes = all.filter(installed.fits)
        path = installed.file
        scope = installed.scope
        takesModel = scope != .oneDevice
        let other = device.name.isEmpty ? nil : nodes.first { !Self.isOneDevice($0, device) }
        caveat =
            if let other {
                "The rule is also that of '\(other.name.visible)' at \(other.path ?? "-"), which gets the same settings."
            } else if installed.model.port != nil { "The rule holds only while this device stays in its port." } else {
                nil
            }
    }

    package func text(with settings: Settings) -> String {
        let properties = settings.properties.map { #"ENV{\#($0.property.name)}="\#($0.value)""# }
        let subject = scope == .ids ? "every device \(device.vendorAndProduct)" : "'\(device.name.visible)'"
        let lines =
            [
                // A backslash at the end of a comment may join the next line to it.
                "# Dedicates \(subject) to keybus. To undo that:",
                "#   sudo rm \(path)",
                // libinput takes a device that it has ignored only when that device is added, and not when it changes.
                "#   sudo udevadm control --reload",
                "#   sudo udevadm trigger --action=add --property-match=KEYBUS_DEDICATED=1",
            ] + (caveat.map { ["# " + $0] } ?? [])
            + conditions.map { (Self.eventNodeConditions + [$0] + properties).joined(separator: ", ") }
        return lines.map { $0 + "\n" }.joined()
    }

    /// Whether a group's or a layout's name can stand in a rule and on a command line as it is.
    package static func isPlain(_ name: String, allowing extra: String) -> Bool {
        (name.first?.isLetter == true || name.first == "_")
            && name.allSatisfy { $0.isASCII && ($0.isLetter || $0.isNumber || extra.contains($0)) }
    }

    package static func isOneDevice(_ left: DeviceIdentity, _ right: DeviceIdentity) -> Bool {
        left.vendorAndProduct == right.vendorAndProduct && left.uniq == right.uniq && port(of: left) == port(of: right)
            && stem(of: left.name) == stem(of: right.name)
    }

    /// The same device always gets the same file.
    private static func path(for device: DeviceIdentity, conditions: [String]) -> String {
        let hash = conditions.joined().utf8.reduce(UInt32(2_166_136_261)) { ($0 ^ UInt32($1)) &* 16_777_619 }
        return "/etc/udev/rules.d/90-keybus-\(device.vendor.hex(4))-\(device.product.hex(4))-\(hash.hex(8)).rules"
    }

    private static func condition(forIDsOf device: DeviceIdentity) -> String {
        #"ATTRS{id/vendor}=="\#(device.vendor.hex(4))", ATTRS{id/product}=="\#(device.product.hex(4))""#
    }

    private static func stem(of name: String) -> String {
        var stem = name[...]
        while let suffix = suffixes.first(where: stem.hasSuffix) { stem = stem.dropLast(suffix.count) }
        return String(stem)
    }

    /// `usb-0000:00:14.0-2/input1` is the second interface of what is in one port.
    static func port(inPhys phys: String) -> String {
        phys.lastIndex(of: "/").flatMap { phys[$0...].hasPrefix("/input") ? String(phys[..<$0]) : nil } ?? phys
    }

    private static func port(of device: DeviceIdentity) -> String? { device.phys.map(port(inPhys:)) }

    /// udev has no escape that all its versions read, so what would end or split the pattern becomes a wildcard.
    private static func pattern(for text: String) -> String {
        var scalars = text.unicodeScalars[...]
        // udev takes these off the end of an attribute.
        while let last = scalars.last, " \t\n\r".unicodeScalars.contains(last) { scalars.removeLast() }
        // A name of blanks alone keeps them, since udev trims nothing against an empty pattern.
        guard !scalars.isEmpty else { return String(repeating: " ", count: text.utf8.count) }
        return scalars.map { scalar in
            switch scalar {
            case "*", "?", "[", "$", "%": "[\(scalar)]"
            case "\"", "\\", "|": "?"
            // U+FFFD stands for bytes that were no UTF-8.
            case _ where scalar.isTerminalControl || scalar == "\u{FFFD}" || scalar.properties.isNoncharacterCodePoint:
                scalar.isASCII ? "?" : "?*"
            default: String(scalar)
            }
        }.joined()
    }
}

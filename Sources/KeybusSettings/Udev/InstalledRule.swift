private import Glibc
import KeybusCore

/// What an installed udev rule says of one device, as far as that can be told without udev.
package struct InstalledRule: Equatable {
    /// The rule's patterns for a device's attributes. Nil where the rule has none.
    package struct Model: Equatable {
        package fileprivate(set) var vendor: String?
        package fileprivate(set) var product: String?
        package fileprivate(set) var serial: String?
        package fileprivate(set) var port: String?
    }

    package let file: String
    package let line: Int
    package private(set) var model: Model = Model()
    /// One for each node of the device. Empty where the rule takes any name.
    package private(set) var names: [String] = []
    package private(set) var settings: [DeviceProperty: String] = [:]
    /// The properties that it sets which look like keybus's, and are not.
    private(set) var unknownProperties: [String] = []
    /// Why udev drops the rule or never applies it.
    package private(set) var defect: String?
    /// Each of its lines as it is written, in tokens.
    private(set) var lines: [[RuleLine.Token]] = []

    /// Reads the lines that set a property of keybus's, or are meant to. The lines for one device's nodes become one rule.
    package static func rules(in text: String, file: String) -> [InstalledRule] {
        let lines = RuleLine.all(in: text)
        let isOurs = lines.map { mentionsOurProperty($0.text) }
        var rules: [InstalledRule] = []
        for (index, line) in lines.enumerated() {
            // Conditions that have lost their backslash leave the line below them to apply to every device.
            let isCutOff = line.hasOnlyConditions && index + 1 < lines.count && isOurs[index + 1]
            guard isOurs[index] || isCutOff else { continue }
            let rule = InstalledRule(line, file: file)
            if let sibling = rules.suffix(Limit.devices.value).lastIndex(where: rule.isOtherNode) {
                rules[sibling].names += rule.names
                rules[sibling].lines += rule.lines
            } else if rule.defect != nil || line.tokens.contains(where: \.setsOurProperty) {
                rules.append(rule)
            }
        }
        return rules
    }

    static func mentionsOurProperty(_ text: String) -> Bool {
        strstr(text, DeviceProperty.prefix) != nil || strstr(text, "{" + DeviceProperty.prefix.lowercased()) != nil
    }

    package var isDedicating: Bool { isSet(.dedicated) && !isSet(.ignore) }
    package var group: String? { value(of: .group) }
    package var place: String { "\(file):\(line)" }

    /// Only a file that `keybus dedicate` has written is known to hold nothing else.
    package var isFromDedicate: Bool { file.fits([DedicationRule.pathPattern]) }

    /// False for a rule that picks its device by something that only udev can judge. Any dedicated device may be that one.
    var namesDevice: Bool { model != Model() || !names.isEmpty }

    var scope: DedicationRule.Scope {
        model.serial != nil || model.port != nil ? .oneDevice : names.isEmpty ? .ids : .names
    }

    func isSet(_ property: DeviceProperty) -> Bool { settings[property]?.meansYes == true }
    func value(of property: DeviceProperty) -> String? { settings[property].flatMap { $0.isEmpty ? nil : $0 } }

    func isSameModel(_ node: DeviceIdentity) -> Bool {
        guard let vendor = model.vendor, let product = model.product else { return false }
        return node.vendor.hex(4).fits([vendor]) && node.product.hex(4).fits([product])
    }

    func fits(_ node: DeviceIdentity) -> Bool {
        let attributes = [
            (node.vendor.hex(4), model.vendor), (node.product.hex(4), model.product), (node.uniq ?? "", model.serial),
            (node.phys ?? "", model.port),
        ]
        return attributes.allSatisfy { value, pattern in pattern.map { value.fits([$0]) } ?? true }
            && (names.isEmpty || node.name.fits(names))
    }

    /// The device's nodes as a reader's `--device` would see them. Nil where the rule says too little for that.
    package var identities: [DeviceIdentity]? {
        guard let vendor = model.vendor.flatMap({ UInt16($0, radix: 16) }),
            let product = model.product.flatMap({ UInt16($0, radix: 16) }), !names.isEmpty,
            !names.contains(where: DeviceIdentity.isGlob)
        else { return nil }
        return names.map { name in
            var identity = DeviceIdentity(name: name)
            identity.vendor = vendor
            identity.product = product
            identity.uniq = model.serial
            return identity
        }
    }

    /// A file that udev can't use at all.
    init(file: String, defect: String) {
        self.file = file
        line = 1
        self.defect = defect
    }

    private init(_ source: RuleLine, file: String) {
        self.file = file
        line = source.number
        defect = source.defect
        lines = [source.tokens]
        for token in source.tokens {
            if token.setsOurProperty, let name = token.attribute {
                set(name, to: token.value, appends: token.operation == "+=")
            } else if token.operation == "==" {
                require(token.name, toFit: token.value)
            }
        }
    }

    private mutating func set(_ name: String, to value: String, appends: Bool) {
        guard let property = DeviceProperty(rawValue: name) else { return unknownProperties.append(name) }
        settings[property] = (appends ? settings[property].map { $0 + " " + value } : nil) ?? value
    }

    private mutating func require(_ name: String, toFit pattern: String) {
        switch name {
        case "ATTRS{id/vendor}", "ATTRS{idVendor}", "ENV{ID_VENDOR_ID}": model.vendor = pattern
        case "ATTRS{id/product}", "ATTRS{idProduct}", "ENV{ID_MODEL_ID}": model.product = pattern
        case "ATTRS{uniq}", "ATTRS{serial}": model.serial = pattern
        case "ATTRS{phys}": model.port = pattern
        case "ATTRS{name}": names = [pattern]
        default: break
        }
    }

    private func isOtherNode(ofDeviceIn other: InstalledRule) -> Bool {
        model == other.model && model.vendor != nil && !names.isEmpty && !other.names.isEmpty
            && !settings.isEmpty && settings == other.settings && unknownProperties == other.unknownProperties
            && defect == nil && other.defect == nil
    }
}

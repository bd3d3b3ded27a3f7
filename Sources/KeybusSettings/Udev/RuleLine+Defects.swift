import KeybusCore

extension RuleLine {
    /// The parents of an event node that rules usually name.
    private enum Parent: String {
        case input = "the input device"
        case hid = "the HID device"
        case usbInterface = "the USB interface"
        case usbDevice = "the USB device"

        init?(having attribute: String) {
            switch attribute {
            case "name", "phys", "uniq", "properties": self = .input
            case _ where attribute.hasPrefix("id/") || attribute.hasPrefix("capabilities/"): self = .input
            case "idVendor", "idProduct", "serial", "product", "manufacturer", "bcdDevice", "busnum", "devpath":
                self = .usbDevice
            case _ where attribute.hasPrefix("bInterface"): self = .usbInterface
            default: return nil
            }
        }
    }

    private static var conditionKeys: [String] {
        [
            "ACTION", "DEVPATH", "KERNEL", "KERNELS", "SUBSYSTEM", "SUBSYSTEMS", "DRIVER", "DRIVERS", "ATTRS", "TAGS",
            "CONST", "TEST", "RESULT",
        ]
    }
    private static var assignmentKeys: [String] {
        ["OWNER", "GROUP", "MODE", "SECLABEL", "RUN", "OPTIONS", "GOTO", "LABEL"]
    }
    private static var twoWayKeys: [String] {
        ["NAME", "SYMLINK", "ENV", "TAG", "ATTR", "SYSCTL", "PROGRAM", "IMPORT"]
    }
    private static var keysWithAttribute: [String] {
        ["ENV", "CONST", "ATTR", "ATTRS", "SYSCTL", "IMPORT", "SECLABEL"]
    }

    /// Why the rule never gives a property to an event node, and how to mend that.
    var defect: String? {
        if let cause = tokens.lazy.compactMap(Self.misuse).first ?? syntaxError {
            return "udev drops this whole rule, because \(cause)."
        }
        guard !hasOnlyConditions else {
            return "udev drops this rule, because it sets nothing. == compares and = sets, and a rule goes on in the "
                + "next line only behind a backslash."
        }
        guard tokens.contains(where: \.setsOurProperty) else { return nil }
        let conditions = tokens.filter { $0.operation == "==" }
        let cause = conditions.lazy.compactMap(Self.impossibility).first ?? Self.conflictOfParents(among: conditions)
        return cause.map { "This rule never applies to an event node, because \($0)." } ?? lapse
    }

    /// udev works a node's properties out afresh at each event, so a rule must hold at both of these.
    private static var actions: [String] { ["add", "change"] }

    /// Whether its conditions on ACTION let it apply at that event.
    private func applies(at action: String) -> Bool {
        tokens.filter { $0.key == "ACTION" && !$0.ignoresCase }.allSatisfy {
            action.fits([$0.value]) == ($0.operation == "==")
        }
    }

    private var lapse: String? {
        Self.actions.first { !applies(at: $0) }.map {
            "This rule doesn't hold after a '\($0)' event, so the device would lose its setting. "
                + #"Write ACTION!="remove", or leave ACTION out."#
        }
    }

    var hasOnlyConditions: Bool {
        syntaxError == nil && tokens.allSatisfy { $0.isCondition && $0.key != "PROGRAM" && $0.key != "IMPORT" }
    }

    private static func misuse(of token: Token) -> String? {
        let (key, known) = (token.key, conditionKeys + assignmentKeys + twoWayKeys)
        guard known.contains(key) else {
            let meant =
                key.hasPrefix(DeviceProperty.prefix) ? "ENV{\(key)}" : nearest(to: key.uppercased(), among: known)
            return "udev has no key \(key.prefix(100)). "
                + (meant.map { "Write \($0.prefix(100))" } ?? "'man udev' lists the keys")
        }
        if keysWithAttribute.contains(key) {
            if (token.attribute ?? "").isEmpty { return "\(key) names nothing. Write \(key){name}" }
        } else if token.attribute != nil, key != "TEST", key != "RUN" {
            return "\(key) takes no braces. Take them out"
        }
        if conditionKeys.contains(key), !token.isCondition { return "\(token.name) can't be set. Compare it with ==" }
        if assignmentKeys.contains(key), token.isCondition { return "\(key) can't be compared. Set it with =" }
        return key == "ENV" && token.operation == "-=" ? "ENV takes no -=. Set it with =" : nil
    }

    /// Why no event node meets this condition.
    private static func impossibility(of condition: Token) -> String? {
        let ids = ["id/vendor", "id/product", "idVendor", "idProduct", "ID_VENDOR_ID", "ID_MODEL_ID"]
        let attribute = condition.attribute ?? ""
        if condition.key == "SUBSYSTEM", !"input".fits([condition.value]), !condition.ignoresCase {
            return "its SUBSYSTEM is input. SUBSYSTEMS names a parent's"
        }
        if condition.key == "ATTR", Parent(having: attribute) != nil {
            return "\(attribute) is an attribute of a parent. Write ATTRS{\(attribute)}"
        }
        guard ids.contains(attribute), !DeviceIdentity.isGlob(condition.value), !condition.ignoresCase else {
            return nil
        }
        let canMatch = condition.value.split(separator: "|").contains {
            $0.count == 4 && $0.allSatisfy("0123456789abcdef".contains)
        }
        return canMatch || condition.value.isEmpty
            ? nil : "\(condition.name) is four hex digits in lower case. Write it as in \"05e0\""
    }

    /// udev wants one and the same parent to meet all of a rule's ATTRS and SUBSYSTEMS.
    private static func conflictOfParents(among conditions: [Token]) -> String? {
        let subsystems: [String: [Parent]] = ["input": [.input], "hid": [.hid], "usb": [.usbDevice, .usbInterface]]
        var earlier: (name: String, parents: [Parent])?
        for condition in conditions {
            let parents: [Parent]? =
                switch condition.key {
                case "ATTRS": Parent(having: condition.attribute ?? "").map { [$0] }
                case "SUBSYSTEMS": subsystems[condition.value]
                default: nil
                }
            guard let parents else { continue }
            if let earlier, !parents.contains(where: earlier.parents.contains) {
                return
                    "\(earlier.name) is of \(earlier.parents[0].rawValue) and \(condition.name) of \(parents[0].rawValue), "
                    + "and one parent must meet both. ATTRS{name}, ATTRS{uniq}, ATTRS{id/vendor} and ATTRS{id/product} go together"
            }
            if parents.count < (earlier?.parents.count ?? .max) { earlier = (condition.name, parents) }
        }
        return nil
    }
}

extension RuleLine.Token {
    var setsOurProperty: Bool {
        key == "ENV" && !isCondition && attribute?.uppercased().hasPrefix(DeviceProperty.prefix) == true
    }

    fileprivate var ignoresCase: Bool {
        text.drop { $0 != "=" }.prefix { $0 != "\"" }.contains("i")
    }
}

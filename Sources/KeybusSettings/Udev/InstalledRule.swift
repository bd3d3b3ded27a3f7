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
    /// The properties that it sets, without `KEYBUS_`.
    package private(set) var settings: [String: String] = [:]

    /// Reads the lines that set a property of keybus's. The lines for one device's nodes become one rule.
    package static func rules(in text: String, file: String) -> [InstalledRule] {
        var rules: [InstalledRule] = []
        for (number, line) in joinedLines(of: text) {
            let rule = InstalledRule(line, file: file, line: number)
            guard !rule.settings.isEmpty else { continue }
            let sibling = rules.firstIndex {
                $0.model == rule.model && $0.settings == rule.settings && $0.model.vendor != nil
            }
            if let sibling, !rule.names.isEmpty, !rules[sibling].names.isEmpty {
                rules[sibling].names += rule.names
            } else {
                rules.append(rule)
            }
        }
        return rules
    }

    package var isDedicating: Bool { settings["DEDICATED"]?.meansYes == true && settings["IGNORE"]?.meansYes != true }
    package var group: String? { settings["GROUP"].flatMap { $0.isEmpty ? nil : $0 } }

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

    private init(_ text: Substring, file: String, line: Int) {
        self.file = file
        self.line = line
        for (key, operation, value) in Self.pairs(in: text) {
            switch (key, operation) {
            case ("ATTRS{id/vendor}", "=="), ("ATTRS{idVendor}", "=="), ("ENV{ID_VENDOR_ID}", "=="):
                model.vendor = value
            case ("ATTRS{id/product}", "=="), ("ATTRS{idProduct}", "=="), ("ENV{ID_MODEL_ID}", "=="):
                model.product = value
            case ("ATTRS{uniq}", "=="), ("ATTRS{serial}", "=="): model.serial = value
            case ("ATTRS{phys}", "=="): model.port = value
            case ("ATTRS{name}", "=="): names = [value]
            case (_, "=") where key.hasPrefix("ENV{KEYBUS_"), (_, ":=") where key.hasPrefix("ENV{KEYBUS_"):
                settings[String(key.dropFirst("ENV{KEYBUS_".count).dropLast())] = value
            default: break
            }
        }
    }

    /// The lines that are no comments, each with its number. A backslash at the end of a line joins the next one to it.
    private static func joinedLines(of text: String) -> [(number: Int, text: Substring)] {
        var lines: [(number: Int, text: Substring)] = []
        var isContinued = false
        for (index, row) in text.split(omittingEmptySubsequences: false, whereSeparator: \.isNewline).enumerated() {
            let row = row.drop(while: \.isWhitespace)
            guard !row.hasPrefix("#") else { continue }
            let piece = row.hasSuffix("\\") ? row.dropLast() : row
            if isContinued { lines[lines.count - 1].text += piece } else { lines.append((index + 1, piece)) }
            isContinued = row.hasSuffix("\\")
        }
        return lines
    }

    /// Cuts `KEY=="value", KEY="value"` up.
    private static func pairs(in line: Substring) -> [(key: String, operation: String, value: String)] {
        let pieces = line.split(separator: "\"", omittingEmptySubsequences: false)
        return stride(from: 0, to: pieces.count - 2, by: 2).map { index in
            let head = pieces[index].filter { !$0.isWhitespace && $0 != "," }
            let key = head.prefix { !"=!+-:".contains($0) }
            return (String(key), String(head[key.endIndex...]), String(pieces[index + 1]))
        }
    }
}

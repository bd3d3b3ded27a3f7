import KeybusCore

extension DedicationRule {
    /// What the rule gives its device. Nil and false mean "not given".
    package struct Settings: Equatable {
        static var writtenProperties: [DeviceProperty] { DeviceProperty.allCases.filter { $0 != .ignore } }

        package var group: String?
        package var layout: String?
        package var lines: LineOptions = LineOptions()
        package var isOptional: Bool = false

        package init() {}

        /// What a device has from these rules, of which the later ones win.
        init(of rules: [InstalledRule]) throws(KeybusError) {
            for rule in rules {
                if rule.settings[.group] != nil { group = rule.group }
                if rule.settings[.layout] != nil { layout = rule.value(of: .layout) }
                if rule.settings[.optional] != nil { isOptional = rule.isSet(.optional) }
                guard let property = rule.settings[.lines] else { continue }
                do { lines = try LineOptions(property: property) } catch {
                    throw usageError("\(rule.place): \(error) Mend that rule, or start afresh with --reset.")
                }
            }
        }

        /// The properties that a rule with these settings sets.
        var properties: [(property: DeviceProperty, value: String)] {
            let values: KeyValuePairs<DeviceProperty, String?> = [
                .dedicated: "1", .group: group, .layout: layout, .lines: lines.property.isEmpty ? nil : lines.property,
                .optional: isOptional ? "1" : nil,
            ]
            return values.compactMap { property, value in value.map { (property, $0) } }
        }

        /// As the flags of `keybus dedicate`, each with its value for a shell.
        var flags: [(name: String, text: String)] {
            let named = [("--group", group), ("--layout", layout)].compactMap { flag, value in
                value.map { (flag, "\(flag) \($0.shellWord)") }
            }
            let ofLines = LineOptions.settings.flatMap { setting in
                setting.words(in: lines).map {
                    (setting.flag, setting.flag + (setting.takesValue ? " " + $0.shellWord : ""))
                }
            }
            return named + ofLines + (isOptional ? [("--optional", "--optional")] : [])
        }

        /// These settings, with the earlier ones in place of those that are not given.
        func filling(from earlier: Settings) -> Settings {
            var result = Settings()
            result.group = group ?? earlier.group
            result.layout = layout ?? earlier.layout
            result.lines = lines.filling(from: earlier.lines)
            result.isOptional = isOptional || earlier.isOptional
            return result
        }
    }
}

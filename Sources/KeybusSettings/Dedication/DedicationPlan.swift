import KeybusCore

/// What `keybus dedicate` does about a device, given the rules that are installed.
///
/// A device keeps the settings that are not given anew. Its rule never comes to take fewer devices, since those that
/// it let go would type into the desktop.
package struct DedicationPlan {
    /// The rule to save: the one that was asked for, or the one that the device has.
    package let rule: DedicationRule
    /// The files of narrower rules that this one replaces.
    package let replaced: [String]
    private let earlier: DedicationRule.Settings
    /// The rules that stay beside this one, and apply to one of its devices.
    private let others: [InstalledRule]

    /// - Parameters:
    ///   - installed: In the order in which udev applies them.
    ///   - resets: Keeps no setting.
    package init(for wanted: DedicationRule, among all: [DeviceIdentity], installed: [InstalledRule], resets: Bool)
        throws(KeybusError)
    {
        let usable = installed.filter { $0.defect == nil && $0.namesDevice }
        let current = Self.rules(of: wanted, among: usable)
        // A file to which the administrator has added another rule is the administrator's.
        let own = current.filter { rule in rule.isFromDedicate && installed.count { $0.file == rule.file } == 1 }
        let kept = own.last { !wanted.takesModel || $0.scope >= wanted.scope }
        let rule = kept.map { DedicationRule(keeping: $0, for: wanted.device, among: all) } ?? wanted
        let replaced = own.filter { $0.scope < rule.scope && $0.file != rule.path }.map(\.file)
        self.rule = rule
        self.replaced = replaced
        earlier = resets ? DedicationRule.Settings() : try DedicationRule.Settings(of: current)
        others = usable.filter { other in
            other.file != rule.path && !replaced.contains(other.file)
                && (rule.scope == .ids ? other.isSameModel(rule.device) : rule.nodes.contains(where: other.fits))
        }
    }

    package func settings(given: DedicationRule.Settings) -> DedicationRule.Settings { given.filling(from: earlier) }

    /// The flags of the earlier settings that stay.
    package func keptFlags(given: DedicationRule.Settings) -> [String] {
        let changed = given.flags.map(\.name)
        return settings(given: given).flags.filter { !changed.contains($0.name) }.map(\.text)
    }

    /// Says where another rule gives one of the devices something else than these settings.
    package func conflicts(with settings: DedicationRule.Settings) -> [String] {
        let wanted = Dictionary(uniqueKeysWithValues: settings.properties.map { ($0.property, $0.value) })
        return others.flatMap { other in
            DeviceProperty.allCases.compactMap { property in
                guard let value = other.settings[property], Self.differ(value, wanted[property] ?? "", in: property),
                    wanted[property] == nil || Self.name(of: other.file) > Self.name(of: rule.path)
                else { return nil }
                return "\(other.place) sets \(property.name)=\"\(value)\", and that holds in spite of this rule. "
                    + "If you don't want it, take it out there."
            }
        }
    }

    private static func rules(of wanted: DedicationRule, among rules: [InstalledRule]) -> [InstalledRule] {
        guard wanted.scope == .ids else { return rules.filter { $0.fits(wanted.device) } }
        let ofModel = rules.filter { $0.isSameModel(wanted.device) }
        let ofAll = ofModel.filter { $0.scope == .ids }
        // Where single devices have different settings, none of those are the model's.
        return ofAll.isEmpty && ofModel.allSatisfy { $0.settings == ofModel[0].settings } ? ofModel : ofAll
    }

    private static func differ(_ left: String, _ right: String, in property: DeviceProperty) -> Bool {
        [.dedicated, .optional, .ignore].contains(property) ? left.meansYes != right.meansYes : left != right
    }

    /// udev sorts the files by their names alone, whatever their folders.
    private static func name(of path: String) -> Substring { path.split(separator: "/").last ?? "" }
}

import KeybusBindings
import KeybusCore
import KeybusInput
import KeybusSettings

func checkLineSettings(_ bytes: [UInt8]) -> String? {
    guard let options = try? LineOptions(property: String(decoding: bytes, as: UTF8.self)) else { return nil }
    let written = options.property
    return written.utf8.count > LineOptions.propertyLimit.value || (try? LineOptions(property: written)) == options
        ? nil : "a scanner's settings don't survive being written and read"
}

func checkGrants(_ bytes: [UInt8]) -> String? {
    guard let settings = try? SettingsText(bytes, file: "") else { return nil }
    _ = Grants(settings, user: { UInt32($0.count) }, group: { $0.count < 6 ? 7 : nil })
    return nil
}

func checkBindings(_ bytes: [UInt8]) -> String? {
    guard let settings = try? SettingsText(bytes, file: "") else { return nil }
    _ = Bindings([(settings, false)])
    return nil
}

func checkFilter(_ bytes: [UInt8]) -> String? {
    guard let rules = (try? SettingsText(bytes, file: "")).map(FilterRules.init), rules.blocksAnything else {
        return nil
    }
    _ = BlockList(rules, roles: KeyRoles(printing: KeySet(), roles: [:]))
    return nil
}

func checkUdevRules(_ bytes: [UInt8]) -> String? {
    let rules = InstalledRule.rules(in: String(decoding: bytes, as: UTF8.self), file: "")
    _ = rules.map(\.identities)
    _ = rules.map { $0.faults(groupExists: { _ in false }, checkLayout: { _ in }) }
    _ = rules.findings(devices: [DeviceInfo(id: 1, identity: DeviceIdentity(name: ""))], skipped: [])
    return nil
}

func checkHIDDescriptor(_ bytes: [UInt8]) -> String? {
    let (whole, cut) = (HIDDescriptor(bytes), HIDDescriptor(Array(bytes.dropLast())))
    return cut.usagePages.isSubset(of: whole.usagePages) ? nil : "a descriptor that is cut short gains a page"
}

func checkLayout(_ bytes: [UInt8]) -> String? {
    let tables = SystemLayout.Tables(keymaps: "uk gb pc105 - -", layouts: [("de", ["neo"])])
    _ = try? SystemLayout.layout(in: String(decoding: bytes, as: UTF8.self), origin: "", tables: tables)
    return nil
}

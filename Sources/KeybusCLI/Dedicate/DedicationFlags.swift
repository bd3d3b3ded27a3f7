import KeybusCore
import KeybusInput
import KeybusSettings

/// The flags of `keybus dedicate`, checked.
struct DedicationFlags {
    private static let group: Option = Option(
        name: "group", value: "NAME", help: "The group that may see what it types")
    private static let expect: Option = Option(
        name: "expect", value: "TEXT", help: "Choose a layout in which the scan spells this")
    private static let model: Option = Option(
        name: "model", help: "Take every device of this model, so that a spare works")
    private static let optional: Option = Option(
        name: "optional", help: "Let 'keybus status' be content while it is away, as a scanner that sleeps is")
    private static let install: Option = Option(
        name: "install", help: "Make the group, save the rule and apply it; this needs root")
    static let options: [Option] = [
        group, .layout.saying("The XKB layout that the device types in"), expect, model, optional, install,
    ]

    var settings: DedicationRule.Settings = DedicationRule.Settings()
    let expectedText: String?
    let takesModel: Bool
    let installs: Bool
    /// The ids of `--model --device VENDOR:PRODUCT`, where no scan is needed.
    private(set) var namedModel: DeviceIdentity?

    init(_ arguments: Arguments) throws(KeybusError) {
        expectedText = arguments.value(Self.expect)
        takesModel = arguments.has(Self.model)
        installs = arguments.has(Self.install)
        settings.group = arguments.value(Self.group)
        settings.layout = arguments.value(.layout)
        settings.isOptional = arguments.has(Self.optional)
        settings.lines = try arguments.lineRequest().options
        try check()
        let patterns = arguments.values(.device)
        if takesModel, expectedText == nil, patterns.count == 1 {
            namedModel = DeviceIdentity(vendorAndProduct: patterns[0])
        }
    }

    private func check() throws(KeybusError) {
        if let group = settings.group, !DedicationRule.isPlain(group, allowing: "_-.") || group.count > 32 {
            throw usageError("--group takes a name of up to 32 letters, digits, _ and -, such as till, not '\(group)'.")
        }
        guard expectedText != "" else { throw usageError("--expect needs the text of the code.") }
        do { _ = try LineOptions(property: settings.lines.property) } catch { throw usageError(error.description) }
        guard let layout = settings.layout else { return }
        guard expectedText == nil else {
            throw usageError("--layout and --expect both choose the layout. Give only one.")
        }
        guard DedicationRule.isPlain(layout, allowing: "_-()") else {
            throw usageError("--layout takes one name, such as de or 'de(nodeadkeys)', not '\(layout)'.")
        }
        _ = try Keymap(Layout(layout))
    }
}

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
    private static let reset: Option = Option(name: "reset", help: "Keep none of the settings that the device has")
    static let allowLEDs: Option = Option(
        name: "allow-leds", help: "Only let the service set the LEDs of dedicated devices, as --install does too")
    static let options: [Option] = [
        group, .layout.saying("The XKB layout that the device types in"), expect, model, optional, reset, install,
        allowLEDs,
    ]

    /// Only those that are given.
    var settings: DedicationRule.Settings = DedicationRule.Settings()
    /// How the first scan is read, before its device and that device's settings are known.
    let lines: LineRequest
    let expectedText: String?
    let takesModel: Bool
    let installs: Bool
    let resets: Bool
    /// The ids of `--model --device VENDOR:PRODUCT`, where no scan is needed.
    private(set) var namedModel: DeviceIdentity?

    init(_ arguments: Arguments) throws(KeybusError) {
        expectedText = arguments.value(Self.expect)
        takesModel = arguments.has(Self.model)
        installs = arguments.has(Self.install)
        resets = arguments.has(Self.reset)
        settings.group = arguments.value(Self.group)
        settings.layout = arguments.value(.layout)
        settings.isOptional = arguments.has(Self.optional)
        settings.lines = try arguments.lineOptions()
        // --end none needs a gap, which the device may have already. The rest is checked before the user scans a code.
        var whole = settings
        if whole.lines.end == ["none"] { whole.lines.gap = whole.lines.gap ?? .second }
        try Self.check(whole)
        lines = try LineRequest(whole.lines)
        try checkExpectation()
        let patterns = arguments.values(.device)
        if takesModel, expectedText == nil, patterns.count == 1 {
            namedModel = DeviceIdentity(vendorAndProduct: patterns[0])
        }
    }

    /// Fails unless a rule can hold these settings, and the service can use them.
    static func check(_ settings: DedicationRule.Settings) throws(KeybusError) {
        if let group = settings.group, !DedicationRule.isPlain(group, allowing: "_-.") || group.count > 32 {
            throw usageError("--group takes a name of up to 32 letters, digits, _ and -, such as till, not '\(group)'.")
        }
        _ = try LineRequest(settings.lines)
        do { _ = try LineOptions(property: settings.lines.property) } catch { throw usageError(error.description) }
        guard let layout = settings.layout else { return }
        guard DedicationRule.isPlain(layout, allowing: "_-()") else {
            throw usageError("--layout takes one name, such as de or 'de(nodeadkeys)', not '\(layout)'.")
        }
        _ = try Keymap(Layout(layout))
    }

    private func checkExpectation() throws(KeybusError) {
        guard expectedText != "" else { throw usageError("--expect needs the text of the code.") }
        guard expectedText == nil || settings.layout == nil else {
            throw usageError("--layout and --expect both choose the layout. Give only one.")
        }
    }
}

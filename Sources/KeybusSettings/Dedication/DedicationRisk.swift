import KeybusCore

extension DedicationRule {
    /// Why the user should be asked before this rule takes its devices. Nil if there is no reason.
    /// - Parameter hasScanned: Whether the device has just made a scan.
    package func risk(among devices: [DeviceInfo], hasScanned: Bool, isVirtual: (DeviceIdentity) -> Bool) -> String? {
        let shared = devices.filter { !$0.isDedicated }
        let taken = shared.filter { nodes.contains($0.identity) }
        let keyboards = taken.filter(\.isFullKeyboard)
        if let last = keyboards.first, keyboards.count == shared.count(where: \.isFullKeyboard) {
            return
                "'\(last.identity.name)' is the only keyboard. Once it is dedicated, nobody can type at this machine."
        }
        if let virtual = taken.first(where: { isVirtual($0.identity) }) {
            return
                "'\(virtual.identity.name)' is a virtual device. If it is a remapper's, every keyboard types through it, "
                + "and none would reach a window once it is dedicated."
        }
        // That there is another full keyboard proves nothing, since pedals and mice claim to be keyboards too.
        guard let keyboard = keyboards.first, !hasScanned else { return nil }
        return "'\(keyboard.identity.name)' has made no scan, and may be the keyboard that people type on. Once it is "
            + "dedicated, it types into no window."
    }
}

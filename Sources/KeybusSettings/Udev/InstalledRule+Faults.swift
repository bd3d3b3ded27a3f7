import KeybusCore

extension InstalledRule {
    /// What keeps udev from applying the rule, and what is wrong with the properties that it sets.
    package func faults(groupExists: (String) -> Bool, checkLayout: (String) throws(KeybusError) -> Void)
        -> [KeybusError]
    {
        var causes = [defect].compactMap { $0 } + unknownProperties.map(Self.describe)
        for property in DeviceProperty.allCases {
            guard let value = value(of: property) else { continue }
            do throws(KeybusError) {
                switch property {
                case .dedicated, .ignore, .optional:
                    if !value.meansYes, !value.meansNo { throw KeybusError(.invalidArgument, "Give 1 or 0.") }
                case .group:
                    guard !groupExists(value) else { break }
                    throw KeybusError(
                        .invalidArgument, "There is no such group. Run 'sudo groupadd --system \(value.shellWord)'.")
                case .layout: try checkLayout(value)
                case .lines: _ = try LineOptions(property: value)
                }
            } catch {
                causes.append("\(property.name)=\"\(value)\" is wrong. \(error)")
            }
        }
        return causes.map { KeybusError(.invalidArgument, "\(place): \($0)") }
    }

    private static func describe(unknown name: String) -> String {
        let known = DeviceProperty.allCases.map(\.name)
        let hint = nearest(to: name.uppercased(), among: known).map { "Did you mean \($0)?" }
        return "keybus has no property \(name). " + (hint ?? "It reads only \(known.joined(separator: ", ")).")
    }
}

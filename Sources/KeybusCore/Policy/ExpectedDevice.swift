/// A device that has a group of its own, and that may be unplugged now.
package struct ExpectedDevice: Equatable, Sendable {
    /// Nil where its udev rule doesn't say which device it is.
    package let identity: DeviceIdentity?
    package let group: Group

    package init(_ identity: DeviceIdentity?, group: Group) {
        self.identity = identity
        self.group = group
    }

    /// Whether the patterns may select the device once it is plugged in. Nobody knows yet which path it will get.
    func mayBeSelected(by patterns: [String]) -> Bool {
        identity?.isSelected(by: patterns) != false || patterns.contains { $0.hasPrefix("/") }
    }
}

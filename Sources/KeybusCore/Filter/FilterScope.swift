/// Which devices the filter takes. The service and the gate both go by this, so the gate hides nothing else.
package struct FilterScope: Equatable, Sendable {
    /// What is known of an event node without opening it.
    package struct Candidate: Equatable, Sendable {
        package var identity: DeviceIdentity
        package var codes: KeySet
        package var isTouchScreen: Bool = false
        /// The administrator's own `KEYBUS_IGNORE`.
        package var isIgnored: Bool = false
        package var isOfOtherSeat: Bool = false

        package init(_ identity: DeviceIdentity, codes: KeySet) {
            self.identity = identity
            self.codes = codes
        }
    }

    static var powerKeys: [KeyCode] { [.power, .power2, .sleep, .suspend] }
    /// `BUS_USB`, `BUS_BLUETOOTH` and `BUS_VIRTUAL`. Whatever a visitor can plug in is on one of these.
    private static var openBuses: [UInt16] { [3, 5, 6] }

    /// The keys that are a part of some blocked chord.
    let concerned: KeySet
    let blockedPowerKeys: KeySet
    let skipped: [String]
    /// The patterns of `serve --device`.
    package var selection: [String] = []

    package func takes(_ device: Candidate) -> Bool { concerns(device) && exemption(of: device) == nil }

    /// Whether the device has a key that is a part of some blocked chord.
    package func concerns(_ device: Candidate) -> Bool { !device.codes.intersection(concerned).isEmpty }

    package func exemption(of device: Candidate) -> Status.Unfiltered.Reason? {
        if device.isOfOtherSeat { return .otherSeat }
        if !device.identity.isSelected(by: selection) { return .notSelected }
        if device.isIgnored { return .ignored }
        if device.identity.matches(skipped) { return .skip }
        return isPartOfMachine(device) ? .builtIn : nil
    }

    /// libinput pairs a touch screen or a switch with the machine's other parts, and would treat its twin otherwise.
    private func isPartOfMachine(_ device: Candidate) -> Bool {
        !Self.openBuses.contains(device.identity.bus)
            && (device.isTouchScreen || device.codes.contains(where: \.isSwitch))
            && !DeviceInfo(id: 0, identity: device.identity, codes: device.codes).isFullKeyboard
            && device.codes.intersection(blockedPowerKeys).isEmpty
    }
}

import KeybusCore

/// A device, as far as a recording describes it.
package struct RecordedDevice: Equatable, Sendable {
    package var identity: DeviceIdentity = DeviceIdentity(name: "Recorded device")
    /// Nil where the recording doesn't list the device's codes.
    package var hasKeys: Bool?
    /// The locks whose LEDs were lit at the start.
    package var locks: Modifiers = []

    package init() {}

    /// Takes the bus, the vendor, the product and the version, and says whether the numbers were those.
    @discardableResult mutating func setIdentifiers(_ numbers: [Int64]) -> Bool {
        let ids = numbers.compactMap(UInt16.init(exactly:))
        guard numbers.count == 4, ids.count == 4 else { return false }
        (identity.bus, identity.vendor, identity.product, identity.version) = (ids[0], ids[1], ids[2], ids[3])
        return true
    }

    /// Notes that the description lists this type of event, with these codes.
    mutating func list(type: Int64, codes listed: [Int64]) {
        let keys = listed.compactMap(UInt16.init(exactly:)).map(KeyCode.init(rawValue:))
        hasKeys = hasKeys == true || (type == 1 && keys.contains(where: \.isKey))
    }

    /// Notes that this LED was on at the start.
    mutating func turnOn(type: Int64, code: Int64) {
        if type == 0x11, code <= 1 { locks.insert(code == 1 ? .capsLock : .numLock) }
    }
}

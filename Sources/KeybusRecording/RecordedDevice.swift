import KeybusCore

/// A device, as far as a recording describes it.
package struct RecordedDevice: Equatable, Sendable {
    package var identity: DeviceIdentity = DeviceIdentity(name: "Recorded device")
    /// Every key and control that the description lists, a pointer's axes too. Nil where it lists no codes.
    package var codes: KeySet?
    /// The locks whose LEDs were lit at the start.
    package var locks: Modifiers = []

    /// The layout that it was recorded under. Only `keybus record` writes that down.
    package var layout: LayoutNames?

    package init() {}

    package var hasKeys: Bool? { codes?.hasKeys }

    /// Takes the bus, the vendor, the product and the version, and says whether the numbers were those.
    @discardableResult mutating func setIdentifiers(_ numbers: [Int64]) -> Bool {
        let ids = numbers.compactMap(UInt16.init(exactly:))
        guard numbers.count == 4, ids.count == 4 else { return false }
        identity.bus = ids[0]
        identity.vendor = ids[1]
        identity.product = ids[2]
        identity.version = ids[3]
        return true
    }

    /// Notes that the description lists this type of event, with these codes.
    mutating func list(type: Int64, codes listed: [Int64]) {
        codes = (codes ?? KeySet()).union(KeySet(listed.compactMap { Self.control(type: type, code: $0) }))
    }

    /// Notes that this was on at the start, which matters only for the LED of a lock.
    mutating func turnOn(type: Int64, code: Int64) {
        if type == 0x11, code <= 1 { locks.insert(code == 1 ? .capsLock : .numLock) }
    }

    private static func control(type: Int64, code: Int64) -> KeyCode? {
        KeyCode(type: UInt16(clamping: type), code: UInt16(exactly: code) ?? .max)
    }
}

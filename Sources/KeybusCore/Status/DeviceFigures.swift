/// What one dedicated device has typed since the service started, in numbers. They last through an unplug.
package struct DeviceFigures: Sendable {
    package var identity: DeviceIdentity
    /// Tells devices apart that have the same name, ids, serial number and port. It counts from 1.
    package var number: Int
    /// Its id while it is plugged in.
    package var device: UInt32?
    package var lines: Int64 = 0
    /// By code.
    package var drops: [String: Int64] = [:]
    package var overflows: Int64 = 0
    /// In microseconds since 1970.
    package var lastLineTime: Microseconds?

    package init(identity: DeviceIdentity, number: Int) {
        self.identity = identity
        self.number = number
    }

    /// Whether a device that has just been plugged in is this one again. A serial number says so in any port.
    package func isOf(_ other: DeviceIdentity) -> Bool {
        other.name == identity.name && other.vendorAndProduct == identity.vendorAndProduct
            && other.uniq == identity.uniq
            && (other.uniq != nil || other.phys == identity.phys)
    }
}

extension Status {
    /// What one dedicated device has typed since the service started, in numbers. They last through an unplug.
    public struct Figures: Hashable, Sendable {
        package var identity: DeviceIdentity
        /// Tells devices apart that have the same name, ids, serial number and port. It counts from 1.
        package var number: Int = 1
        /// Its id while it is plugged in.
        public package(set) var deviceID: Device.ID?
        /// How many whole lines it has typed.
        public package(set) var lineCount: Int
        /// How many lines were dropped, by the code of the reason.
        public package(set) var dropCounts: [String: Int]
        /// How often the kernel's queue for it has overflowed.
        public package(set) var overflowCount: Int
        /// The time of its last line, counted from 1970.
        public package(set) var lastLineTime: Duration?

        /// Creates figures, as a test would. Each parameter sets the property of its name.
        public init(
            name: String, deviceID: Device.ID? = nil, lineCount: Int = 0, dropCounts: [String: Int] = [:],
            overflowCount: Int = 0, lastLineTime: Duration? = nil
        ) {
            identity = DeviceIdentity(name: name)
            self.deviceID = deviceID
            self.lineCount = lineCount
            self.dropCounts = dropCounts
            self.overflowCount = overflowCount
            self.lastLineTime = lastLineTime
        }

        package init(of device: DeviceIdentity, number: Int) {
            self.init(name: device.name)
            identity = device
            self.number = number
        }

        /// The device's name.
        public var name: String { identity.name }

        /// Whether a device that has just been plugged in is this one again. A serial number says so in any port.
        package func isOf(_ other: DeviceIdentity) -> Bool {
            other.name == name && other.vendorAndProduct == identity.vendorAndProduct && other.uniq == identity.uniq
                && (other.uniq != nil || other.phys == identity.phys)
        }

        /// Whether the two have the same name, id and numbers.
        public static func == (left: Figures, right: Figures) -> Bool {
            (left.name, left.deviceID, left.lineCount, left.dropCounts, left.overflowCount, left.lastLineTime)
                == (
                    right.name, right.deviceID, right.lineCount, right.dropCounts, right.overflowCount,
                    right.lastLineTime
                )
        }

        /// Hashes the name.
        public func hash(into hasher: inout Hasher) { hasher.combine(name) }
    }
}

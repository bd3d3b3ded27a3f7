/// What the clients need of the sources. The router publishes it, and the sources follow.
package struct Demand: Sendable {
    /// The devices whose keys must reach the top alert and nothing else.
    package var grabs: Set<UInt32> = []
    private var wishes: [(devices: [String], controls: KeySet)] = []

    /// The device patterns of each client that asks for scan codes.
    private var scanCodeWishes: [[String]] = []

    package init() {}

    package mutating func add(_ filter: EventFilter) {
        add(filter.controls, of: filter.devices)
        if filter.wantsScanCodes { scanCodeWishes.append(filter.devices) }
    }

    package func wantsScanCodes(of identity: DeviceIdentity) -> Bool {
        scanCodeWishes.contains(where: identity.isSelected)
    }

    package var wantsControls: Bool { !wishes.isEmpty }

    package mutating func add(_ controls: KeySet, of devices: [String]) {
        if !controls.isEmpty { wishes.append((devices, controls)) }
    }

    /// The controls that someone asks of a device with these codes.
    package func controls(of identity: DeviceIdentity, among codes: KeySet) -> KeySet {
        wishes.reduce(KeySet()) { found, wish in
            let new = wish.controls.intersection(codes).subtracting(found)
            return !new.isEmpty && identity.isSelected(by: wish.devices) ? found.union(new) : found
        }
    }
}

/// How an alert's grab of one device stands.
package enum Claim: Equatable, Sendable {
    case held
    /// Another program has the device, so its keys don't reach us either.
    case refused
}

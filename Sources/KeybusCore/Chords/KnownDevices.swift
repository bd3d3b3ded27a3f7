/// What the rules of chords need to know of the devices in a stream.
package final class KnownDevices {
    private var identities: [UInt32: NodeKinship] = [:]
    private var dedicated: Set<UInt32> = []

    package init() {}

    package func receive(notice event: Event, device: DeviceInfo?) {
        if event.kind == .attached, let device {
            identities[device.id] = NodeKinship(device.identity)
            if device.isDedicated { dedicated.insert(device.id) }
        } else if event.kind == .detached {
            identities[event.device] = nil
            dedicated.remove(event.device)
        }
    }

    /// Shared keyboards have one set of modifiers, and each dedicated device has its own.
    func sharesModifiers(_ left: UInt32, _ right: UInt32) -> Bool {
        left == right || dedicated.isEmpty || !(dedicated.contains(left) || dedicated.contains(right))
    }

    /// Whether both nodes may report one and the same press.
    func mayEcho(_ left: UInt32, _ right: UInt32) -> Bool {
        guard let left = identities[left], let right = identities[right] else { return false }
        return left.mayEcho(right)
    }
}

/// What shows that two event nodes are parts of one piece of hardware.
private struct NodeKinship {
    /// The kernel adds one of these to the name of each node of a HID device.
    private static let roles: [String] = [
        " Keyboard", " Keypad", " Mouse", " Consumer Control", " System Control", " Wireless Radio Control",
    ]

    private let identity: DeviceIdentity
    /// Where it is plugged in. The kernel ends `phys` with the number of the interface, as in `usb-1a.0-1/input1`.
    private let port: Substring?
    private let model: Substring

    init(_ identity: DeviceIdentity) {
        self.identity = identity
        port = identity.phys.flatMap { $0.isEmpty ? nil : $0[..<($0.lastIndex(of: "/") ?? $0.endIndex)] }
        model = identity.name.dropLast(Self.roles.first(where: identity.name.hasSuffix)?.count ?? 0)
    }

    func mayEcho(_ other: NodeKinship) -> Bool {
        let (own, others) = (identity, other.identity)
        if own.isBuiltIn, others.isBuiltIn { return true }
        guard (own.bus, own.vendor, own.product) == (others.bus, others.vendor, others.product),
            own.uniq == others.uniq, port == other.port
        else { return false }
        // A recording names no port. Two devices of one model then have the same name, and two nodes of one device don't.
        return port != nil || (model == other.model && own.name != others.name)
    }
}

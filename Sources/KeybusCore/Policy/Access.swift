package struct Group: Equatable, Sendable {
    package static var members: String { "keybus" }
    package static var typing: String { "keybus-typing" }

    package let name: String
    package let id: UInt32

    package init(name: String, id: UInt32) {
        self.name = name
        self.id = id
    }

    package static func advice(toJoin group: String) -> String {
        "Run 'sudo usermod -aG \(group) $USER', then log in again."
    }
}

/// A client, by the credentials that the kernel gives for its connection.
package struct Client: Sendable {
    package let pid: Int32
    package let uid: UInt32
    package let groups: [UInt32]
    package let command: String
    /// True for root, the service's own user and group `keybus-typing`.
    package let seesAllTyping: Bool

    package init(pid: Int32, uid: UInt32, groups: [UInt32], command: String, seesAllTyping: Bool) {
        self.pid = pid
        self.uid = uid
        self.groups = groups
        self.command = command
        self.seesAllTyping = seesAllTyping
    }

    package func seesTyping(on device: DeviceInfo) -> Bool {
        seesAllTyping || device.group.map { groups.contains($0.id) } == true
    }
}

/// Who may see a press. It is settled at the down, and the repeats and the up follow that.
package enum Exposure: Sendable {
    case everyone
    case typingClients
    case nobody

    /// - Parameter inShortcut: The same device holds a key for which `KeyCode.makesShortcut` is true.
    package init(of key: KeyCode, inShortcut: Bool, isPaused: Bool) {
        if key.isCommand {
            self = .everyone
        } else if isPaused {
            self = .nobody
        } else {
            // Scanners spell characters with Alt and the keypad's digits.
            self = inShortcut && key.keypadDigit == nil ? .everyone : .typingClients
        }
    }
}

extension KeyCode {
    /// False for a typing key, which can give away what someone writes.
    package var isCommand: Bool {
        // Most keys that are pressed come below F1.
        guard rawValue >= 59 else {
            return rawValue == 1 || rawValue == 15 || rawValue == 28 || rawValue == 29 || rawValue == 56
        }
        switch rawValue {
        case 59...68, 70, 87, 88, 96, 97, 99, 102...116, 119, 125...178, 181...194, 200...213, 215...239, 241...248,
            0x160...0x1b1, 0x1d0, 0x290...0x2ad:
            return true
        default: return false
        }
    }

    /// Whether holding this key, to which the layout gives that role, makes typing keys on its device commands.
    package func makesShortcut(as role: Modifiers) -> Bool {
        // The desktop may use right Alt as AltGr, whatever our layout says.
        guard self != .rightAlt else { return false }
        return role.contains(.control) || role.contains(.meta) || (self == .leftAlt && role.contains(.alt))
    }
}

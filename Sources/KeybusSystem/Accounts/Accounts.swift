import KeybusCore

/// The users and groups in a system's own files. Reading those never waits for a directory server, and works on an image.
package struct Accounts {
    /// The fields of each line: a name, a password, an id, and the rest.
    private let users: [[String]]
    private let root: String

    /// - Parameter root: The folder that holds `etc`. Empty for the running system.
    package init(root: String = "") {
        self.root = root
        users = Self.table(at: root + "/etc/passwd")
    }

    package func userName(of uid: UInt32) -> String? { users.first { UInt32($0[2]) == uid }?[0] }
    package func userID(named name: String) -> UInt32? { users.first { $0[0] == name }.flatMap { UInt32($0[2]) } }

    package func groupID(named name: String) -> UInt32? {
        Self.table(at: root + "/etc/group").first { $0[0] == name }.flatMap { UInt32($0[2]) }
    }

    private static func table(at path: String) -> [[String]] {
        let lines = (Files.text(at: path) ?? "").utf8.split(separator: 0x0A)
        let rows = lines.map { $0.split(separator: 0x3A, omittingEmptySubsequences: false).prefix(3) }
        return rows.filter { $0.count == 3 }.map { $0.map { String(decoding: $0, as: UTF8.self) } }
    }
}

/// Single keys, and the rights to grab and to prompt, given to users and groups.
package struct Grants: Sendable {
    /// A grant that is no key.
    package enum Privilege: String, CaseIterable, Sendable {
        case grab, prompt
        /// `prompt` for a user with no session on the seat, such as that of a system service.
        case promptUnattended = "prompt-unattended"
    }

    package struct Rights: Sendable {
        package var keys: KeySet = KeySet()
        package var privileges: Set<Privilege> = []

        /// As the file spells them.
        package var names: [String] {
            keys.map(\.shortName) + Privilege.allCases.filter(privileges.contains).map(\.rawValue)
        }

        func union(_ other: Rights) -> Rights {
            Rights(keys: keys.union(other.keys), privileges: privileges.union(other.privileges))
        }
    }

    package static var defaultPath: String { "/etc/keybus/grants" }

    /// One error for each bad line. A file that has any is not to be used.
    package private(set) var faults: [KeybusError] = []
    private var byUser: [UInt32: Rights] = [:]
    private var byGroup: [UInt32: Rights] = [:]

    package init() {}

    /// Reads lines such as `alice rightalt grave` and `@kiosk grab`.
    package init(_ text: SettingsText, user: (String) -> UInt32?, group: (String) -> UInt32?) {
        let faults = text.read { line throws(KeybusError) in try add(line.words, user: user, group: group) }
        self.faults = faults
    }

    package func union(_ other: Grants) -> Grants {
        var both = Grants()
        both.byUser = byUser.merging(other.byUser) { $0.union($1) }
        both.byGroup = byGroup.merging(other.byGroup) { $0.union($1) }
        return both
    }

    package func rights(of client: Client) -> Rights {
        ([byUser[client.uid]] + client.groups.map { byGroup[$0] }).compactMap { $0 }.reduce(Rights()) { $0.union($1) }
    }

    private mutating func add(_ words: [String], user: (String) -> UInt32?, group: (String) -> UInt32?)
        throws(KeybusError)
    {
        guard words.count > 1 else {
            throw KeybusError(
                .invalidArgument,
                "nothing is granted. Write a user or @group, then keys, 'grab', 'prompt' or 'prompt-unattended'")
        }
        let isGroup = words[0].hasPrefix("@")
        let name = String(words[0].dropFirst(isGroup ? 1 : 0))
        let found = isGroup ? group(name) ?? group(name.lowercased()) : user(name) ?? user(name.lowercased())
        guard let id = found ?? UInt32(name) else {
            let advice = isGroup ? "Correct the name" : "Correct the name, or write a group as @name"
            throw KeybusError(.invalidArgument, "there is no \(isGroup ? "group" : "user") '\(name)'. \(advice)")
        }
        var rights = (isGroup ? byGroup[id] : byUser[id]) ?? Rights()
        for word in words.dropFirst() {
            if let privilege = Privilege(rawValue: word.lowercased()) {
                rights.privileges.insert(privilege)
            } else {
                rights.keys[try KeyCode(parsing: word)] = true
            }
        }
        if isGroup { byGroup[id] = rights } else { byUser[id] = rights }
    }
}

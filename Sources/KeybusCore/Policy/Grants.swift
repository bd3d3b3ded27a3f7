/// Single keys, and the right to grab, given to users and groups.
package struct Grants: Sendable {
    package struct Rights: Sendable {
        package var keys: KeySet = KeySet()
        package var mayGrab: Bool = false

        /// As the file spells them.
        package var names: [String] { keys.map(\.shortName) + (mayGrab ? ["grab"] : []) }
    }

    package static var defaultPath: String { "/etc/keybus/grants" }

    private var byUser: [UInt32: Rights] = [:]
    private var byGroup: [UInt32: Rights] = [:]

    package init() {}

    /// Reads lines such as `alice rightalt grave` and `@kiosk grab`.
    package init(_ text: SettingsText, user: (String) -> UInt32?, group: (String) -> UInt32?) throws(KeybusError) {
        for line in text.lines {
            let words = line.text.prefix { $0 != "#" }.split(whereSeparator: \.isWhitespace).map(String.init)
            guard words.count > 1 else {
                throw text.fault(line.number, "nothing is granted. Write a user or @group, then keys or 'grab'")
            }
            let isGroup = words[0].hasPrefix("@")
            let name = String(words[0].dropFirst(isGroup ? 1 : 0))
            guard let id = isGroup ? group(name) ?? group(name.lowercased()) : user(name) ?? user(name.lowercased())
            else {
                throw text.fault(
                    line.number,
                    "there is no \(isGroup ? "group" : "user") '\(name)'. Correct the name\(isGroup ? "" : ", or write a group as @name")"
                )
            }
            var rights = (isGroup ? byGroup[id] : byUser[id]) ?? Rights()
            for word in words.dropFirst() {
                do throws(KeybusError) {
                    if word.lowercased() == "grab" {
                        rights.mayGrab = true
                    } else {
                        rights.keys[try KeyCode(parsing: word)] = true
                    }
                } catch {
                    throw text.fault(line.number, error.description)
                }
            }
            if isGroup { byGroup[id] = rights } else { byUser[id] = rights }
        }
    }

    package func rights(of client: Client) -> Rights {
        ([byUser[client.uid]] + client.groups.map { byGroup[$0] }).compactMap { $0 }.reduce(Rights()) {
            Rights(keys: $0.keys.union($1.keys), mayGrab: $0.mayGrab || $1.mayGrab)
        }
    }
}

/// What a client lacks, and how it can get that.
package struct Denial: Equatable, Sendable {
    /// A group whose members may do it.
    package let group: String
    /// Keys whose grant would do in place of the group.
    package let keys: [String]
    /// The name of another grant that it needs.
    package let grant: String?
    package let message: String
    /// The narrowest fix as a shell's command, where one command is enough.
    package let command: String?

    /// A denial as the service has worded it.
    package init(group: String, keys: [String], grant: String?, message: String) {
        self.group = group
        self.keys = keys
        self.grant = grant
        self.message = message
        command = nil
    }

    package init(of client: Client, group: String, keys: [String] = [], grant: Grants.Privilege? = nil) {
        self.group = group
        self.keys = keys
        self.grant = grant?.rawValue
        let join = client.advice(toJoin: group)
        let everything = "Or join group '\(group)', which gives all typing, passwords included. \(join)"
        let grants = (keys.prefix(16) + [self.grant].compactMap { $0 }).joined(separator: " ")
        if group != Group.typing {
            command = client.command(toJoin: group)
            let right = group == Group.members ? "use keybus" : "see that"
            message = "Only members of group '\(group)' may \(right). \(join)"
        } else if grants.isEmpty {
            command = nil
            message =
                "You may not see that typing. For one scanner, 'sudo keybus dedicate --install --group NAME' gives it "
                + "a group of its own. \(everything)"
        } else {
            let fix = client.command(toGrant: grants)
            command = fix
            message = "You lack the grant '\(grants)'. Run '\(fix)'. \(everything)"
        }
    }
}

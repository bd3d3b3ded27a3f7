// An administrator pastes these commands, and a client can choose its own unit's name. So every name is quoted.

extension Client {
    /// systemd gives these ids to the users that it makes up for `DynamicUser=`.
    private static var dynamicUsers: ClosedRange<UInt32> { 61184...65519 }

    /// A sentence that says how this process can come to be in these groups, which commas separate.
    package func advice(toJoin groups: String) -> String {
        let run = "Run '\(command(toJoin: groups))'"
        return switch origin {
        case .systemUnit: "\(run)."
        case .userManager: "\(run). The second command ends that user's desktop, whose programs keep their old groups."
        case .login: "\(run), then start \(command.isEmpty ? "the program" : command) again from a new login."
        }
    }

    package func command(toJoin groups: String) -> String {
        guard let unit = systemUnit, Self.dynamicUsers.contains(uid) else {
            let user = userName?.shellWord ?? "$(id -un \(uid))"
            let restart = origin == .userManager ? " && sudo systemctl restart user@\(uid).service" : restartCommand
            return "sudo usermod -aG \(groups.shellWord) \(user)\(restart)"
        }
        let setting = "SupplementaryGroups=" + groups.split(separator: ",").joined(separator: " ")
        let file = "/etc/systemd/system/\(unit).d/keybus-\(groups).conf"
        return
            #"printf "%s\n" "[Service]" \#(setting.shellWord) | sudo install -D -m 644 /dev/stdin \#(file.shellWord)"#
            + " && sudo systemctl daemon-reload\(restartCommand)"
    }

    /// - Parameter grants: Keys and privileges, as the file of grants spells them.
    func command(toGrant grants: String) -> String {
        // A user that systemd has made up is gone while its unit is down, so only a group can be named.
        let holder = Self.dynamicUsers.contains(uid) ? "@" + Group.members : userName ?? String(uid)
        return "echo \(holder.shellWord) \(grants) | sudo tee -a \(Grants.defaultPath) && sudo systemctl reload keybus"
            + restartCommand
    }

    package var systemUnit: String? { origin == .systemUnit ? unit : nil }

    private var restartCommand: String { systemUnit.map { " && sudo systemctl restart \($0.shellWord)" } ?? "" }
}

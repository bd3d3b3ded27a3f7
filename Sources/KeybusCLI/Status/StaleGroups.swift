import KeybusCore
import KeybusSystem

/// Finds a bridge that was started before its user was given a group.
///
/// The service hears nothing from a bridge that may not even connect, and a page that was refused doesn't ask again.
enum StaleGroups {
    /// - Parameter deviceGroups: The groups of the attached devices.
    static func findings(for deviceGroups: [String]) -> [Finding] {
        let groups = Set(deviceGroups + [Group.members, Group.typing]).sorted().compactMap(Group.init(named:))
        let bridges = Files.names(in: "/proc").compactMap { Int32($0) }.filter {
            Files.text(at: "/proc/\($0)/comm") == "keybus-web"
        }
        return bridges.compactMap { pid in
            guard let uid = numbers("Uid", of: pid).first, uid != 0,
                let account = KnownGroups().client(ofUser: String(uid), addsOwnGroups: false)
            else { return nil }
            let process = Client(
                process: pid, uid: uid, groups: numbers("Groups", of: pid) + numbers("Gid", of: pid),
                seesAllTyping: false, userName: account.userName)
            let lacking = groups.filter { account.groups.contains($0.id) && !process.groups.contains($0.id) }
            return process.systemUnit == nil ? nil : lacking.first.map { Finding(stale: process, lacking: $0) }
        }
    }

    private static func numbers(_ field: String, of pid: Int32) -> [UInt32] {
        let line = Files.text(at: "/proc/\(pid)/status")?.split(separator: "\n").first { $0.hasPrefix(field + ":") }
        return line?.split(whereSeparator: \.isWhitespace).compactMap { UInt32($0) } ?? []
    }
}

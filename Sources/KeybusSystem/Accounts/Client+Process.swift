import Glibc
import KeybusCore

extension Client {
    package static var thisProcess: Client {
        Client(
            process: getpid(), uid: geteuid(), groups: [], seesAllTyping: true,
            userName: Accounts().userName(of: geteuid()))
    }

    /// Reads the rest from `/proc`.
    package init(process pid: Int32, uid: UInt32, groups: [UInt32], seesAllTyping: Bool, userName: String?) {
        self.init(
            pid: pid, uid: uid, groups: groups, command: Files.text(at: "/proc/\(pid)/comm") ?? "",
            seesAllTyping: seesAllTyping)
        self.userName = userName
        let path = (Files.text(at: "/proc/\(pid)/cgroup") ?? "").utf8.split { $0 == 0x2F }.compactMap { String($0) }
        unit = path.last?.hasSuffix(".service") == true ? path.last : nil
        if path.contains("user@\(uid).service") {
            origin = .userManager
        } else if unit != nil, Files.text(at: "/proc/\(pid)/loginuid") != String(uid) {
            // A login that sshd or cron has made may sit in their unit, but restarting that would not change its groups.
            origin = .systemUnit
        }
    }
}

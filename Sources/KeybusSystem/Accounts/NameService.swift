import Glibc
import KeybusCore

// Users and groups as the system's name service knows them. A lookup may wait for a directory server.

extension Group {
    package init?(named name: String) {
        var buffer = [CChar](repeating: 0, count: 1024)
        while true {
            var (entry, found) = (group(), UnsafeMutablePointer<group>?.none)
            let code = getgrnam_r(name, &entry, &buffer, buffer.count, &found)
            if code == ERANGE, buffer.count < 1 << 24 {
                buffer = [CChar](repeating: 0, count: buffer.count * 4)
                continue
            }
            guard code == 0, found != nil else { return nil }
            self.init(name: name, id: entry.gr_gid)
            return
        }
    }
}

package struct User {
    package let name: String
    package let id: UInt32
    package let primaryGroup: UInt32
    package let home: String
    /// All of the account's groups, with the primary one.
    package let groups: [UInt32]

    /// - Parameter name: A name, or an id.
    package init?(named name: String) {
        guard let account = (getpwnam(name) ?? UInt32(name).flatMap { getpwuid($0) })?.pointee else { return nil }
        self.name = String(cString: account.pw_name)
        id = account.pw_uid
        primaryGroup = account.pw_gid
        home = String(cString: account.pw_dir)
        var found = [UInt32](repeating: 0, count: 65_536)
        var count = Int32(found.count)
        let result = getgrouplist(self.name, primaryGroup, &found, &count)
        guard result >= 0 else { return nil }
        groups = Array(found.prefix(Int(count)))
    }
}

package func userID(named name: String) -> UInt32? { getpwnam(name)?.pointee.pw_uid }

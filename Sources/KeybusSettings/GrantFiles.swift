private import Glibc
import KeybusCore
import KeybusSystem

/// The file of grants, and the files in `grants.d` beside it. A file with a bad line changes nothing, and the others apply.
package struct GrantFiles {
    /// Stands in for whoever runs the test, and for each user and group that only the box has.
    var testMember: TestMember?
    private let path: String
    private let mayBeMissing: Bool
    private let accounts: Accounts?
    /// What each file said when it was last good.
    private var lastGood: [String: Grants] = [:]

    /// - Parameters:
    ///   - path: Nil for the usual file, which may be missing.
    ///   - root: The folder that holds an image's `etc`. Empty for the running system.
    package init(path: String?, root: String = "") {
        self.path = path ?? root + Grants.defaultPath
        mayBeMissing = path == nil
        accounts = root.isEmpty ? nil : Accounts(root: root)
    }

    package mutating func read() -> (grants: Grants, faults: [KeybusError]) {
        var paths = mayBeMissing && !Files.mayExist(path) ? [] : [path]
        var faults: [KeybusError] = []
        if Files.mayExist(path + ".d") {
            do { paths += try Files.paths(in: path + ".d", endingIn: [".conf"]) } catch { faults.append(error) }
        }
        lastGood = lastGood.filter { paths.contains($0.key) }
        for path in paths {
            do {
                let grants = Grants(try Files.settings(at: path), user: user, group: group)
                faults += grants.faults
                if grants.faults.isEmpty { lastGood[path] = grants }
            } catch {
                faults.append(error)
            }
        }
        return (lastGood.values.reduce(Grants()) { $0.union($1) }, faults)
    }

    private func user(named name: String) -> UInt32? {
        let id = accounts.map { $0.userID(named: name) } ?? userID(named: name)
        guard let testMember, id == nil || id == geteuid() else { return id }
        return testMember.uid
    }

    private func group(named name: String) -> UInt32? {
        let id = accounts.map { $0.groupID(named: name) } ?? Group(named: name)?.id
        guard testMember != nil, id == nil || name == Group.members else { return id }
        return Group.testScanner.id
    }
}

private import Glibc
import KeybusCore

extension TestMember {
    /// The user who runs this process, with the grants of that file and of those in the folder beside it.
    package static func thisUser(grants path: String?) throws(KeybusError) -> TestMember {
        var member = TestMember(for: geteuid())
        guard let path else { return member }
        var files = GrantFiles(path: path)
        files.testMember = member
        let (grants, faults) = files.read()
        if let fault = faults.first { throw fault }
        member.grants = grants
        return member
    }
}

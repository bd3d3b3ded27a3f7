extension Group {
    /// The group of the test keyboard's scanner. No real group has this id.
    package static var testScanner: Group { Group(name: "test-scanner", id: .max - 2) }
}

/// Whom a test service takes its clients for when they are to have no more rights than on the box: a member of group
/// `keybus` who is in the scanner's group.
package struct TestMember: Sendable {
    package let uid: UInt32
    package var grants: Grants = Grants()

    /// - Parameter user: Who runs the test. Root has rights that no member has, so another id stands in for root.
    package init(for user: UInt32) { uid = user == 0 ? 65_533 : user }

    package func disguise(_ client: Client) -> Client {
        var member = Client(
            pid: client.pid, uid: uid, groups: client.groups + [Group.testScanner.id], command: client.command,
            seesAllTyping: false)
        member.userName = client.userName
        return member
    }
}

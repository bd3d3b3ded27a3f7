import KeybusCore
import KeybusSystem

/// Knows the clients of both front ends, and counts their connections so that one user can't lock out another.
package final class Admission {
    private var total: Int = 0
    private var byUser: [UInt32: Int] = [:]
    private var knownGroups: KnownGroups = KnownGroups()

    private let testMember: TestMember?

    package init(disguisingAs testMember: TestMember? = nil) { self.testMember = testMember }

    /// The client as the engine is to see it.
    package func seen(_ client: Client) -> Client { testMember?.disguise(client) ?? client }

    package var groups: KnownGroups {
        if knownGroups.isOutdated { reload() }
        return knownGroups
    }

    package func reload() { knownGroups = KnownGroups() }

    /// The connection counts until the ticket is released.
    package func admit(_ client: Client) throws(Refusal) -> Ticket {
        let uid = client.uid
        if uid != 0 { try Limit.connectionsOfUser.check(byUser[uid, default: 0] + 1) }
        try Limit.connections.check(total + 1)
        total += 1
        byUser[uid, default: 0] += 1
        return Ticket { [self] in
            total -= 1
            byUser[uid] = byUser[uid].flatMap { $0 > 1 ? $0 - 1 : nil }
        }
    }
}
